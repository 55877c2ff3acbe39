"""A worker's own record of its alerts: the level at each place, and the events that are not yet delivered.

It lives on disk, so that a restart while Redis is down loses nothing.
"""

import json
import logging
import threading
import time
import uuid
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from counting.errors import InputError
from counting.files import write_atomically
from crowdgauge.store import keys
from crowdgauge.store.keys import Place

log = logging.getLogger(__name__)

FORMAT = 1
MAX_PENDING = 20_000
REDIS, WEBHOOK = "redis", "webhook"
DRILL_PLACE: Place = ("", "drill")  # no camera has an empty name

Event = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Standing:
    level: str = "ok"
    sequence: int = 0  # changes so far; of two records of one place, the higher is the later
    id: str | None = None
    time: float | None = None
    source: str | None = None  # the config whose worker set it
    v: int = FORMAT


NOTHING_STANDING = Standing()


class Ledger:
    def __init__(self, path: Path, source: str, with_webhook: bool) -> None:
        self.source = source
        self.dropped = Counter[str]({REDIS: 0, WEBHOOK: 0})
        self.news = {sink: threading.Event() for sink in ((REDIS, WEBHOOK) if with_webhook else (REDIS,))}
        self._path, self._lock, self._saving = path, threading.Lock(), threading.Lock()
        self._unsaved = self._failing = False
        self._standing: dict[Place, Standing] = {}
        self._pending: dict[str, list[Event]] = {REDIS: [], WEBHOOK: []}
        if path.exists():
            self._read()

    def standing(self, place: Place) -> Standing:
        return self._standing.get(place, NOTHING_STANDING)

    def all_standing(self) -> dict[Place, Standing]:
        return self._standing.copy()

    def record(
        self,
        place: Place,
        level: str,
        value: float | None = None,
        limit: float | None = None,
        measure: str | None = None,
        reason: str | None = None,
    ) -> None:
        """Never waits for the disk or the network: a sink calls `save` before it sends."""
        with self._lock:
            before = self.standing(place)
            now = Standing(level, before.sequence + 1, uuid.uuid4().hex, round(time.time(), 3), self.source)
            event = {
                **{"v": FORMAT, "id": now.id, "camera": place[0] or "drill", "zone": place[1]},
                **{"level": level, "previous": before.level, "time": now.time},
                **{"value": None if value is None else round(value, 2), "limit": limit, "measure": measure},
                **{"reason": reason, "drill": place == DRILL_PLACE, "sequence": now.sequence},
            }
            self._standing[place], self._unsaved = now, True
            for sink, news in self.news.items():
                self._pending[sink].append(event)
                if len(self._pending[sink]) > MAX_PENDING:
                    del self._pending[sink][0]
                    self.dropped[sink] += 1
                news.set()
        log.log(logging.INFO if level == "ok" else logging.WARNING, "%s", describe(event))

    def pending(self, sink: str) -> list[Event]:
        return self._pending[sink].copy()

    def delivered(self, sink: str, events: Collection[Event]) -> None:
        done = {event["id"] for event in events}
        with self._lock:
            self._pending[sink] = [event for event in self._pending[sink] if event["id"] not in done]
            self._unsaved = True

    def adopt(self, stored: Mapping[Place, Standing]) -> None:
        """Take over what Redis knows better, except where our own news has yet to reach it."""
        with self._lock:
            unsent = {place_of(event) for event in self._pending[REDIS]}
            for place, theirs in stored.items():
                ours = self.standing(place)
                if place not in unsent and theirs.sequence >= ours.sequence and theirs != ours:
                    self._standing[place], self._unsaved = theirs, True

    def save(self) -> None:
        with self._saving:
            with self._lock:
                if not self._unsaved:
                    return
                self._unsaved = False
                standing = {keys.field(place): asdict(state) for place, state in self._standing.items()}
                content = json.dumps({"v": FORMAT, "standing": standing, "pending": self._pending})
            try:
                write_atomically(self._path, content.encode())
                self._failing = False
            except OSError as error:  # alerts still go out; only a restart before they do would lose them
                if not self._failing:
                    log.warning("cannot write %s: %s", self._path, error.strerror)
                self._unsaved = self._failing = True

    def _read(self) -> None:
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["v"] > FORMAT:
                raise ValueError("a newer crowdgauge wrote it")
            self._standing = {keys.place(field): Standing(**state) for field, state in stored["standing"].items()}
            self._pending |= stored["pending"]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{self._path}: unreadable ({error}); move it away to go on from the alerts in Redis"
            ) from error


def place_of(event: Event) -> Place:
    return DRILL_PLACE if event["drill"] else (event["camera"], event["zone"])


def describe(event: Event) -> str:
    if event["drill"]:
        return "DRILL: the test is over" if event["level"] == "ok" else "DRILL: a test of the alert path. No crowd."
    place = event["camera"] if event["zone"] is None else f"{event['camera']} / {event['zone']}"
    unit = "people" if event["measure"] == "people" else "people per m²"
    figures = None if event["value"] is None else f"{event['value']:.1f} {unit}, limit {event['limit']:g}"
    return "; ".join(
        filter(None, [f"{place}: {event['level'].upper()}, was {event['previous']}", figures, event["reason"]])
    )
