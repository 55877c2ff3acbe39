"""Readings on their way to Redis. Counting puts them here and never waits."""

import io
import json
import threading
from collections import deque
from collections.abc import Mapping

import numpy as np

from counting.geometry.zones import WHOLE_PICTURE
from counting.runtimes.protocol import Density
from crowdgauge.monitor.status import ZoneStatus

MAX_READINGS = 50_000
MAX_MAPS = 1000
ZONE_FIELDS = ("people", "density", "peak_density", "grade", "people_per_minute", "seconds_to_critical")


class Outbox:
    def __init__(self, news: threading.Event, keep_every_map: bool) -> None:
        self.dropped = 0
        self._news, self._lock = news, threading.Lock()
        self._readings: deque[tuple[str, str]] = deque(maxlen=MAX_READINGS)
        self._newest_maps: dict[str, tuple[float, Density]] = {}
        self._all_maps: deque[tuple[str, float, Density]] = deque(maxlen=MAX_MAPS if keep_every_map else 0)

    def put(self, camera: str, time: float, model: str, zones: Mapping[str, ZoneStatus], density: Density) -> None:
        time = round(time, 3)
        fields = {name: {key: _short(getattr(zone, key)) for key in ZONE_FIELDS} for name, zone in zones.items()}
        people = fields[WHOLE_PICTURE]["people"]
        reading = json.dumps(
            {"v": 1, "camera": camera, "time": time, "model": model, "people": people, "zones": fields}
        )
        with self._lock:
            self.dropped += len(self._readings) == MAX_READINGS
            self.dropped += len(self._all_maps) == MAX_MAPS
            self._readings.append((camera, reading))
            self._newest_maps[camera] = time, density
            self._all_maps.append((camera, time, density))
        self._news.set()

    def take_readings(self, most: int) -> list[tuple[str, str]]:
        with self._lock:
            return [self._readings.popleft() for _ in range(min(most, len(self._readings)))]

    def take_maps(self) -> tuple[dict[str, tuple[float, Density]], list[tuple[str, float, Density]]]:
        """Each camera's newest, and all that the config asks to keep."""
        with self._lock:
            taken = self._newest_maps, list(self._all_maps)
            self._newest_maps = {}
            self._all_maps.clear()
        return taken


def npy(density: Density) -> bytes:
    file = io.BytesIO()
    np.save(file, density)
    return file.getvalue()


def _short(value: object) -> object:
    return round(value, 3) if isinstance(value, float) else value
