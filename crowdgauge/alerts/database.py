"""`alerts.sqlite`. The shards on one machine share its states, and each has its own outboxes."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from counting.errors import InputError
from crowdgauge.alerts.events import AlertEvent
from crowdgauge.alerts.layout import Layout
from crowdgauge.alerts.outbox import Queues, by_subject
from crowdgauge.alerts.state import ACKNOWLEDGEMENT, Acknowledgement, AlertState
from crowdgauge.alerts.subjects import Subject, parse_subject, subject_key
from crowdgauge.store.sqlite import transaction

FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS states (subject TEXT PRIMARY KEY, sequence INTEGER, json TEXT);
CREATE TABLE IF NOT EXISTS acknowledgements (alert_id TEXT PRIMARY KEY, json TEXT);
CREATE TABLE IF NOT EXISTS shards (shard TEXT PRIMARY KEY, site_id TEXT, layout TEXT);
CREATE TABLE IF NOT EXISTS outboxes (
    shard TEXT, destination TEXT, fingerprint TEXT, id TEXT, json TEXT, UNIQUE (shard, destination, fingerprint, id)
);
"""
LAYOUT = TypeAdapter(Layout)
ADVICE = "move it away to go on from the alerts in Redis"

Destination = tuple[str, str]  # its name and its fingerprint


@dataclass(frozen=True, slots=True)
class Contents:
    states: Mapping[Subject, AlertState] = field(default_factory=dict)
    outboxes: Mapping[Destination, Queues] = field(default_factory=dict)
    acknowledgements: Mapping[str, Acknowledgement] = field(default_factory=dict)
    site_id: str | None = None  # None until Redis has given it
    layout: Layout = field(default_factory=dict)


class AlertDatabase:
    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / "alerts.sqlite"

    def shards_with_events(self) -> set[str]:
        with self._open() as database:
            return {shard for (shard,) in database.execute("SELECT DISTINCT shard FROM outboxes")}

    def read(self, shard: str) -> Contents:
        try:
            with self._open() as database:
                return _read(database, shard)
        except InputError as error:
            raise InputError(f"{error}; {ADVICE}") from error

    def write(self, shard: str, contents: Contents, saved: Contents) -> None:
        """Only what differs from `saved`, so that an event costs the same however many are waiting."""
        with self._open(create=True) as database:
            database.executemany(
                "INSERT INTO states VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET sequence = ?2, json = ?3 "
                "WHERE sequence <= ?2",
                (
                    (subject_key(subject), state.sequence, state.dumps())
                    for subject, state in contents.states.items()
                    if state is not saved.states.get(subject)
                ),
            )
            _write_acknowledgements(database, contents.acknowledgements, saved.acknowledgements)
            for destination in (*(saved.outboxes.keys() - contents.outboxes.keys()), *contents.outboxes):
                queues, saved_queues = contents.outboxes.get(destination, {}), saved.outboxes.get(destination, {})
                _write_outbox(database, (shard, *destination), queues, saved_queues)
            if (contents.site_id, contents.layout) != (saved.site_id, saved.layout):
                row = shard, contents.site_id, LAYOUT.dump_json(contents.layout)
                database.execute("REPLACE INTO shards VALUES (?, ?, ?)", row)

    def forget(self, shard: str) -> None:
        with self._open() as database:
            database.execute("DELETE FROM outboxes WHERE shard = ?", (shard,))

    def _open(self, create: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, SCHEMA, FORMAT, create)


def _read(database: sqlite3.Connection, shard: str) -> Contents:
    rows = database.execute("SELECT subject, json FROM states")
    states = {parse_subject(key): AlertState.loads(state) for key, state in rows}
    rows = database.execute("SELECT alert_id, json FROM acknowledgements ORDER BY rowid")
    acknowledgements = {id: ACKNOWLEDGEMENT.validate_json(stored) for id, stored in rows}
    events: dict[Destination, list[AlertEvent]] = {}
    query = "SELECT destination, fingerprint, json FROM outboxes WHERE shard = ? ORDER BY rowid"
    for name, fingerprint, event in database.execute(query, (shard,)):
        events.setdefault((name, fingerprint), []).append(AlertEvent.from_json(json.loads(event)))
    query = "SELECT site_id, layout FROM shards ORDER BY shard != ?"  # a new shard starts from what another knew
    site_id, layout = database.execute(query, (shard,)).fetchone() or (None, "{}")
    outboxes = {destination: by_subject(each) for destination, each in events.items()}
    return Contents(states, outboxes, acknowledgements, site_id, LAYOUT.validate_json(layout))


def _write_acknowledgements(
    database: sqlite3.Connection, now: Mapping[str, Acknowledgement], saved: Mapping[str, Acknowledgement]
) -> None:
    changed = ((id, ACKNOWLEDGEMENT.dump_json(each)) for id, each in now.items() if each is not saved.get(id))
    database.executemany("REPLACE INTO acknowledgements VALUES (?, ?)", changed)
    database.executemany("DELETE FROM acknowledgements WHERE alert_id = ?", zip(saved.keys() - now.keys()))


def _write_outbox(database: sqlite3.Connection, outbox: tuple[str, str, str], now: Queues, saved: Queues) -> None:
    changed = [subject for subject in {*now, *saved} if now.get(subject) is not saved.get(subject)]
    waiting, stored = (
        {event.id: event for subject in changed for event in queues.get(subject, ())} for queues in (now, saved)
    )
    database.executemany(
        "DELETE FROM outboxes WHERE (shard, destination, fingerprint, id) = (?, ?, ?, ?)",
        ((*outbox, id) for id in stored.keys() - waiting.keys()),
    )
    database.executemany(
        "REPLACE INTO outboxes VALUES (?, ?, ?, ?, ?)",
        ((*outbox, id, json.dumps(event.to_json())) for id, event in waiting.items() if event is not stored.get(id)),
    )
