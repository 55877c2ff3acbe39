"""Putting changes that were made to the config file itself into the activity log."""

from typing import Any

from pydantic import BaseModel

from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.site import DESTINATION_KEYS, Site
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.config_editor import ConfigEditor

WHO = "the config file"
MAX_CAMERAS_LISTED = 20  # a change to the defaults may touch thousands
NOT_LOGGED = {"cameras", "defaults", "redis", *DESTINATION_KEYS}


class FileChanges:
    def __init__(self, editor: ConfigEditor, activity: ActivityLog) -> None:
        self._editor, self._activity, self._site = editor, activity, editor.site

    def record(self, site: Site) -> None:
        before, self._site = self._site, site
        if self._editor.is_saving:  # whoever saves is recorded by name
            return
        old, new = (_settings(each, NOT_LOGGED) for each in (before, site))
        if old != new:
            self._activity.record(WHO, "changed the site's settings", "", old, new)
        changed = [name for name in before.cameras | site.cameras if before.cameras.get(name) != site.cameras.get(name)]
        for name in changed[:MAX_CAMERAS_LISTED]:
            was, now = before.cameras.get(name), site.cameras.get(name)
            action = "added the camera" if not was else "changed the camera" if now else "removed the camera"
            self._activity.record(WHO, action, name, _camera_settings(was), _camera_settings(now))
        if others := len(changed[MAX_CAMERAS_LISTED:]):
            self._activity.record(WHO, f"changed {others} more cameras")


def _camera_settings(camera: CameraConfig | None) -> dict[str, Any] | None:
    return {"address": camera.address.shown} | _settings(camera, {"url", "password"}) if camera else None


def _settings(model: BaseModel, without: set[str]) -> dict[str, Any]:
    """A secret comes out as asterisks."""
    return model.model_dump(mode="json", exclude=without, exclude_defaults=True, by_alias=True, warnings=False)
