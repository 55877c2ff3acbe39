"""Readings, density maps and statuses on their way to Redis. Counting puts them here and never waits."""

import json
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping

from redis import OutOfMemoryError, Redis, RedisError

from counting.runtimes.protocol import Density
from crowdgauge.config.history import History
from crowdgauge.store import keys
from crowdgauge.store.link import RedisLink
from crowdgauge.store.maps import add_recent_map
from crowdgauge.store.movement import LineStatus
from crowdgauge.store.readings import FRESH_FOR_S, npy, publish_statuses, reading_json, set_briefly
from crowdgauge.store.status import CameraStatus, ZoneStatus
from crowdgauge.tasks import Task

MAX_READINGS, MAX_MAPS = 50_000, 1000
READINGS_PER_CALL = 2000


class ReadingPublisher:
    def __init__(self, link: RedisLink, history: History) -> None:
        self.dropped = 0
        self._link, self._history = link, history
        self._news, self._lock = threading.Event(), threading.Lock()
        self._readings: deque[tuple[str, str]] = deque(maxlen=MAX_READINGS)
        self._newest_maps: dict[str, tuple[float, Density]] = {}
        self._kept_second: dict[str, int] = {}  # of each camera's last map for the history
        self._all_maps: deque[tuple[str, float, Density]] = deque(maxlen=MAX_MAPS if history.density_maps else 0)

    def tasks(self, statuses: Callable[[], list[CameraStatus]]) -> list[Task]:
        def send_statuses(redis: Redis) -> None:
            publish_statuses(redis, statuses())

        return [
            Task("publishing readings", self.flush, 1, self._news),
            Task("publishing statuses", lambda: self._link.attempt(send_statuses), 1),
        ]

    def put(
        self,
        camera: str,
        counted_at: float,
        model: str,
        zones: Mapping[str, ZoneStatus],
        density: Density,
        lines: Mapping[str, LineStatus] = {},
    ) -> None:
        reading = json.dumps(reading_json(camera, counted_at, model, zones, lines))
        with self._lock:
            self.dropped += [len(self._readings) == MAX_READINGS, len(self._all_maps) == MAX_MAPS].count(True)
            self._readings.append((camera, reading))
            self._newest_maps[camera] = counted_at, density
            self._all_maps.append((camera, round(counted_at, 3), density))
        self._news.set()

    def flush(self) -> None:
        while self._readings and self._link.up:
            self._link.attempt(self._send_some)

    def _send_some(self, redis: Redis) -> None:
        with self._lock:
            readings = [self._readings.popleft() for _ in range(min(READINGS_PER_CALL, len(self._readings)))]
            newest_maps, all_maps = self._newest_maps, list(self._all_maps)
            self._newest_maps = {}
            self._all_maps.clear()
        try:
            self._send_readings(redis, readings)
            self._send_maps(redis, newest_maps, all_maps)
        except RedisError:  # maps are too large to wait for Redis
            with self._lock:
                self.dropped += len(all_maps)
            raise

    def _send_maps(
        self, redis: Redis, newest_maps: Mapping[str, tuple[float, Density]], all_maps: list[tuple[str, float, Density]]
    ) -> None:
        with redis.pipeline(transaction=False) as pipeline:  # a transaction would hold all the maps in Redis's memory
            for camera, (counted_at, density) in newest_maps.items():
                if (left_s := math.ceil(counted_at + FRESH_FOR_S - time.time())) > 0:
                    set_briefly(pipeline, keys.density(camera), npy(density), left_s)
                if self._history.enabled and self._kept_second.get(camera) != int(counted_at):
                    self._kept_second[camera] = int(counted_at)
                    add_recent_map(pipeline, camera, counted_at, density)
            for camera, counted_at, density in all_maps:
                entry = {"v": 1, "time": counted_at, "npy": npy(density)}
                pipeline.xadd(keys.density_history(camera), entry, maxlen=self._history.density_maps, approximate=False)  # type: ignore[arg-type]
            pipeline.execute()

    def _send_readings(self, redis: Redis, readings: list[tuple[str, str]]) -> None:
        with redis.pipeline() as pipeline:
            for camera, reading in readings:
                pipeline.xadd(keys.readings(camera), {"json": reading}, maxlen=self._history.readings)
            try:
                pipeline.execute()
            except OutOfMemoryError:  # Redis refused the whole transaction, so none of it has arrived
                with self._lock:
                    self.dropped += max(len(self._readings) + len(readings) - MAX_READINGS, 0)
                    self._readings.extendleft(reversed(readings))
                raise
            except RedisError:
                with self._lock:
                    self.dropped += len(readings)  # some may have arrived, and sending again would repeat them
                raise
