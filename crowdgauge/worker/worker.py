"""A worker: its share of the cameras, one counter, and the tasks between them."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from prometheus_client import Histogram

from counting.errors import InputError
from counting.sizing import Size, input_size
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import CameraSubject, Subject, ZoneSubject
from crowdgauge.clock import SYSTEM_CLOCK
from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.sharding import Shard
from crowdgauge.config.site import Site
from crowdgauge.models.reloader import ModelReloader
from crowdgauge.store.status import CameraStatus
from crowdgauge.tasks import SupervisedTask, Supervisor, Task
from crowdgauge.worker.counting import count_frames
from crowdgauge.worker.inspection import Inspection
from crowdgauge.worker.pacing import QUIET, next_overload_s
from crowdgauge.worker.pipeline import CameraPipeline
from crowdgauge.worker.publisher import ReadingPublisher
from crowdgauge.worker.view_store import ViewStore
from ingest.feed import Feed
from ingest.slots import Frame, Slots

log = logging.getLogger(__name__)

AGE_BUCKETS_S = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10)
STUCK_AFTER_S = 60


@dataclass(frozen=True, slots=True)
class Camera:
    pipeline: CameraPipeline
    feed: Feed


class Worker:
    def __init__(
        self,
        shard: Shard,
        model: ModelReloader,
        alerts: AlertStore,
        publisher: ReadingPublisher,
        views: ViewStore,
        supervisor: Supervisor,
    ) -> None:
        self.shard, self.model, self.publisher = shard, model, publisher
        self.cameras: Mapping[str, Camera] = {}  # replaced, never changed, so any thread may read it
        self.frame_age = Histogram(
            "crowdgauge_frame_age_seconds",
            "From a packet's arrival to its reading.",
            buckets=AGE_BUCKETS_S,
            registry=None,
        )
        self.overload_s = 0.0
        self._alerts, self._views, self._supervisor = alerts, views, supervisor
        self._feed_tasks: dict[Feed, SupervisedTask] = {}
        self._slots = Slots[str]()
        self._frames_shed = 0

    def tasks(self) -> list[Task]:
        """Those that run for as long as it does. Each camera's feed is one more."""
        return [
            *[Task("counting", self._count_waiting, stuck_after_s=STUCK_AFTER_S)] * self.model.counter.runtime.lanes,
            Task("the worker's clock", self._tick, 1, stuck_after_s=STUCK_AFTER_S),
            Task("saving views", self._views.flush, 1),
            *self.publisher.tasks(self.statuses),
        ]

    def configure(self, site: Site, renamed: Mapping[Subject, Subject]) -> None:
        """Only a camera whose connection changes is connected again."""
        before, share = self.cameras, self.shard.share(site.cameras)
        for old, new in renamed.items():
            if isinstance(old, CameraSubject) and isinstance(new, CameraSubject) and new.camera in share:
                self._views.rename(old.camera, new.camera)
        views = self._views.recall(share - before.keys())
        self.cameras = {
            name: self._reconfigured(before[name], site)
            if name in before
            else self._new_camera(name, site, views[name])
            for name in site.cameras
            if name in share
        }
        feeds = {camera.feed: name for name, camera in self.cameras.items()}
        for feed in self._feed_tasks.keys() - feeds.keys():
            self._feed_tasks.pop(feed).stop()
        for feed, name in feeds.items():
            if feed not in self._feed_tasks:
                self._feed_tasks[feed] = self._supervisor.start(Task(f"feed {name}", feed.run, interrupt=feed.stop))

    def statuses(self) -> list[CameraStatus]:
        return [camera.pipeline.status() for camera in self.cameras.values()]

    @property
    def overloaded(self) -> bool:
        return any(camera.pipeline.throttled for camera in self.cameras.values())

    def subjects(self) -> list[Subject]:
        zones = (ZoneSubject(name, zone) for name, each in self.cameras.items() for zone in each.pipeline.config.shapes)
        return [*map(CameraSubject, self.cameras), *zones]

    def frame_sizes(self) -> set[Size]:
        return {_size_of(seen.frame) for camera in self.cameras.values() if (seen := camera.pipeline.latest)}

    def _new_camera(self, name: str, site: Site, view: bytes) -> Camera:
        feed, inspection = self._feed(name, site), Inspection(view, partial(self._views.remember, name))
        return Camera(CameraPipeline(name, site, self._alerts, feed, inspection, SYSTEM_CLOCK), feed)

    def _reconfigured(self, camera: Camera, site: Site) -> Camera:
        name = camera.pipeline.name
        feed = camera.feed
        if _connection(camera.pipeline.config, site) != _connection(site.cameras[name], site):
            feed = self._feed(name, site)
            self._feed_tasks.pop(camera.feed).stop()
        camera.pipeline.configure(site, feed)
        return Camera(camera.pipeline, feed)

    def _feed(self, name: str, site: Site) -> Feed:
        config = site.cameras[name]
        size_for = partial(input_size, pixels=config.input_pixels)
        return Feed(name, config.source(site.data_dir), QUIET, size_for, partial(self._accept, name))

    def _tick(self) -> None:
        cameras = self.cameras.values()
        shed = sum(camera.pipeline.dropped["overload"] + camera.feed.dropped["behind"] for camera in cameras)
        self.overload_s = next_overload_s(self.overload_s, shedding=shed > self._frames_shed)
        self._frames_shed = shed
        for camera in cameras:
            camera.pipeline.tick(self.overload_s)

    def _accept(self, name: str, frame: Frame) -> None:
        if not (camera := self.cameras.get(name)):
            return
        try:  # on the camera's own thread, so that building an engine for it holds up no other
            self.model.counter.runtime.prepare(_size_of(frame))
        except (InputError, RuntimeError) as error:
            camera.pipeline.reject(str(error))
            return
        if self._slots.put(name, frame):
            camera.pipeline.drop_for_overload()

    def _count_waiting(self) -> None:
        waiting = self._slots.take(self.model.counter.runtime.batch, timeout_s=0.5)
        batch = [(camera.pipeline, frame) for name, frame in waiting if (camera := self.cameras.get(name))]
        if not batch:
            return
        try:
            self._count(batch)
        except Exception as error:  # these cameras turn unknown, and the others must not wait for a restart
            log.exception("counting failed")
            for pipeline, _ in batch:
                pipeline.reject(f"counting failed: {error}")

    def _count(self, batch: list[tuple[CameraPipeline, Frame]]) -> None:
        counter = self.model.counter  # a promotion may replace it at any moment
        for pipeline, frame, seen in count_frames(counter, batch):
            age_s = time.monotonic() - frame.received
            self.frame_age.observe(age_s)
            self.publisher.put(pipeline.name, time.time() - age_s, counter.bundle.name, *seen, pipeline.lines)


def _size_of(frame: Frame) -> Size:
    return Size(frame.rgb.shape[1], frame.rgb.shape[0])


def _connection(config: CameraConfig, site: Site) -> object:
    return config.source(site.data_dir), config.input_pixels
