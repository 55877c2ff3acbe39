"""What set-up does to a camera in the config: its drawn settings, its name, and its removal."""

import json
from collections.abc import Mapping
from typing import Any

from counting.bundle import checksum
from counting.errors import InputError
from crowdgauge.config.area_edits import follow_in_sums
from crowdgauge.config.editing import ConflictError, Edit, as_written
from crowdgauge.config.filter_edits import follow_in_filters, places
from crowdgauge.config.site import with_defaults

# Each key that is drawn or typed beside the picture, and the value that overrides a default with nothing.
DRAWN: dict[str, Any] = {"rotate": "0", "calibration": None, "masks": [], "alerts": {}, "zones": {}}
DRAWN |= {"motion": "false", "lines": {}}
INHERITED_BY_ENTRY = ("alerts", "zones")


def drawn_settings(edit: Edit, camera: str) -> dict[str, Any]:
    """As they apply: with defaults, and with the values of references. Every scalar is text."""
    if camera not in (edit.resolved.get("cameras") or {}):
        raise InputError(f'There is no camera named "{camera}".')
    return _drawn(with_defaults(edit.resolved["cameras"][camera], edit.resolved.get("defaults") or {}))


def revision_of(settings: Mapping[str, Any]) -> str:
    return checksum(json.dumps(settings, sort_keys=True).encode())[:16]


def set_drawn_settings(
    edit: Edit, camera: str, wanted: Mapping[str, Any], revision: str | None, renamed: Mapping[str, str] | None = None
) -> None:
    """`renamed` gives each renamed zone's new name. With no `revision`, others' changes are not looked for."""
    shown, wanted, renamed = drawn_settings(edit, camera), _drawn(as_written(dict(wanted))), renamed or {}
    if revision not in (None, revision_of(shown)):
        raise ConflictError("Someone else changed this camera meanwhile.")
    before = places(edit)
    own, defaults = edit.camera(camera), edit.data.get("defaults") or {}
    shown, written = as_written(shown), _drawn(with_defaults(own, defaults))
    for settings in (shown, written, own):
        if zones := settings.get("zones"):
            overwritten = set(renamed.values()) - renamed.keys()
            settings["zones"] = {renamed.get(old, old): zone for old, zone in zones.items() if old not in overwritten}
    for old, new in renamed.items():
        edit.renames["cameras", camera, "zones", old] = new

    for key, nothing in DRAWN.items():
        value = with_references(wanted.get(key, nothing), shown.get(key), written.get(key))
        if key in INHERITED_BY_ENTRY:
            value = _own_entries(key, value, own.get(key) or {}, defaults.get(key) or {})
            if value != (own.get(key) or {}):
                own[key] = value
        elif value is None and not defaults.get(key):
            own.pop(key, None)
        elif value != written.get(key, nothing):
            own[key] = value
    new_names = {(camera, old): new for old, new in renamed.items()}
    follow_in_filters(edit, before, zones=new_names)
    follow_in_sums(edit, places(edit), zones=new_names)


def rename_camera(edit: Edit, old: str, new: str) -> None:
    cameras = edit.section("cameras")
    if new in cameras:
        raise InputError(f'There is already a camera named "{new}".')
    if old not in cameras:
        raise InputError(f'There is no camera named "{old}".')
    before = places(edit)
    cameras[new] = cameras.pop(old)
    edit.renames["cameras", old] = new
    edit.touched.add(new)
    follow_in_filters(edit, before, cameras={old: new})
    follow_in_sums(edit, places(edit), cameras={old: new})


def remove_camera(edit: Edit, name: str) -> None:
    edit.camera(name)
    before = places(edit)
    del edit.section("cameras")[name]
    follow_in_filters(edit, before)
    follow_in_sums(edit, places(edit))


def _drawn(settings: Mapping[str, Any]) -> dict[str, Any]:
    levels = {level: limit for level, limit in (settings.get("alerts") or {}).items() if limit is not None}
    found = {key: settings.get(key) for key in DRAWN} | {"alerts": levels}
    return {key: value for key, value in found.items() if value not in (None, DRAWN[key])}


def with_references(wanted: Any, shown: Any, written: Any) -> Any:
    """`wanted`, but as it is written wherever it is what was shown."""
    if wanted == shown or _same_number(wanted, shown):
        return written
    if isinstance(wanted, dict) and isinstance(shown, dict):
        return {key: with_references(item, shown.get(key), written.get(key)) for key, item in wanted.items()}
    if isinstance(wanted, list) and isinstance(shown, list):
        if len(wanted) == len(shown):
            return [with_references(*each) for each in zip(wanted, shown, written, strict=True)]
        return [written[shown.index(item)] if item in shown else item for item in wanted]
    return wanted


def _same_number(one: Any, other: Any) -> bool:
    try:
        return float(one) == float(other)
    except TypeError, ValueError:
        return False


def _own_entries(key: str, wanted: dict[str, Any], own: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """The zones or levels that the camera must state itself, to have `wanted` in spite of the defaults."""
    dropped = [name for name, value in defaults.items() if value is not None and name not in wanted]
    if dropped and key == "zones":
        raise InputError(f'Every camera has the zone "{dropped[0]}", from "defaults"; change it in the config file.')
    stated = {name: value for name, value in wanted.items() if name in own or value != defaults.get(name)}
    return stated | dict.fromkeys([*dropped, *(name for name in own if own[name] is None and name not in wanted)])
