"""Which events a destination wants."""

from crowdgauge.alerts.events import SEVERITY, AlertEvent
from crowdgauge.alerts.subjects import DRILL, AreaSubject, CameraSubject, Subject, ZoneSubject
from crowdgauge.config.destinations import Destination, matches


def wants(destination: Destination, event: AlertEvent) -> bool:
    """One that has heard of an incident hears the rest of it, so that it can close it. A drill goes everywhere."""
    if event.subject == DRILL:
        return True
    if not covers(destination, event.subject):
        return False
    if destination.after is not None:
        return event.unacknowledged_seconds >= destination.after
    if isinstance(event.subject, CameraSubject):
        return destination.camera_events
    return SEVERITY[event.peak_level] >= SEVERITY[destination.min_level]


def covers(destination: Destination, subject: Subject) -> bool:
    """One that names only areas hears of no camera, and one that names only cameras or zones hears of no area."""
    names_cameras, names_areas = bool(destination.cameras or destination.zones), bool(destination.areas)
    match subject:
        case AreaSubject(area):
            return matches(area, destination.areas) and (names_areas or not names_cameras)
        case ZoneSubject() | CameraSubject() if names_areas and not names_cameras:
            return False
        case ZoneSubject(camera, zone):
            return matches(camera, destination.cameras) and matches(zone, destination.zones)
        case CameraSubject(camera):
            return matches(camera, destination.cameras)
    return not (names_cameras or names_areas)
