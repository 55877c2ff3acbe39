"""Redis, the console and a scrape under 2,000 cameras' readings: python -m benchmarks.scale [CAMERAS]

One process stands in for all the workers. It is a real worker from the density map on, with no decoding or counting.
"""

import logging
import multiprocessing
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch
from urllib.request import urlopen

import numpy as np
import yaml

from benchmarks.measuring import cpu_seconds, median_ms, print_table, resident_mb
from counting.runtimes.probe import probe_frame
from counting.sizing import Size
from crowdgauge.app import running
from crowdgauge.config.following import ConfigFile
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.sharding import Role, Shard
from crowdgauge.config.values import Endpoint
from crowdgauge.console.server import bind
from ingest.slots import Frame
from tests.support.processes import free_port, wait_for
from tests.support.product import crowdgauge
from tests.support.servers import RedisServer

EVERY_S, MEASURE_S = 2, 20
LIMITS = {"warning": {"people": 100, "hold": 0}, "critical": {"people": 500}}
ZONES = {"left": {"polygon": [[0, 0], [0.5, 0], [0.5, 1], [0, 1]], "alerts": LIMITS}}


class IdleFeed:
    def __init__(self) -> None:
        self.problem, self.facts, self.dropped = None, None, {"behind": 0}
        stopped = threading.Event()
        self.run, self.stop = stopped.wait, stopped.set


def serve(config: Path, shard: Shard | None, port: int) -> None:
    """One camera in twenty is in alert."""
    logging.disable(logging.WARNING)
    rgb, listen = probe_frame(Size(256, 144)), Endpoint("127.0.0.1", port)
    live = LiveConfig(ConfigFile(config), lambda site: site.model_copy(update={"listen": listen}))
    maps = [np.full((84, 148), people / 84 / 148, np.float32) for people in (150, *[30] * 19)]
    with (
        patch("crowdgauge.worker.worker.Feed", return_value=IdleFeed()),
        running(live, Role(shard, 1, clustered=True), bind(listen), 1) as process,
    ):
        while True:
            began, worker = time.monotonic(), process.worker
            for number, (name, camera) in enumerate(worker.cameras.items() if worker else ()):
                if seen := camera.pipeline.observe(Frame(rgb, (1920, 1080), time.monotonic(), 0), maps[number % 20]):
                    worker.publisher.put(name, time.time(), "fast", *seen)
            time.sleep(max(began + EVERY_S - time.monotonic(), 0))


def fetch(port: int, path: str) -> bytes:
    with urlopen(f"http://127.0.0.1:{port}{path}", timeout=60) as answer:
        return bytes(answer.read())


def rows(folder: Path, redis: RedisServer, cameras: int) -> Iterator[tuple[str, object]]:
    defaults = {"alerts": LIMITS, "zones": ZONES, "ignore": ["frozen", "moved", "blurred"]}
    urls = {f"camera-{number}": "rtsp://127.0.0.1:9/" for number in range(cameras)}  # never opened
    (config := folder / "site.yaml").write_text(
        yaml.safe_dump({"redis": redis.url, "defaults": defaults, "cameras": urls})
    )
    ports = free_port(), free_port()
    workers, coordinator = (
        multiprocessing.Process(target=serve, args=(config, *each), daemon=True)
        for each in zip((Shard(), None), ports, strict=True)
    )
    workers.start()
    coordinator.start()
    last = f"crowdgauge:readings:camera-{cameras - 1}"
    wait_for(lambda: redis.client.xlen(last) > 2, 180, 1)

    def totals() -> np.ndarray:
        spent = [1000 * cpu_seconds(pid) for pid in (redis.process.pid, coordinator.pid)]
        return np.array(
            [
                time.monotonic(),
                sum(redis.client.xlen(f"crowdgauge:readings:{name}") for name in urls),
                *spent,
                redis.client.info()["total_net_input_bytes"] / 1e6,
            ]
        )

    before = totals()
    time.sleep(MEASURE_S)
    rates = (change := totals() - before)[1:] / change[0]
    yield from zip(
        ("readings a second", "Redis, CPU ms a second", "idle coordinator, CPU ms a second", "MB a second into Redis"),
        rates.tolist(),
        strict=True,
    )
    yield "Redis, bytes a reading", redis.client.memory_usage(last, samples=0) / redis.client.xlen(last)
    yield "Redis, MB", redis.client.info()["used_memory"] / 2**20
    yield "the coordinator, MB", resident_mb(coordinator.pid or 0)
    for name, port, path in (
        ("the console's poll", ports[1], "/api/site"),
        ("the coordinator's scrape", ports[1], "/metrics"),
        ("every camera in one scrape", ports[0], "/metrics"),
    ):
        yield f"{name}, ms", median_ms(lambda: fetch(port, path), 3)  # noqa: B023
        yield f"{name}, kB", len(fetch(port, path)) / 1000
    series = Counter(re.findall(rb'camera="(.*?)"', fetch(ports[0], "/metrics")))
    yield "series a camera, at most", max(series.values())  # one that the stand-in has let go stale has fewer
    yield "`status`, ms", median_ms(lambda: crowdgauge("status", config, "--json"), 1)
    workers.kill()
    coordinator.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, RedisServer(Path(scratch)) as server:
        print_table(["measure", "value"], rows(Path(scratch), server, int(sys.argv[1]) if sys.argv[1:] else 2000))
