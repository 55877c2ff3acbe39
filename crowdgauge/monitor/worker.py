"""A worker: some cameras, one counter, and the threads between them."""

import logging
import threading
import time
from functools import partial

import numpy as np
from prometheus_client import Histogram

from counting.counter import Counter
from counting.errors import InputError
from counting.sizing import Size, input_size
from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.site import Site
from crowdgauge.monitor.camera_watch import ALERT_PRIORITY, QUIET, SLOWEST_UNDER_OVERLOAD_S, CameraWatch
from crowdgauge.monitor.inspection import Inspection
from crowdgauge.monitor.outbox import Outbox
from crowdgauge.monitor.sharding import Shard
from crowdgauge.monitor.status import COUNTER_FAILED, CameraStatus
from crowdgauge.monitor.views import Views
from crowdgauge.store.ledger import Ledger
from ingest.feed import Feed
from ingest.orientation import count_turned
from ingest.slots import Frame, Slots

log = logging.getLogger(__name__)

AGE_BUCKETS_S = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10)
STUCK_AFTER_S = 60


class Worker:
    def __init__(
        self, site: Site, shard: Shard, counter: Counter, ledger: Ledger, outbox: Outbox, views: Views
    ) -> None:
        self.site, self.shard, self.counter = site, shard, counter
        self.cameras: dict[str, CameraWatch] = {}  # replaced, never changed, so any thread may read it
        self.frame_age = Histogram(
            "crowdgauge_frame_age_seconds",
            "From a packet's arrival to its reading.",
            buckets=AGE_BUCKETS_S,
            registry=None,
        )
        self.overload_s = 0.0
        self._ledger, self._outbox, self._views = ledger, outbox, views
        self._slots = Slots[str]()
        self._stopping = threading.Event()
        self._lanes = [
            threading.Thread(target=self._count, args=(n,), daemon=True) for n in range(counter.runtime.lanes)
        ]
        self._progress = [time.monotonic()] * (len(self._lanes) + 1)  # each lane's, then the clock's
        self._shed = 0

    def start(self) -> None:
        for lane in self._lanes:
            lane.start()
        self.configure(self.site)

    def stop(self) -> None:
        """A feed that is waiting on a silent camera is left to the process's end."""
        self._stopping.set()
        for watch in self.cameras.values():
            watch.feed.stop()
        deadline = time.monotonic() + 2
        for watch in self.cameras.values():
            watch.feed.join(max(deadline - time.monotonic(), 0))
        for lane in self._lanes:
            lane.join(10)

    def configure(self, site: Site) -> None:
        """Only a camera whose connection changes is connected again."""
        old, cameras, share = self.cameras, {}, self.shard.share(site.cameras)
        views = self._views.recall(share - old.keys())
        for name in (name for name in site.cameras if name in share):
            config = site.cameras[name]
            if (watch := old.get(name)) is None:
                inspection = Inspection(views[name], partial(self._views.remember, name))
                watch = CameraWatch(name, site, self._ledger, self._feed(name, config), inspection)
            else:
                if _connection(watch.config) != _connection(config):
                    watch.feed.stop()
                    watch.feed = self._feed(name, config)
                watch.configure(site)
            cameras[name] = watch
        self.site, self.cameras = site, cameras
        for name in old.keys() - cameras.keys():
            old[name].feed.stop()
        for watch in cameras.values():
            watch.feed.start()

    def tick(self) -> None:
        """Call about once a second."""
        now, watches = time.monotonic(), self.cameras.values()
        shed = sum(watch.dropped["overload"] + watch.feed.dropped["behind"] for watch in watches)
        self.overload_s, self._shed = next_overload_s(self.overload_s, shed > self._shed), shed
        for watch in watches:
            watch.tick(now, self.overload_s)
        self._progress[-1] = now

    def statuses(self) -> list[CameraStatus]:
        now = time.monotonic()
        return [watch.status(now) for watch in self.cameras.values()]

    @property
    def progressing(self) -> bool:
        return time.monotonic() - min(self._progress) < STUCK_AFTER_S

    def _feed(self, name: str, config: CameraConfig) -> Feed:
        size_for = partial(input_size, pixels=config.input_pixels)
        accept, gpu = partial(self._accept, name), config.decoder == "auto"
        return Feed(name, config.address, QUIET, size_for, accept, gpu, config.rotate, "late" not in config.ignore)

    def _accept(self, name: str, frame: Frame) -> None:
        if watch := self.cameras.get(name):
            try:  # on the camera's own thread, so that building an engine for it holds up no other
                self.counter.runtime.prepare(Size(*frame.rgb.shape[1::-1]))
            except (InputError, RuntimeError) as error:
                watch.reject(COUNTER_FAILED, str(error))
            else:
                watch.dropped["overload"] += self._slots.put(name, frame)

    def _count(self, lane: int) -> None:
        while not self._stopping.is_set():
            batch = self._slots.take(self.counter.runtime.batch, timeout_s=0.5)
            watched = [(watch, frame) for name, frame in batch if (watch := self.cameras.get(name))]
            try:
                if watched:
                    self._count_batch(watched)
                self._progress[lane] = time.monotonic()
            except Exception as error:  # the cameras turn unknown; the lane must live to try again
                log.exception("counting failed")
                for watch, _ in watched:
                    watch.reject(COUNTER_FAILED, f"counting failed: {error}")

    def _count_batch(self, batch: list[tuple[CameraWatch, Frame]]) -> None:
        counter = self.counter  # a promotion may replace it at any moment
        maps = counter.runtime.density([frame.rgb for _, frame in batch])
        for (watch, frame), density in zip(batch, maps, strict=True):
            if not np.isfinite(density.sum()):
                watch.reject(COUNTER_FAILED, "the model's output is not a number")
                continue
            on_trial = watch.wants_turned_counts(frame)
            turned = count_turned(frame.rgb, counter.density, counter.bundle.stride) if on_trial else []
            if seen := watch.observe(frame, density, turned):
                age_s = time.monotonic() - frame.received
                self.frame_age.observe(age_s)
                self._outbox.put(watch.name, time.time() - age_s, counter.bundle.name, *seen)


def next_overload_s(interval_s: float, shedding: bool) -> float:
    """A floor under every camera's interval, so the fastest slow down first. It rises quickly and falls slowly."""
    if shedding:
        return min(max(interval_s * 1.3, 0.05), SLOWEST_UNDER_OVERLOAD_S * ALERT_PRIORITY)
    return interval_s * 0.95 if interval_s > 0.03 else 0


def _connection(config: CameraConfig) -> object:
    return config.address, config.input_pixels, config.decoder, config.rotate, "late" in config.ignore
