"""Many cameras in one process: CPU, memory and delay. python -m benchmarks.load"""

import contextlib
import json
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measuring import cpu_ms_per_second, print_table, real_clip, resident_mb
from counting.sizing import PIXEL_RANGE, Size
from crowdgauge.simulator.clip import CameraKind
from tests.support.processes import wait_for
from tests.support.product import Site
from tests.support.servers import PASSWORD, VIEWER, RedisServer, RtspServer

SOURCES, MEASURE_S = 5, 20
MAIN, SUB = CameraKind(Size(1920, 1080)), CameraKind(Size(640, 360), mbps=0.3)


def measure(
    folder: Path, server: RtspServer, cameras: int, **settings: object
) -> tuple[int, float, float, float, float]:
    """Cameras, CPU ms per camera-second, megabytes, and the median and 99th percentile of the delay in ms."""
    urls = {f"c{number}": server.url(f"s{number % SOURCES}") for number in range(cameras)}
    with RedisServer(folder, persistent=False) as redis:
        defaults = {"username": VIEWER, "password": PASSWORD, "ignore": ["frozen"]} | settings
        with Site(folder, {"redis": redis.url, "runtime": "cpu", "defaults": defaults, "cameras": urls}) as site:
            wait_for(lambda: len(redis.client.keys("crowdgauge:readings:*")) == cameras, every=1)
            time.sleep(6)
            since = int(time.time() * 1000)
            cost, megabytes = cpu_ms_per_second(site.process.pid, MEASURE_S) / cameras, resident_mb(site.process.pid)
        entries = [entry for name in urls for entry in redis.client.xrange(f"crowdgauge:readings:{name}", since)]
    assert len(entries) >= 0.9 * cameras * MEASURE_S / 2, "the rate was not kept"
    delays = [int(key.split(b"-")[0]) - 1000 * json.loads(fields[b"json"])["time"] for key, fields in entries]
    return cameras, cost, megabytes, *np.percentile(delays, [50, 99]).round().tolist()


@contextlib.contextmanager
def publishing(server: RtspServer, kind: CameraKind) -> Iterator[None]:
    """Real cameras' keyframes are not in step, so the sources start at different times."""
    clip = real_clip(kind)
    with contextlib.ExitStack() as stack:
        for number in range(SOURCES):
            time.sleep((number * kind.gop_s / SOURCES - time.monotonic()) % kind.gop_s)
            stack.enter_context(server.camera(f"s{number}", clip))
        yield


def rows(folder: Path, server: RtspServer) -> Iterator[tuple[object, ...]]:
    with publishing(server, MAIN):
        yield "1080p", *(few := measure(folder, server, 4))
        yield "1080p at 70% load", *measure(folder, server, round(700 * (os.cpu_count() or 1) / few[1]))
    with publishing(server, SUB):
        for cameras in (10, 100):  # at the smallest input size, so that two cores can hold a hundred
            yield "360p, input_pixels: 49152", *measure(folder, server, cameras, input_pixels=PIXEL_RANGE[0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, RtspServer(Path(scratch)) as rtsp:
        headings = ["streams", "cameras", "CPU ms per camera-second", "MB", "delay p50, ms", "delay p99, ms"]
        print_table(headings, rows(Path(scratch), rtsp))
