"""A site's cameras, zones and areas by what they are, so that one that was only renamed is known again."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from crowdgauge.alerts.subjects import AreaSubject, CameraSubject, Subject, ZoneSubject
from crowdgauge.config import fingerprints, place_fingerprints
from crowdgauge.config.site import Site


@dataclass(frozen=True, slots=True)
class CameraLayout:
    address: str
    zones: dict[str, str]  # a checksum of each one's outline


Layout = dict[str, CameraLayout]
AREAS = ""  # no camera can have this name, so the stored layout holds the areas as its zones


def layout_of(site: Site) -> Layout:
    areas = {area: place_fingerprints.of_outline(site.places, area) for area in site.areas}
    return ({AREAS: CameraLayout(AREAS, areas)} if areas else {}) | {
        name: CameraLayout(
            fingerprints.of_address(camera), {zone: fingerprints.of_outline(camera, zone) for zone in camera.shapes}
        )
        for name, camera in site.cameras.items()
    }


def contains(layout: Layout, subject: Subject) -> bool:
    match subject:
        case CameraSubject(camera):
            return camera in layout
        case ZoneSubject(camera, zone):
            return camera in layout and zone in layout[camera].zones
        case AreaSubject(area):
            return AREAS in layout and area in layout[AREAS].zones
    return True


def renames(before: Layout, now: Layout) -> Iterator[tuple[Subject, Subject]]:
    """Old and new names. A camera is the same if its address is, and a zone or an area if its outline is."""
    old_names = _old_names(*({name: each.address for name, each in layout.items()} for layout in (before, now)))
    for name, camera in now.items():
        old_name = old_names.get(name, name)
        if old_name not in before:
            continue
        if old_name != name:
            yield CameraSubject(old_name), CameraSubject(name)
        old_zones = _old_names(before[old_name].zones, camera.zones)
        for zone in camera.zones:
            old, new = _subject(old_name, old_zones.get(zone, zone)), _subject(name, zone)
            if old != new:
                yield old, new


def with_departed(now: Layout, before: Layout, keep: Callable[[Subject], bool]) -> Layout:
    """A file that is being written may lose a camera in one moment, and have it under a new name in the next."""
    layout = dict(now)
    for name, camera in before.items():
        zones = {zone: outline for zone, outline in camera.zones.items() if keep(_subject(name, zone))}
        if name in now:
            layout[name] = CameraLayout(now[name].address, zones | now[name].zones)
        elif zones:
            layout[name] = camera
    return layout


def _subject(camera: str, name: str) -> Subject:
    return AreaSubject(name) if camera == AREAS else ZoneSubject(camera, name)


def _old_names(before: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    departed: dict[str, list[str]] = {}
    for name, key in before.items():
        if name not in now:
            departed.setdefault(key, []).append(name)
    return {name: departed[key].pop(0) for name, key in now.items() if name not in before and departed.get(key)}
