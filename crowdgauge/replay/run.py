"""A site that watches recordings. It has no Redis, no destinations and no files, so it cannot touch a live one."""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from counting.counter import Counter
from counting.sizing import input_size
from crowdgauge.alerts.store import AlertStore
from crowdgauge.clock import ManualClock
from crowdgauge.config.site import Site
from crowdgauge.coordinator.areas import SiteAreas
from crowdgauge.store.areas import area_reading_json
from crowdgauge.store.readings import reading_json
from crowdgauge.worker.counting import count_frames
from crowdgauge.worker.inspection import Inspection
from crowdgauge.worker.pacing import QUIET
from crowdgauge.worker.pipeline import CameraPipeline
from ingest.playback import Playback
from ingest.slots import Frame

Record = dict[str, Any]  # a reading or an event as Redis would hold it, with its "type"


class Replay:
    def __init__(self, site: Site, recordings: Mapping[str, Sequence[Path]], counter: Counter, start: float) -> None:
        """All the cameras' recordings begin together, at the Unix time `start`."""
        self.clock = ManualClock(start)
        self._site, self._counter = _in_service(site), counter
        self._alerts = AlertStore("replay", clock=self.clock)
        self._alerts.learn_site("replay")
        self._areas = SiteAreas(self._site, self._alerts, self.clock)
        self._playbacks = {name: _playback(site, name, paths) for name, paths in recordings.items()}
        self._pipelines = {
            name: CameraPipeline(name, self._site, self._alerts, playback, Inspection(), self.clock)
            for name, playback in self._playbacks.items()
        }

    @property
    def flaws(self) -> list[str]:
        """What could not be played. The cameras were blind there."""
        return [flaw for playback in self._playbacks.values() for flaw in playback.flaws]

    def records(self, progress: Callable[[float], object] = lambda _: None) -> Iterator[Record]:
        """In order of time. `progress` is told each second of video that has been played."""
        next_tick_s = 1
        for now, name, frame in heapq.merge(*map(self._packets, self._playbacks), key=lambda packet: packet[0]):
            while next_tick_s <= now:
                self.clock.seconds = next_tick_s
                yield from self._tick()
                progress(next_tick_s)
                next_tick_s += 1
            self.clock.seconds = now
            if frame:
                yield from self._count(self._pipelines[name], frame)

    def _packets(self, camera: str) -> Iterator[tuple[float, str, Frame | None]]:
        return ((now, camera, frame) for now, frame in self._playbacks[camera])

    def _tick(self) -> Iterator[Record]:
        for pipeline in self._pipelines.values():
            pipeline.tick()
        if self._site.areas:
            statuses = self._areas.step({name: pipeline.report for name, pipeline in self._pipelines.items()})
            demands = self._areas.demands()
            for name, pipeline in self._pipelines.items():
                pipeline.follow_areas(demands.get(name))
            for status in statuses.values():
                yield {"type": "area"} | area_reading_json(status, self.clock.time())
        yield from self._new_events()

    def _count(self, pipeline: CameraPipeline, frame: Frame) -> Iterator[Record]:
        for _, _, (zones, _) in count_frames(self._counter, [(pipeline, frame)]):
            model = self._counter.bundle.name
            yield {"type": "reading"} | reading_json(pipeline.name, self.clock.time(), model, zones, pipeline.lines)
        yield from self._new_events()

    def _new_events(self) -> Iterator[Record]:
        outbox = self._alerts.for_redis
        if len(outbox):
            outbox.remove(events := outbox.pending())
            yield from ({"type": "event"} | event.to_json() for event in events)


def _playback(site: Site, name: str, paths: Sequence[Path]) -> Playback:
    camera = site.cameras[name]
    return Playback(paths, camera.source(site.data_dir), QUIET, partial(input_size, pixels=camera.input_pixels))


def _in_service(site: Site) -> Site:
    """That a camera is being worked on today says nothing about its recordings."""
    cameras = {name: camera.model_copy(update={"out_of_service": None}) for name, camera in site.cameras.items()}
    return site.model_copy(update={"cameras": cameras})
