"""Sending the last seven days' report when the config's schedule falls due."""

import logging
import math
from collections.abc import Callable, Mapping
from datetime import datetime

from cronsim import CronSim

from counting.errors import InputError
from crowdgauge.clock import Clock
from crowdgauge.config.live import LiveConfig
from crowdgauge.history import times
from crowdgauge.history.database import note, reading, set_note, writing
from crowdgauge.history.report import Report, make_report

log = logging.getLogger(__name__)

SENT = "reports sent"  # a note of when each recipient last had one
RETRY_S = 600

Send = Callable[[Report], str | None]  # it says what went wrong, if anything


class WeeklyReports:
    """A report that fell due while the site was down, or that was refused, is sent as soon as it can be."""

    def __init__(self, config: LiveConfig, recipients: Mapping[str, Send], clock: Clock) -> None:
        self._config, self._recipients, self._clock = config, recipients, clock
        self._sent: dict[str, float] = {}
        self._stored: dict[str, float] | None = None
        self._failed_at = -math.inf

    def send_due(self) -> None:
        if self._clock.monotonic() - self._failed_at >= RETRY_S:
            try:
                self._send_due()
            except (InputError, OSError) as error:
                self._fail(f"the history cannot be used: {error}")

    def _send_due(self) -> None:
        site, now = self._config.site, self._clock.time()
        assert site.history.weekly_report
        if self._stored is None:
            with reading(site.data_dir) as database:
                self._stored = note(database, SENT, {})
            self._sent = {name: min(self._stored.get(name, now), now) for name in self._recipients}
        local = datetime.fromtimestamp(now, site.timezone)
        due = next(CronSim(site.history.weekly_report.schedule, local, reverse=True))
        if waiting := [name for name, sent in self._sent.items() if sent < due.timestamp()]:
            end = due.replace(hour=0, minute=0).timestamp()
            with reading(site.data_dir) as database:
                report = make_report(database, site, times.days_earlier(end, 7, site.timezone), end)
            for name in waiting:
                if problem := self._recipients[name](report):
                    self._fail(f"{name}: {problem}")
                else:
                    self._sent[name] = now
                    log.info("sent the weekly report to %s", name)
        if self._sent != self._stored:
            with writing(site.data_dir) as database:
                set_note(database, SENT, self._sent)
            self._stored = self._sent.copy()

    def _fail(self, why: str) -> None:
        self._failed_at = self._clock.monotonic()
        log.warning("the weekly report is put off for %d minutes (%s)", RETRY_S // 60, why)
