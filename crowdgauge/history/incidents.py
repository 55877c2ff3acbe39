"""Stored events, and the incidents that they make up. An incident lasts from leaving "ok" until returning to it."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from crowdgauge.alerts.events import SEVERITY, AlertEvent
from crowdgauge.history.database import Database
from crowdgauge.history.places import Directory


@dataclass(frozen=True, slots=True)
class Incident:
    id: str
    place: int
    level: str  # the highest; "unknown" for a camera that could not see
    began: float
    ended: float | None
    all_clear: bool  # it ended because the crowd left
    acknowledged: float | None  # the first time
    acknowledged_by: str | None
    reason: str | None  # why a camera could not see, or why an alert was withdrawn


@dataclass(frozen=True, slots=True)
class IncidentFilter:
    places: Collection[int] | None = None
    level: str | None = None
    acknowledged: bool | None = None


def store_events(database: Database, directory: Directory, events: Iterable[AlertEvent]) -> None:
    """One that is stored already is passed over."""
    touched: dict[str, int] = {}
    for event in events:
        place = directory.of_subject(database, event.subject, event.time)
        row = (event.id, event.time, place, event.incident_id, json.dumps(event.to_json()))
        is_new = database.execute("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?)", row).rowcount
        if is_new and place and event.incident_id:
            touched[event.incident_id] = place
    for id, place in touched.items():
        database.execute(
            "REPLACE INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (id, place, *_summary(events_of(database, id)))
        )


def end_unseen(database: Database, id: str, when: float) -> None:
    """For an incident whose last event was lost with Redis."""
    query = "UPDATE incidents SET ended = max(began, ?), reason = 'its end was not recorded' WHERE id = ?"
    database.execute(query, (when, id))


def events_of(database: Database, incident: str) -> list[AlertEvent]:
    rows = database.execute("SELECT json FROM events WHERE incident = ? ORDER BY time, rowid", (incident,))
    return [AlertEvent.from_json(json.loads(stored)) for [stored] in rows]


def events_between(
    database: Database, start: float, end: float, places: Collection[int] | None, most: int, skip: int
) -> list[AlertEvent]:
    """Oldest first, and under the names of their time."""
    rows = database.execute(
        """SELECT json FROM events WHERE time >= ?1 AND time < ?2
        AND (?3 IS NULL OR place IN (SELECT value FROM json_each(?3))) ORDER BY time, rowid LIMIT ?4 OFFSET ?5""",
        (start, end, _as_json(places), most, skip),
    )
    return [AlertEvent.from_json(json.loads(stored)) for [stored] in rows]


def incident_by_id(database: Database, id: str) -> Incident | None:
    row = database.execute("SELECT * FROM incidents WHERE id = ?", (id,)).fetchone()
    return _incident(row) if row else None


def incidents_between(
    database: Database,
    start: float,
    end: float,
    only: IncidentFilter = IncidentFilter(),
    most: int = -1,
    skip: int = 0,
) -> list[Incident]:
    """Those that stood at any time in the range, newest first."""
    rows = database.execute(
        """SELECT * FROM incidents WHERE began < ?2 AND (ended IS NULL OR ended >= ?1)
        AND (?3 IS NULL OR place IN (SELECT value FROM json_each(?3))) AND (?4 IS NULL OR level = ?4)
        AND (?5 IS NULL OR (acknowledged IS NOT NULL) = ?5) ORDER BY began DESC, id LIMIT ?6 OFFSET ?7""",
        (start, end, _as_json(only.places), only.level, only.acknowledged, most, skip),
    )
    return list(map(_incident, rows))


def recent_incidents(database: Database, ended_after: float) -> list[Incident]:
    rows = database.execute("SELECT * FROM incidents WHERE ended IS NULL OR ended > ?", (ended_after,))
    return list(map(_incident, rows))


def _incident(row: Sequence[Any]) -> Incident:
    incident = Incident(*row)
    return replace(incident, all_clear=bool(incident.all_clear))


def _as_json(places: Collection[int] | None) -> str | None:
    return None if places is None else json.dumps(list(places))


def _summary(events: Sequence[AlertEvent]) -> tuple[object, ...]:
    level = max((event.peak_level for event in events), key=SEVERITY.__getitem__)
    end = next((event for event in events if event.kind == "change" and event.level == "ok"), None)
    seen = next((event for event in events if event.kind == "acknowledgement"), None)
    reason = events[0].reason if level == "unknown" else end and end.reason
    return (
        level,
        events[0].time,
        end and end.time,
        bool(end and end.all_clear),
        seen and seen.time,
        seen and seen.who,
        reason,
    )
