"""What the console does to plans and areas in the config, and keeping sums in step with cameras and zones."""

from collections.abc import Mapping

from counting.errors import InputError
from crowdgauge.config.editing import Edit, as_written
from crowdgauge.config.values import as_list


def follow_in_sums(
    edit: Edit,
    zones_now: Mapping[str, set[str]],
    cameras: Mapping[str, str] | None = None,
    zones: Mapping[tuple[str, str], str] | None = None,
) -> None:
    """`cameras` and `zones` give new names. A sum that silently lost a part would count too few, so that is refused."""
    for name, area in (edit.data.get("areas") or {}).items():
        for old, listed in list((area.get("zones") or {}).items()):
            camera = (cameras or {}).get(old, old)
            renamed = [(zones or {}).get((old, zone), zone) for zone in as_list(listed)]
            if not zones_now.get(camera, set()).issuperset(renamed):
                raise InputError(f'It is a part of the sum "{name}". Take it out of that first, under Plans.')
            if renamed != as_list(listed):
                area["zones"][old] = as_written(renamed)
            if camera != old:
                area["zones"][camera] = area["zones"].pop(old)
                edit.renames["areas", name, "zones", old] = camera


def rename_areas(edit: Edit, renamed: Mapping[str, str]) -> None:
    areas = edit.section("areas")
    overwritten = set(renamed.values()) - renamed.keys()
    edit.data["areas"] = {renamed.get(old, old): area for old, area in areas.items() if old not in overwritten}
    edit.renames |= {("areas", old): new for old, new in renamed.items()}
