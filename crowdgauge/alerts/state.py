"""Where a subject's alert stands, and the events that follow from that. Pure functions that are given the time."""

from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter

from counting.bundle import checksum
from crowdgauge.alerts.events import SEVERITY, AlertEvent, EventLevel, Kind
from crowdgauge.alerts.subjects import Subject, subject_key

FORMAT = 2  # version 1 has only `level`, `sequence`, `id`, `time` and `source`
ID_PERIOD_S = 600


@dataclass(frozen=True, slots=True)
class Basis:
    """The settings under which an alert was raised. If it ends only because they changed, that is no all-clear."""

    limits: dict[str, tuple[float, float]] = field(default_factory=dict)  # "LEVEL MEASURE": its value and clear value
    setup: str | None = None  # a checksum of what is measured, and how


@dataclass(frozen=True, slots=True)
class AlertState:
    """The fields that an event has too mean the same here."""

    level: EventLevel = "ok"
    sequence: int = 0  # of two states of one subject, the higher is the later
    id: str | None = None
    time: float | None = None
    source: str | None = None  # the config whose worker set it
    withdrawn: bool = False
    alert_id: str | None = None
    incident_id: str | None = None
    peak_level: EventLevel = "ok"
    unacknowledged_seconds: float = 0
    basis: Basis = Basis()
    v: int = FORMAT

    def dumps(self) -> bytes:
        return _STATE.dump_json(self)

    @classmethod
    def loads(cls, stored: str | bytes) -> AlertState:
        state = _STATE.validate_json(stored)
        if state.alert_id is None:
            return replace(state, alert_id=state.id, incident_id=state.id, peak_level=state.level, v=FORMAT)
        return state

    @classmethod
    def after(cls, event: AlertEvent, source: str, basis: Basis = Basis()) -> AlertState:
        return cls(
            *(event.level, event.sequence, event.id, event.time, source, event.withdrawn),
            *(event.alert_id, event.incident_id, event.peak_level, event.unacknowledged_seconds, basis),
        )


@dataclass(frozen=True, slots=True)
class Acknowledgement:
    who: str
    time: float
    note: str | None = None
    v: int = 1


NO_ALERT = AlertState()
_STATE, ACKNOWLEDGEMENT = TypeAdapter(AlertState), TypeAdapter(Acknowledgement)


def change_event(
    subject: Subject, before: AlertState, level: EventLevel, now: float, site_id: str, seen: Acknowledgement | None
) -> AlertEvent:
    """Two workers that own one camera for a moment give one change one id, even if neither can reach Redis.

    The site's id and the time keep an id from being used again after stored data is lost.
    """
    id = event_id(site_id, subject_key(subject), before.id, level, now // ID_PERIOD_S)
    event = AlertEvent(id, subject, level, before.level, round(now, 3), before.sequence + 1)
    if before.level == "ok":
        return replace(event, alert_id=id, incident_id=id, peak_level=level)
    return replace(
        event,
        alert_id=id if SEVERITY[level] > SEVERITY[before.level] else before.alert_id,
        incident_id=before.incident_id,
        peak_level=max(level, before.peak_level, key=SEVERITY.__getitem__),
        unacknowledged_seconds=_unacknowledged_s(before, min(seen.time, now) if seen else now),
    )


def follow_up_event(subject: Subject, state: AlertState, kind: Kind, id: str, now: float) -> AlertEvent:
    """News of an alert that still stands."""
    return AlertEvent(
        *(id, subject, state.level, state.level, round(now, 3), state.sequence, kind),
        alert_id=state.alert_id,
        incident_id=state.incident_id,
        peak_level=state.peak_level,
        unacknowledged_seconds=_unacknowledged_s(state, now),
    )


def event_id(*parts: object) -> str:
    return checksum(repr(parts).encode())[:32]


def _unacknowledged_s(state: AlertState, until: float) -> float:
    waited_s = until - state.time if state.level == "critical" and state.time is not None else 0
    return round(max(state.unacknowledged_seconds, waited_s), 1)
