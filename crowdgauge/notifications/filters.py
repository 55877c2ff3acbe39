"""Which events a destination wants."""

from crowdgauge.alerts.events import SEVERITY, AlertEvent
from crowdgauge.alerts.subjects import DRILL, CameraSubject, Subject, ZoneSubject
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
    match subject:
        case ZoneSubject(camera, zone):
            return matches(camera, destination.cameras) and matches(zone, destination.zones)
        case CameraSubject(camera):
            return matches(camera, destination.cameras)
    return destination.cameras is None and destination.zones is None
