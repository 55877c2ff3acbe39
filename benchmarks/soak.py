"""One worker whose cameras keep failing: python -m benchmarks.soak [MINUTES]"""

import contextlib
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import print_table, resident_mb
from tests.support.cameras import Relay
from tests.support.product import Site
from tests.support.servers import RedisServer, RtspServer
from tests.support.witness import WATCHING_LIGHTLY, Witness, crowd_clip

CAMERAS, FLAP_EVERY_S, ROWS = 10, 2, 6


def rows(folder: Path, minutes: float) -> Iterator[tuple[object, ...]]:
    """Every two seconds a camera is hung up on, and another stalls or recovers. The console is in use meanwhile."""
    rng = random.Random(0)
    with contextlib.ExitStack() as stack:
        rtsp, redis = stack.enter_context(RtspServer(folder)), stack.enter_context(RedisServer(folder))
        stack.enter_context(rtsp.camera("hall", crowd_clip(folder / "hall.mp4")))
        relays = [stack.enter_context(Relay(rtsp.port)) for _ in range(CAMERAS)]
        cameras = {f"c{n}": f"rtsp://127.0.0.1:{relay.port}/hall" for n, relay in enumerate(relays)}
        settings = {"redis": redis.url, "retraining": {"harvest": True}, "defaults": WATCHING_LIGHTLY}
        site = stack.enter_context(Site(folder, settings | {"cameras": cameras}))
        (witness := Witness(redis.client, cameras)).await_alerts()
        process, began = Path(f"/proc/{site.process.pid}"), time.monotonic()
        for row in range(1, ROWS + 1):
            most = [0, 0]
            while time.monotonic() < began + 60 * minutes * row / ROWS:
                rng.choice(relays).hang_up()
                flowing = rng.choice(relays).flowing
                flowing.clear() if rng.random() < 0.25 else flowing.set()
                site.scrape()
                most = [
                    max(n, len(list((process / kind).iterdir()))) for n, kind in zip(most, ("fd", "task"), strict=True)
                ]
                time.sleep(FLAP_EVERY_S)
            connections = sum(relay.connections for relay in relays)
            yield minutes * row / ROWS, connections, resident_mb(site.process.pid), *most
        witness.blind_through(lambda: [relay.flowing.set() for relay in relays])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        headings = ["minute", "connections so far", "MB", "most descriptors", "most threads"]
        print_table(headings, rows(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 30))
