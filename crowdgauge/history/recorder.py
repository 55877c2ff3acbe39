"""The coordinator's task that keeps the history. It reads what workers publish, so nothing waits for it."""

import contextlib
import logging
import math
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator

from redis import Redis

from counting.errors import InputError
from crowdgauge.alerts.events import AlertEvent
from crowdgauge.alerts.outbox import Outbox
from crowdgauge.alerts.store import AlertStore
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.site import Site
from crowdgauge.history import retention
from crowdgauge.history.blocks import fold_journal
from crowdgauge.history.database import FILE, Database, hold_open, note, set_note, writing
from crowdgauge.history.footage import FootageCollector, Pictures
from crowdgauge.history.incidents import Incident, end_unseen, recent_incidents, store_events
from crowdgauge.history.places import Directory, follow_config
from crowdgauge.history.sampler import Sampler
from crowdgauge.history.streams import FOREIGN, Record, StreamReader
from crowdgauge.metrics import Declarations, Sample
from crowdgauge.store import keys
from crowdgauge.store.link import RedisLink
from crowdgauge.tasks import Task

log = logging.getLogger(__name__)

METRICS: Declarations = {
    "history_up": ((), "0 while the history cannot be written."),
    "history_size_bytes": ((), "The size of the history's file."),
}
SAVE_EVERY_S, FOLD_EVERY_S, EXPIRE_EVERY_S = 5, 600, 3600
SAVE_AT_MOST_EVERY_S = 2  # each event wakes the task
RESERVE_BYTES = 16 * 2**20  # of the disk, which the alert store needs more
EVENT_STREAMS = (keys.ALERTS, keys.CAMERA_ALERTS, keys.FOLLOW_UPS)
MAPS_LAST_S = 3600  # in Redis
DRAIN_FOR_S = 60  # a worker may publish under a former name until it has read the new config
CURSORS = "cursors"


def history_outbox() -> Outbox:
    """This process's own events wait here, on disk, so that none is lost even together with Redis."""
    return Outbox("history store", "history")


class Recorder:
    def __init__(
        self, config: LiveConfig, link: RedisLink, alerts: AlertStore, outbox: Outbox, pictures: Pictures
    ) -> None:
        self.problem: str | None = None
        self._config, self._link, self._alerts, self._outbox, self._pictures = config, link, alerts, outbox, pictures
        self._data_dir, self._lock = config.site.data_dir, threading.Lock()
        self._progress: _Progress | None = None
        self._held_open: Database | None = None
        self._saved_at = self._folded_at = self._expired_at = -math.inf

    def task(self) -> Task:
        return Task("keeping the history", self.run, SAVE_EVERY_S, self._outbox.news)

    def run(self, last: bool = False) -> None:
        """A full disk is no failure of the task: a restart would not mend it, and would interrupt the alerts."""
        if not self._lock.acquire(timeout=1):  # only at the end, and then Redis keeps the rest
            return
        try:
            self._run(last)
        except (InputError, OSError, sqlite3.Error) as error:
            self._progress = None  # it is ahead of the file now, so the next try starts from the file
            if self.problem is None:
                log.warning("the history cannot be written (%s); alerts go on, and it will catch up from Redis", error)
            self.problem = str(error)
        except BaseException:
            self._progress = None
            raise
        finally:
            if last and self._held_open:
                self._held_open.close()
                self._held_open = None
            self._lock.release()

    def close(self) -> None:
        self.run(last=True)

    def samples(self) -> Iterator[Sample]:
        path = self._data_dir / FILE
        yield "history_up", (), self.problem is None
        yield "history_size_bytes", (), path.stat().st_size if path.exists() else 0

    def _run(self, last: bool) -> None:
        site, own_events = self._config.site, self._outbox.pending()
        due = last or time.monotonic() - self._saved_at >= SAVE_AT_MOST_EVERY_S
        room = shutil.disk_usage(self._data_dir).free >= RESERVE_BYTES
        with writing(self._data_dir) as database:
            progress = self._progress = self._progress or _Progress(database, site, self._pictures)
            progress.follow(database, site)
            if due and room:
                self._saved_at = time.monotonic()
                self._link.attempt(lambda redis: progress.catch_up(database, redis, self._link.connections))
            store_events(database, progress.directory, own_events)
            recent = recent_incidents(database, time.time() - MAPS_LAST_S)
            self._end_lost_incidents(database, progress, recent)
        self._outbox.remove(own_events)
        self._held_open = self._held_open or hold_open(self._data_dir)
        if wanted := room and progress.footage.unfinished(recent):
            self._keep_footage(progress, site, wanted)
        if not last:
            self._tidy(site)
        if not room:
            raise InputError(f"{self._data_dir}: the disk is nearly full")
        if self.problem and due:
            log.info("the history is being written again")
            self.problem = None
        if progress.behind and self._link.up:
            self._saved_at = -math.inf
            self._outbox.news.set()

    def _keep_footage(self, progress: _Progress, site: Site, incidents: list[Incident]) -> None:
        collect, now = progress.footage.collect, time.time()
        if footage := self._link.attempt(lambda redis: collect(redis, site, progress.directory, incidents, now)):
            with writing(self._data_dir) as database:
                footage.store(database)
        else:
            progress.footage = FootageCollector(self._pictures)

    def _end_lost_incidents(self, database: Database, progress: _Progress, recent: list[Incident]) -> None:
        open_ids = {incident.id for incident in recent if incident.ended is None}
        if not (open_ids and self._link.up and self._alerts.knows_the_past) or progress.behind:
            progress.lost_since = {}
            return
        now, standing = time.time(), {state.incident_id for state in self._alerts.standing().values()}
        progress.lost_since = {id: progress.lost_since.get(id, now) for id in open_ids - standing}
        for id, since in progress.lost_since.items():
            if now - since > DRAIN_FOR_S:
                ends = (state.time for state in self._alerts.states().values() if state.incident_id == id)
                end_unseen(database, id, next(ends, None) or since)

    def _tidy(self, site: Site) -> None:
        if time.monotonic() - self._folded_at < FOLD_EVERY_S:
            return
        self._folded_at, now = time.monotonic(), time.time()
        with writing(self._data_dir) as database:
            retention.expire_stills(database, site.history, now)
            if time.monotonic() - self._expired_at >= EXPIRE_EVERY_S:
                self._expired_at = time.monotonic()
                retention.expire(database, site.history, now)
            retention.keep_quota(database, site.history, now)
        with writing(self._data_dir) as database:
            fold_journal(database)
        if self._held_open:  # the log may still hold a deleted still
            self._held_open.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()


class _Progress:
    """All that the recorder remembers between two writes. It is thrown away when one fails."""

    def __init__(self, database: Database, site: Site, pictures: Pictures) -> None:
        self.directory: Directory = follow_config(database, site, time.time())
        self.footage, self.behind = FootageCollector(pictures), False
        self.lost_since: dict[str, float] = {}
        self._site, self._sampler = site, Sampler(site, self.directory)
        self._streams = StreamReader(note(database, CURSORS, {}))
        self._former_streams, self._drain_until = set(self._streams.cursors), math.inf
        self._own_streams, self._connection = _reading_streams(site), 0

    def follow(self, database: Database, site: Site) -> None:
        if site is not self._site:
            self._site, self.directory = site, follow_config(database, site, time.time())
            self._sampler.configure(site, self.directory)
            self._former_streams, self._drain_until = self._former_streams | self._own_streams, math.inf
            self._own_streams = _reading_streams(site)

    def catch_up(self, database: Database, redis: Redis, connection: int) -> None:
        """If Redis fails midway, what was read before is stored all the same, with its cursors."""
        streams, before = self._streams, self._streams.cursors.copy()
        self._drain_until = min(self._drain_until, time.monotonic() + DRAIN_FOR_S)
        if time.monotonic() > self._drain_until and not self.behind:
            self._former_streams = set()
        of_readings = (self._own_streams | self._former_streams).difference(EVENT_STREAMS)
        try:
            if connection != self._connection:
                streams.resume(redis, EVENT_STREAMS)
                self._sample(streams.resume(redis, of_readings), already_stored=True)
                self._connection = connection
            last_stored, readings, events = streams.read(redis, of_readings, EVENT_STREAMS)
            self._sample(last_stored, already_stored=True)
            self._sample(readings)
            store_events(database, self.directory, _parsed(events))
            self.behind = streams.behind
        finally:
            self._sampler.save(database)
            if streams.cursors != before:
                set_note(database, CURSORS, streams.cursors)

    def _sample(self, readings: list[Record], already_stored: bool = False) -> None:
        for reading in readings:
            with contextlib.suppress(*FOREIGN):
                self._sampler.add(reading, already_stored)


def _parsed(events: list[Record]) -> Iterator[AlertEvent]:
    for event in events:
        with contextlib.suppress(*FOREIGN):
            yield AlertEvent.from_json(event)


def _reading_streams(site: Site) -> set[str]:
    return {*map(keys.readings, site.cameras), *map(keys.area_readings, site.areas)}
