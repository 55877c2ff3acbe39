"""Each failure in turn, under a standing crowd alert: python -m benchmarks.faults. It needs root, for namespaces.

It stops at the first alert that is ended, lost or repeated, and at the first camera that does not come back.
"""

import contextlib
import os
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from redis import Redis

from benchmarks.measuring import print_table
from crowdgauge.store.embedded import EmbeddedServer
from tests.support.cameras import Relay
from tests.support.clock import SteppedClock
from tests.support.cluster import Cluster
from tests.support.network import Machine
from tests.support.processes import wait_for
from tests.support.product import Site
from tests.support.servers import RedisServer, RtspServer
from tests.support.witness import WATCHING, WATCHING_LIGHTLY, Witness, crowd_clip

Row = tuple[str, float]


def on_a_cluster() -> Iterator[Row]:
    """Three machines with room for one worker each, and two workers."""
    with Cluster(nodes=2, cpus=1) as cluster:
        for machine in cluster.network.machines:
            cluster.boot(machine)
        cluster.up()
        cluster.witness.await_alerts()
        redis = cluster.redis

        def blind(fault: Callable[[], object]) -> float:
            return float(cluster.witness.blind_through(fault))

        worker = cluster.workers()[0]
        yield "kill -9 a worker", blind(lambda: cluster.kill_worker(worker))
        yield "kill a machine", blind((node := cluster.busy_node()).kill)
        cluster.boot(node)
        node = cluster.busy_node()
        yield "cut a machine off", blind(lambda: node.plug(False))
        yield "let it return", blind(lambda: rejoin(cluster, node))
        began = time.time()
        yield (
            "kill the head's machine for 10 s",
            blind(lambda: (cluster.head.kill(), time.sleep(10), cluster.boot(cluster.head))),
        )
        yield "meanwhile, a worker on another", min(cluster.witness.longest_gap(camera, began) for camera in "abcd")
        wait_for(lambda: cluster.get("/healthz") == b"ok", 120, 1)
        yield "restart Redis", blind(lambda: (redis.terminate(), redis.start()))
        yield "stop Redis for a minute", blind(lambda: (redis.terminate(), time.sleep(60), redis.start()))
        yield "fill Redis's memory for 20 s", blind(lambda: fill_memory(redis.client))
        yield "fill every disk for 30 s", blind(lambda: fill_disks(cluster.network.machines))
        cluster.workers()


def rejoin(cluster: Cluster, node: Machine) -> None:
    log = cluster.network.folder / f"{node.name}.log"
    starts = log.read_text().count("Ray runtime started")
    node.plug(True)
    wait_for(lambda: log.read_text().count("Ray runtime started") > starts, 180, 1)


def fill_memory(redis: Redis) -> None:
    redis.config_set("maxmemory", 1)
    time.sleep(20)
    redis.config_set("maxmemory", 0)


def fill_disks(machines: list[Machine]) -> None:
    for machine in machines:
        with contextlib.suppress(OSError), (machine.disk / "filler").open("wb", buffering=0) as file:
            while True:
                file.write(bytes(2**16))
    time.sleep(30)
    for machine in machines:
        (machine.disk / "filler").unlink()


def on_one_worker(folder: Path, rtsp: RtspServer) -> Iterator[Row]:
    with Relay(rtsp.port) as relay:
        cameras = {f"c{n}": rtsp.url("hall") for n in range(9)} | {"stalled": f"rtsp://127.0.0.1:{relay.port}/hall"}
        with Site(folder, {"defaults": WATCHING, "cameras": cameras}):
            redis = Redis(unix_socket_path=str(EmbeddedServer(folder / "crowdgauge-data").socket))
            (witness := Witness(redis, cameras)).await_alerts()
            pid = redis.info()["process_id"]
            yield "kill -9 the embedded Redis", witness.blind_through(lambda: os.kill(pid, signal.SIGKILL))
            began = time.time()
            stalled = witness.blind_through(lambda: (relay.flowing.clear(), time.sleep(20), relay.flowing.set()))
            yield "stall one camera in ten for 20 s: that one", stalled
            yield "the other nine", max(witness.longest_gap(f"c{n}", began) for n in range(9))


def on_a_stepped_clock(folder: Path, rtsp: RtspServer) -> Iterator[Row]:
    clock, cameras = SteppedClock(folder), dict.fromkeys("abcd", rtsp.url("hall"))
    with RedisServer(folder, persistent=False) as redis:
        settings = {"redis": redis.url, "data_dir": "stepped", "defaults": WATCHING, "cameras": cameras}
        with Site(folder, settings, env=clock.environment):
            (witness := Witness(redis.client, cameras)).await_alerts()
            yield "step the clock an hour on, and two back", max(clock.blind_through(witness, n) for n in (1, -1))


def under_a_hundred_cameras(folder: Path, rtsp: RtspServer, restart: Callable[[], object]) -> Iterator[Row]:
    cameras = {f"c{n}": rtsp.url("hall") for n in range(100)}
    with (
        RedisServer(folder) as redis,
        Site(folder, {"redis": redis.url, "data_dir": "hundred", "defaults": WATCHING_LIGHTLY, "cameras": cameras}),
    ):
        (witness := Witness(redis.client, cameras)).await_alerts()
        yield "restart the camera server under 100 cameras", witness.blind_through(restart)


def rows() -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        RtspServer(folder := Path(scratch)) as rtsp,
        rtsp.camera("hall", crowd_clip(folder / "hall.mp4")) as source,
    ):
        yield from on_one_worker(folder, rtsp)
        yield from on_a_stepped_clock(folder, rtsp)
        yield from under_a_hundred_cameras(
            folder, rtsp, lambda: (rtsp.kill(), source.kill(), rtsp.start(), source.start())
        )
    yield from on_a_cluster()


if __name__ == "__main__":
    print_table(["fault", "longest gap in any camera's readings, s"], rows())
