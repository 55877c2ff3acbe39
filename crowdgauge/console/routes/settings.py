"""The routes of the set-up page: what is drawn on a camera's picture, and its limits."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel
from typing_extensions import TypedDict

from counting.errors import InputError
from crowdgauge.config.camera import CalibrationConfig
from crowdgauge.config.camera_edits import drawn_settings, revision_of, set_drawn_settings
from crowdgauge.config.document import Document
from crowdgauge.config.loading import validate
from crowdgauge.console.access import Admin
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.calibration_view import CalibrationView, calibration_view, likely_mistakes
from crowdgauge.console.config_editor import ConfigEditor
from crowdgauge.console.responses import RefusalError, Route
from crowdgauge.console.wording import sentence


class Settings(TypedDict, total=False):
    """As the config has them. The config's own checks judge what is inside."""

    rotate: Any
    calibration: dict[str, Any]
    masks: list[Any]
    alerts: dict[str, Any]
    zones: dict[str, dict[str, Any]]
    motion: Any
    lines: dict[str, dict[str, Any]]


class DrawnSettings(BaseModel):
    settings: Settings
    revision: str
    solved: CalibrationView | None


class Draft(BaseModel):
    settings: Settings
    renamed: dict[str, str] = {}  # the new name of each zone that has one
    revision: str = ""  # of the settings that it began from


class ZoneArea(BaseModel):
    zone: str
    area_m2: float | None


class CheckedSettings(BaseModel):
    areas: list[ZoneArea]
    doubts: list[str]


def settings_routes(editor: ConfigEditor, activity: ActivityLog) -> APIRouter:
    routes = APIRouter(route_class=Route)

    @routes.get("/settings")
    def stored(camera: str) -> DrawnSettings:
        with editor.trying(camera) as edit:
            settings: Any = drawn_settings(edit, camera)
        solved = solved_view(settings["calibration"]) if "calibration" in settings else None
        return DrawnSettings(settings=settings, revision=revision_of(settings), solved=solved)

    @routes.post("/settings/check")
    def check(camera: str, draft: Draft) -> CheckedSettings:
        with editor.trying(camera, draft.settings.get("zones", ())) as edit:
            set_drawn_settings(edit, camera, draft.settings, None, draft.renamed)
            config = edit.check()[0].cameras[camera]
        areas = [ZoneArea(zone=zone, area_m2=extent.area_m2) for zone, extent in config.extents.items()]
        return CheckedSettings(areas=areas, doubts=config.doubts())

    @routes.post("/settings")
    def save(account: Admin, camera: str, draft: Draft) -> DrawnSettings:
        with editor.saving(camera, draft.settings.get("zones", ())) as edit:
            before = drawn_settings(edit, camera)
            set_drawn_settings(edit, camera, draft.settings, draft.revision, draft.renamed)
        if (saved := stored(camera)).settings != before:
            before["zones"] = {draft.renamed.get(name, name): zone for name, zone in before.get("zones", {}).items()}
            old_names = {f"name of zone {old}": old for old in draft.renamed}
            new_names = {f"name of zone {old}": new for old, new in draft.renamed.items()}
            activity.record(account.name, "set up", camera, old_names | before, new_names | dict(saved.settings))
        return saved

    @routes.post("/calibration")
    def solve(calibration: Annotated[dict[str, Any], Body(embed=True)]) -> CalibrationView:
        return solved_view(calibration)

    return routes


def solved_view(typed: dict[str, Any]) -> CalibrationView:
    try:
        config = validate(Document(Path("calibration"), typed), CalibrationConfig, geometry=False)
    except InputError:
        message = "Calibration: give each length as a number of metres, such as 6.5, and the height above 0."
        raise RefusalError(400, message, "calibration") from None
    try:
        return calibration_view(config)
    except InputError as error:
        message = " ".join([sentence(f"calibration: {error}"), *likely_mistakes(config)])
        raise RefusalError(400, message, "calibration") from None
