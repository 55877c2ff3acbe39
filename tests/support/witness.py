"""A crowd that stays, and what Redis says of it while things fail."""

import itertools
import json
import time

import numpy as np
from redis import RedisError

from counting.sizing import PIXEL_RANGE, Size, resize
from crowdgauge.simulator.clip import CameraKind, write_clip
from tests.support.cameras import noisy, scene
from tests.support.processes import wait_for
from tests.support.product import QUICK
from tests.support.servers import PASSWORD, VIEWER

SIZE = Size(384, 224)
WATCHING = {
    **{"username": VIEWER, "password": PASSWORD, "fps": 1, "ignore": ["frozen"], "input_pixels": 384 * 224},
    "alerts": {"warning": {"people": 15} | QUICK},
}
# For many cameras on few cores. At this size heads are a few pixels wide, so no orientation reads rightly.
WATCHING_LIGHTLY = WATCHING | {"fps": 0.5, "input_pixels": PIXEL_RANGE[0], "ignore": ["frozen", "rotated"]}


def crowd_clip(path):
    rgb, rng = resize(scene(130).rgb, SIZE), np.random.default_rng(0)
    write_clip(path, (noisy(rgb, rng, 2) for _ in range(20)), CameraKind(SIZE, gop_s=1, mbps=0.4, fps=5))
    return path


class Witness:
    def __init__(self, redis, cameras):
        self._redis, self.cameras = redis, list(cameras)

    def entries(self, stream, newest=None):
        return [json.loads(fields[b"json"]) for _, fields in self._redis.xrevrange(stream, count=newest)][::-1]

    def all_read_after(self, moment):
        try:
            newest = [self.entries(f"crowdgauge:readings:{camera}", 1) for camera in self.cameras]
        except RedisError:
            return False
        return all(readings and readings[0]["time"] > moment for readings in newest)

    def alerts(self):
        return sorted((event["camera"], event["level"]) for event in self.entries("crowdgauge:alerts"))

    def await_alerts(self):
        wait_for(lambda: self.all_read_after(0) and len(self.alerts()) >= len(self.cameras), 180, 0.5)
        self.check()

    def check(self):
        """One event for each camera, from the start: none false, none lost and none repeated."""
        assert self.alerts() == sorted((camera, "warning") for camera in self.cameras)

    def blind_through(self, fault):
        """The longest that any camera went unread, from before `fault` until all are read again after it."""
        began = time.time()
        fault()
        ended = time.time()
        wait_for(lambda: self.all_read_after(ended + 3), 180, 0.5)
        self.check()
        return max(self.longest_gap(camera, began) for camera in self.cameras)

    def longest_gap(self, camera, since):
        times = sorted(reading["time"] for reading in self.entries(f"crowdgauge:readings:{camera}", 600))
        return round(max(later - earlier for earlier, later in itertools.pairwise(times) if later > since), 1)
