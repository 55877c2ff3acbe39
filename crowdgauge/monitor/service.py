"""A worker with everything around it: Redis, the webhook, its model and its config file."""

import contextlib
import logging
import threading
import time
from typing import Any, Self

import cv2
from redis import RedisError

from counting.errors import InputError
from crowdgauge.config.following import ConfigFile
from crowdgauge.config.site import Site
from crowdgauge.models.reloader import ModelReloader
from crowdgauge.monitor.chore import Chore
from crowdgauge.monitor.outbox import Outbox
from crowdgauge.monitor.publisher import Publisher
from crowdgauge.monitor.questions import SIGHTING, Sighting, answer
from crowdgauge.monitor.roster import published_statuses, roster
from crowdgauge.monitor.sharding import Shard
from crowdgauge.monitor.status import CameraStatus
from crowdgauge.monitor.views import Views
from crowdgauge.monitor.webhook import WebhookSender
from crowdgauge.monitor.worker import Worker
from crowdgauge.retraining.frame_store import FrameStore
from crowdgauge.retraining.harvest import Harvester
from crowdgauge.retraining.schedule import Scheduler
from crowdgauge.store import relay
from crowdgauge.store.alert_sync import read_standing
from crowdgauge.store.connection import Connection
from crowdgauge.store.ledger import REDIS, Ledger

log = logging.getLogger(__name__)

LIVE_KEYS = ("name", "timezone", "defaults", "cameras")  # the rest are read once, at the start


class Monitor:
    """Runs inside `with`; call `tick` about once a second."""

    def __init__(
        self,
        site: Site,
        config: ConfigFile | None = None,
        shard: Shard = Shard(),  # noqa: B008
        threads: int | None = None,
    ) -> None:
        try:
            site.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"data_dir: cannot create {site.data_dir}: {error.strerror}") from error
        cv2.setNumThreads(0)  # its work here is small, and waking a pool costs more
        self.config, self.started, self.needs_restart = config, time.time(), False
        source = str((config.path if config else site.data_dir).absolute())
        self.ledger = Ledger(site.data_dir / f"alerts-{shard.name}.json", source, site.webhook is not None)
        self.outbox = Outbox(self.ledger.news[REDIS], site.history.density_maps > 0)
        self.connection = Connection(site)
        self.reloader = ModelReloader(site, self.connection, threads)
        views = Views(site.data_dir, None if self.connection.embedded else self.connection.redis)
        self.worker = Worker(site, shard, self.reloader.first_counter(), self.ledger, self.outbox, views)
        self.publisher = Publisher(self.connection, self.worker, self.ledger, self.outbox)
        self.harvester = Harvester(FrameStore(site.data_dir), self._sight)

        self._save_views = lambda: views.flush(bool(self.publisher.up))
        listener = relay.Listener(self.connection.redis, self._answer)
        self._parts: list[Publisher | WebhookSender | Worker | Chore] = [
            self.publisher,
            *([WebhookSender(site.webhook, site.console_url, self.ledger)] if site.webhook else []),
            self.worker,
            Chore("following promotions", lambda: self.reloader.follow(self.worker), 1),
            Chore("saving views", self._save_views, 1),
        ]
        if not shard.alone:
            self._parts.append(Chore("answering other workers", lambda: listener.listen(0.5), 0))
        if shard.keeper and config:
            pause_s = min(5, site.retraining.every)
            self._parts.append(Chore("harvest", lambda: self.harvester.run(site, self.site_statuses), pause_s))
        self._scheduler = Scheduler(config.path) if config and shard.keeper else None
        self._running, self._reloading = contextlib.ExitStack(), threading.Lock()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            stack.callback(self.connection.close)
            stack.callback(self._save_views)
            for part in self._parts:
                part.start()
                stack.callback(part.stop)
            if self._scheduler:
                stack.callback(self._scheduler.stop)
            self._running = stack.pop_all()
        runtime = self.worker.counter.runtime
        log.info("watching %d cameras, counting on %s in %s", len(self.worker.cameras), runtime.name, runtime.precision)
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    @property
    def config_error(self) -> str | None:
        return self.config.error if self.config else None

    def tick(self) -> None:
        self.worker.tick()
        self.reload(settled_only=True)
        if self._scheduler:
            self._scheduler.tick(self.worker.site)

    def reload(self, settled_only: bool = False) -> None:
        """Apply the config file if it has changed."""
        with self._reloading:
            if self.config and (before := self.config.site) and self.config.changed(settled_only):
                self._apply(before, self.config.site)

    def _apply(self, before: Site, site: Site) -> None:
        running = self.worker.site
        fixed = [key for key in Site.model_fields if key not in LIVE_KEYS]
        if changed := [key for key in fixed if getattr(site, key) != getattr(before, key)]:
            log.warning("a restart is needed for the new %s", ", ".join(changed))
            self.needs_restart = True
        if any(getattr(site, key) != getattr(running, key) for key in LIVE_KEYS):
            self.worker.configure(running.model_copy(update={key: getattr(site, key) for key in LIVE_KEYS}))
            log.info("config reloaded: watching %d cameras", len(self.worker.cameras))

    def site_statuses(self) -> list[CameraStatus]:
        """Our own cameras first-hand, and other workers' through Redis."""
        site, known = self.worker.site, self.worker.statuses()
        if self.publisher.up:
            with contextlib.suppress(RedisError):
                if not self.worker.shard.keeper:  # which follows every place anyway
                    self.ledger.adopt(read_standing(self.connection.redis))
                known += published_statuses(self.connection.redis, site.cameras.keys() - self.worker.cameras.keys())
        return roster(site, known, self.ledger.all_standing())

    def ask(self, camera: str, what: str, **details: Any) -> bytes | None:
        """The answer of whichever worker watches the camera; None if none does."""
        question = {"camera": camera, "what": what, **details}
        if camera in self.worker.cameras:
            return self._answer(question)
        if camera in self.worker.site.cameras and self.publisher.up:
            with contextlib.suppress(RedisError):
                return relay.ask(self.connection.redis, question)
        return None

    def _answer(self, question: relay.Question) -> bytes | None:
        watch = self.worker.cameras.get(question["camera"])
        return answer(watch, question) if watch else None

    def _sight(self, camera: str) -> Sighting | None:
        return Sighting.unpack(packed) if (packed := self.ask(camera, SIGHTING)) else None
