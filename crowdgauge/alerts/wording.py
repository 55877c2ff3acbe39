"""An event in words. "OK" is said only when the crowd has left."""

from crowdgauge.alerts.events import AlertEvent
from crowdgauge.alerts.subjects import DRILL, CameraSubject

FIGURES = {
    "people": "{value:.1f} people, limit {limit:g}",
    "density": "{value:.1f} people per m², limit {limit:g}",
    "flow": "a flow of {value:.0f} people per metre per minute, limit {limit:g}",
    "counterflow": "{value:.0%} walk against the main direction, limit {limit:.0%}",
    "stalled": "{value:.1f} people per m² are stalled, limit {limit:g}",
    "pressure": "a crowd pressure of {value:.2f} per s², limit {limit:g}",
}


def describe(event: AlertEvent) -> str:
    if event.subject == DRILL:
        return "DRILL: the test is over" if event.level == "ok" else "DRILL: a test of the alert path. No crowd."
    parts = [headline(event), _figures(event), event.reason, event.note]
    if event.withdrawn and not isinstance(event.subject, CameraSubject):
        parts.append("the crowd may still be there")
    return "; ".join(filter(None, parts))


def headline(event: AlertEvent) -> str:
    return "DRILL" if event.subject == DRILL else f"{event.subject}: {what_happened(event)}"


def what_happened(event: AlertEvent) -> str:
    level = event.level.upper()
    if event.kind == "acknowledgement":
        return f"{level} acknowledged by {event.who}"
    if event.kind != "change":
        return f"still {level}, and not acknowledged for {_duration(event.unacknowledged_seconds)}"
    if isinstance(event.subject, CameraSubject):
        if event.level == "unknown":
            return level
        return "no longer watched" if event.withdrawn else "sees again"
    if event.withdrawn and event.level == "ok":
        return f"{event.previous} alert withdrawn"
    return f"{level}, was {event.previous}"


def _figures(event: AlertEvent) -> str | None:
    if event.value is None or event.measure is None or event.limit is None:
        return None
    return FIGURES[event.measure].format(value=event.value, limit=event.limit)


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
