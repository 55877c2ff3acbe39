"""An alert event, and the JSON in which Redis and the destinations get it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

from crowdgauge.alerts.subjects import DRILL, AreaSubject, CameraSubject, Subject, ZoneSubject

FORMAT = 1
EventLevel = Literal["ok", "warning", "critical", "unknown"]  # only a camera is unknown
Kind = Literal["change", "acknowledgement", "reminder", "escalation"]  # only a change moves the level
SEVERITY: Mapping[str, int] = {"ok": 0, "unknown": 1, "warning": 1, "critical": 2}


@dataclass(frozen=True, slots=True)
class AlertEvent:
    id: str
    subject: Subject
    level: EventLevel
    previous: EventLevel
    time: float
    sequence: int  # the subject's changes so far
    kind: Kind = "change"
    value: float | None = None
    limit: float | None = None
    measure: str | None = None
    reason: str | None = None
    withdrawn: bool = False  # the level fell because the config changed, and not because the crowd left
    alert_id: str | None = None  # of the event that last raised the level
    incident_id: str | None = None  # of the event that left "ok"; it stays the same until the next does
    peak_level: EventLevel = "ok"  # of this incident
    unacknowledged_seconds: float = 0  # the longest that a critical level of this incident has gone unacknowledged
    who: str | None = None
    note: str | None = None

    @property
    def all_clear(self) -> bool:
        """Only the crowd's leaving gives one."""
        return isinstance(self.subject, ZoneSubject | AreaSubject) and self.level == "ok" and not self.withdrawn

    def to_json(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        return {"v": FORMAT, **_subject_json(self.subject), **own, "all_clear": self.all_clear}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> AlertEvent:
        implied = {  # for an event that was stored without these
            "withdrawn": str(stored.get("reason")).endswith("removed from the config"),
            "peak_level": max(stored["level"], stored["previous"], key=SEVERITY.__getitem__),
        }
        own = {name: stored[name] for name in _PLAIN_FIELDS if name in stored}
        return cls(subject=_subject_of(stored), **implied | own)


_PLAIN_FIELDS = [field.name for field in fields(AlertEvent) if field.name != "subject"]


def _subject_json(subject: Subject) -> dict[str, Any]:
    if subject == DRILL:  # receivers may rely on both names being text
        return {"camera": "drill", "zone": "drill", "area": None, "drill": True}
    return {name: getattr(subject, name, None) for name in ("camera", "zone", "area")} | {"drill": False}


def _subject_of(stored: Mapping[str, Any]) -> Subject:
    if stored["drill"]:
        return DRILL
    if stored.get("area") is not None:
        return AreaSubject(stored["area"])
    return CameraSubject(stored["camera"]) if stored["zone"] is None else ZoneSubject(stored["camera"], stored["zone"])
