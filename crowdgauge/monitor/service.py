"""A worker with everything around it: Redis, the webhook, and its config file."""

import contextlib
import logging
import threading
from pathlib import Path
from typing import Self

import cv2
from redis import RedisError

from counting.counter import Counter
from counting.errors import InputError
from crowdgauge.config.document import read_bytes
from crowdgauge.config.loading import load
from crowdgauge.config.site import Site
from crowdgauge.monitor.outbox import Outbox
from crowdgauge.monitor.publisher import Publisher
from crowdgauge.monitor.roster import published_statuses, roster
from crowdgauge.monitor.sharding import Shard
from crowdgauge.monitor.status import CameraStatus
from crowdgauge.monitor.webhook import WebhookSender
from crowdgauge.monitor.worker import Worker
from crowdgauge.store.connection import Connection
from crowdgauge.store.ledger import REDIS, Ledger

log = logging.getLogger(__name__)

LIVE_KEYS = ("name", "timezone", "defaults", "cameras")  # the rest are read once, at the start


class Monitor:
    """Runs inside `with`; call `tick` about once a second."""

    def __init__(self, site: Site, config_path: Path | None = None, shard: Shard = Shard()) -> None:  # noqa: B008
        try:
            site.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"data_dir: cannot create {site.data_dir}: {error.strerror}") from error
        cv2.setNumThreads(0)  # its work here is small, and waking a pool costs more
        self.config_path = config_path
        self.config_error: str | None = None
        source = str((config_path or site.data_dir).absolute())
        self.ledger = Ledger(site.data_dir / f"alerts-{shard.index}.json", source, site.webhook is not None)
        self.outbox = Outbox(self.ledger.news[REDIS], site.history.density_maps > 0)
        self.connection = Connection(site)
        counter = Counter(site.model, site.runtime, precision=site.precision, parallel=True)
        self.worker = Worker(site, shard, counter, self.ledger, self.outbox)
        self.publisher = Publisher(self.connection, self.worker, self.ledger, self.outbox)
        self._webhook = WebhookSender(site.webhook, site.console_url, self.ledger) if site.webhook else None
        self._running = contextlib.ExitStack()
        self._reloading = threading.Lock()
        self._loaded: Site | None = None
        self._seen_content = self._applied_content = b""

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            stack.callback(self.connection.close)
            parts: list[Publisher | WebhookSender | Worker | None] = [self.publisher, self._webhook, self.worker]
            for part in filter(None, parts):
                part.start()
                stack.callback(part.stop)
            self._running = stack.pop_all()
        runtime = self.worker.counter.runtime
        log.info("watching %d cameras, counting on %s in %s", len(self.worker.cameras), runtime.name, runtime.precision)
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def tick(self) -> None:
        self.worker.tick()
        self.reload(settled_only=True)

    def reload(self, settled_only: bool = False) -> None:
        """Apply the config file if it has changed. A bad one changes nothing.

        `settled_only` waits for two calls to see the same bytes: half of a file that is being written is
        often valid YAML, and would end the alerts of the cameras in the other half.
        """
        if self.config_path is None:
            return
        with self._reloading:
            try:
                seen_before, self._seen_content = self._seen_content, read_bytes(self.config_path)
                if self._seen_content == self._applied_content or (settled_only and self._seen_content != seen_before):
                    return
                self._applied_content = self._seen_content
                site = load(self.config_path, Site, self._seen_content)
            except InputError as error:
                if str(error) != self.config_error:
                    log.error("%s\nthe last good config keeps running", error)
                self.config_error = str(error)
                if not self.config_path.exists():
                    self._applied_content = b""
                return
            self.config_error = None
            self._apply(site)

    def _apply(self, site: Site) -> None:
        before, self._loaded, running = self._loaded, site, self.worker.site
        fixed = [key for key in Site.model_fields if key not in LIVE_KEYS]
        if before and (changed := [key for key in fixed if getattr(site, key) != getattr(before, key)]):
            log.warning("a restart is needed for the new %s", ", ".join(changed))
        if any(getattr(site, key) != getattr(running, key) for key in LIVE_KEYS):
            self.worker.configure(running.model_copy(update={key: getattr(site, key) for key in LIVE_KEYS}))
            log.info("config reloaded: watching %d cameras", len(self.worker.cameras))

    def site_statuses(self) -> list[CameraStatus]:
        """Our own cameras first-hand, and other workers' through Redis."""
        site, known = self.worker.site, self.worker.statuses()
        if self.publisher.up:
            with contextlib.suppress(RedisError):
                known += published_statuses(self.connection.redis, site.cameras.keys() - self.worker.cameras.keys())
        return roster(site, known, self.ledger.all_standing())
