"""Keeping a shard's alert store on disk, so that a restart while Redis is down loses nothing."""

import logging
import threading
import time
from collections.abc import Collection
from itertools import chain
from pathlib import Path

from counting.errors import InputError
from crowdgauge.alerts.database import AlertDatabase, Contents, Destination
from crowdgauge.alerts.json_files import json_files, read_json_file
from crowdgauge.alerts.outbox import Outbox
from crowdgauge.alerts.store import AlertStore
from crowdgauge.store.claims import DataDirClaims

log = logging.getLogger(__name__)

ABSENT_FOR_S = 30  # a shard that still exists may only be restarting; after this it has died, or moved away


class AlertPersistence:
    def __init__(self, store: AlertStore, data_dir: Path, shard: str) -> None:
        self._store, self._data_dir, self._shard = store, data_dir, shard
        self._database = AlertDatabase(data_dir)
        self._lock, self._failing = threading.Lock(), False
        self._absent_since: dict[str, float] = {}
        self._migrated: list[Path] = []
        self._saved = self._load(shard)
        store.layout = self._saved.layout
        if self._saved.site_id or self._migrated:
            store.learn_site(self._saved.site_id or store.site_id)

    def save(self) -> bool:
        """False if the disk refuses. Alerts still go out then; only a restart before they do would lose them."""
        store = self._store
        with self._lock:
            states, queues = store.snapshot()
            outboxes = {(outbox.name, outbox.fingerprint): each for outbox, each in queues.items()}
            site_id = store.site_id if store.knows_the_past else None
            contents = Contents(states, outboxes, store.acknowledgements(), site_id, store.layout)
            try:
                if contents != self._saved:
                    self._database.write(self._shard, contents, self._saved)
                while self._migrated:
                    self._migrated.pop().unlink(missing_ok=True)
            except (InputError, OSError) as error:
                if not self._failing:
                    log.warning("cannot save the alerts: %s", error)
                self._failing = True
                return False
            self._saved, self._failing = contents, False
            return True

    def adopt_orphans(self, shards: Collection[str]) -> None:
        """Takes over the undelivered events of shards that no longer run here. `shards` are those that the site has."""
        now, absent_since, claims = time.monotonic(), {}, DataDirClaims(self._data_dir)
        for shard in sorted({*self._database.shards_with_events(), *json_files(self._data_dir)} - {self._shard}):
            with claims.vacant(shard) as vacant:
                if not vacant:
                    continue
                absent_since[shard] = self._absent_since.get(shard, now)
                if shard not in shards or now - absent_since[shard] >= ABSENT_FOR_S:
                    self._adopt(shard)
        self._absent_since = absent_since

    def _adopt(self, shard: str) -> None:
        if self._failing:  # they could not be forgotten, and would be sent again and again
            return
        with self._lock:
            self._load(shard)
        if self.save():
            self._database.forget(shard)
            log.info("took over the undelivered events of shard %s", shard)

    def _load(self, shard: str) -> Contents:
        self._take_in(stored := self._database.read(shard))
        if path := json_files(self._data_dir).get(shard):
            self._take_in(read_json_file(path))
            self._migrated.append(path)
        return stored

    def _take_in(self, contents: Contents) -> None:
        self._store.learn_states(contents.states)
        self._store.learn_acknowledgements(contents.acknowledgements)
        for destination, queues in contents.outboxes.items():
            events = list(chain(*queues.values()))
            if (outbox := self._outbox_for(destination)) is not None:
                outbox.merge(filter(outbox.accepts, events))
            elif events:
                log.warning("%d events for %s are given up, since it has left the config", len(events), destination[0])

    def _outbox_for(self, destination: Destination) -> Outbox | None:
        """The same destination, or else the one of that name, whose address may have been corrected."""
        name, fingerprint = destination
        named = [outbox for outbox in self._store.outboxes if outbox.name == name]
        same = [
            outbox for outbox in (*named, *self._store.outboxes) if fingerprint and outbox.fingerprint == fingerprint
        ]
        return next(iter(same + named), None)
