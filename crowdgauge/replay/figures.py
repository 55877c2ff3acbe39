"""A replay's report, from a history of its own that lives in memory."""

import sqlite3
from collections.abc import Collection

from crowdgauge.alerts.events import AlertEvent
from crowdgauge.config.site import Site
from crowdgauge.history.blocks import fold_journal
from crowdgauge.history.database import SCHEMA
from crowdgauge.history.incidents import store_events
from crowdgauge.history.places import follow_config
from crowdgauge.history.report import Report, make_report
from crowdgauge.history.sampler import USUAL_INTERVAL_S, Sampler
from crowdgauge.replay.run import Record

SAVE_EVERY = 1000  # readings


class ReplayHistory:
    def __init__(self, site: Site, cameras: Collection[str], start: float) -> None:
        """Cameras that have no recording are left out."""
        self._site, self._start, self._readings = site, start, 0
        self._database = sqlite3.connect(":memory:")
        self._database.executescript(SCHEMA)
        self._directory = follow_config(self._database, site, start, cameras)
        self._last: dict[object, Record] = {}
        self._sampler = Sampler(site, self._directory)

    def add(self, record: Record) -> None:
        if record["type"] == "event":
            store_events(self._database, self._directory, [AlertEvent.from_json(record)])
            return
        self._sampler.add(record)
        self._last[record.get("camera"), record.get("area")] = record
        self._readings += 1
        if self._readings % SAVE_EVERY == 0:
            self._sampler.save(self._database)
            fold_journal(self._database)

    def report(self, end: float, from_zero: bool) -> Report:
        for reading in self._last.values():  # the moments after the last readings were not blind
            if end - reading["time"] <= USUAL_INTERVAL_S:
                self._sampler.add(reading | {"time": end})
        self._sampler.save(self._database)
        return make_report(self._database, self._site, self._start, max(end, self._start) + 0.001, from_zero)

    def close(self) -> None:
        self._database.close()
