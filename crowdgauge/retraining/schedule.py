"""Starting `retrain` when the config's cron expression falls due, and noticing when nothing did."""

import logging
import subprocess
import sys
import threading
import time
from datetime import datetime
from pathlib import Path

from cronsim import CronSim

from crowdgauge.config.site import Site
from crowdgauge.retraining.outcome import Outcome

log = logging.getLogger(__name__)

GRACE_S = 3600


def falls_due(site: Site, after: float) -> float:
    assert site.retraining.schedule
    return next(CronSim(site.retraining.schedule, datetime.fromtimestamp(after, site.timezone))).timestamp()


def overdue(site: Site, last: Outcome | None, watching_since: float, now: float) -> bool:
    """A run should have begun and ended since the last one began."""
    if not site.retraining.schedule:
        return False
    expected = (
        last.started if last and last.result == "running" else falls_due(site, last.started if last else watching_since)
    )
    return now > expected + 2 * 60 * site.retraining.minutes + GRACE_S


class Scheduler:
    def __init__(self, config_path: Path) -> None:
        self._command = [sys.executable, "-P", "-m", "crowdgauge", "retrain", str(config_path.absolute())]
        self._looked_at = time.time()
        self._child: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def tick(self, site: Site) -> None:
        """Like cron, it does not make up for times at which it was not running."""
        since, self._looked_at = self._looked_at, time.time()
        ours = site.retraining.schedule and not site.retraining.external
        if ours and falls_due(site, since) <= self._looked_at and self.start():
            log.info("started the scheduled retraining")

    def start(self) -> bool:
        """False if the last one is still running."""
        with self._starting:
            if self._child is not None and self._child.poll() is None:
                return False
            self._child = subprocess.Popen(self._command, stdin=subprocess.DEVNULL, stdout=2)
            return True

    def stop(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()
