"""Keeping the destinations' filters in step with renamed and removed cameras, zones and areas."""

from collections.abc import Collection, Mapping
from typing import Any

from counting.errors import InputError
from counting.geometry.zones import WHOLE_PICTURE
from crowdgauge.config.destinations import matches
from crowdgauge.config.editing import Edit, as_written
from crowdgauge.config.site import DESTINATION_KEYS, with_defaults
from crowdgauge.config.values import as_list

Places = dict[str, set[str]]  # each camera's zones


def places(edit: Edit) -> Places:
    defaults = edit.data.get("defaults") or {}
    cameras = {name: with_defaults(camera, defaults) for name, camera in edit.section("cameras").items()}
    return {name: {WHOLE_PICTURE, *(camera.get("zones") or ())} for name, camera in cameras.items()}


def follow_in_filters(
    edit: Edit,
    before: Places,
    cameras: Mapping[str, str] | None = None,
    zones: Mapping[tuple[str, str], str] | None = None,
) -> None:
    """Each destination goes on hearing of what it heard of. `cameras` and `zones` give new names."""
    after = places(edit)
    for key in DESTINATION_KEYS:
        for destination in (each for each in as_list(edit.data.get(key)) if isinstance(each, dict)):
            _follow(destination, "cameras", before, after, cameras or {}, key)
            patterns = as_list(destination.get("cameras")) or None
            was, now = ({z for name in each if matches(name, patterns) for z in each[name]} for each in (before, after))
            renamed = {old: new for (camera, old), new in (zones or {}).items() if matches(camera, patterns)}
            _follow(destination, "zones", was, now, renamed, key)


def follow_areas_in_filters(edit: Edit, before: Collection[str], renamed: Mapping[str, str]) -> None:
    for key in DESTINATION_KEYS:
        for destination in (each for each in as_list(edit.data.get(key)) if isinstance(each, dict)):
            _follow(destination, "areas", before, edit.data.get("areas") or {}, renamed, key)


def _follow(
    destination: dict[str, Any],
    what: str,
    before: Collection[str],
    after: Collection[str],
    renamed: Mapping[str, str],
    key: str,
) -> None:
    if not (patterns := as_list(destination.get(what))):
        return

    def finds(pattern: str, names: Collection[str]) -> bool:
        return any(matches(name, (pattern,)) for name in names)

    kept = [pattern for pattern in patterns if finds(pattern, after) or not finds(pattern, before)]
    lost = [new for old, new in renamed.items() if matches(old, patterns) and not matches(new, kept)]
    if not kept and not lost:  # with no filter, it would hear of everything
        raise InputError(f'A "{key}" destination would be left with no {what}. Change it in the config file first.')
    if lost or len(kept) < len(patterns):
        destination[what] = [*kept, *as_written(lost)]
