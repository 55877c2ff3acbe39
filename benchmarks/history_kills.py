"""What the history loses when a site and a Redis that stores nothing are killed together.

python -m benchmarks.history_kills
"""

import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import print_table
from crowdgauge.history import queries, times
from crowdgauge.history.database import reading
from crowdgauge.history.incidents import events_between
from tests.support.cameras import MjpegCamera, scene
from tests.support.processes import wait_for
from tests.support.product import Site
from tests.support.servers import RedisServer

KILLS = 8
LIMIT = {"people": 40, "hold": 0, "clear_hold": 0}


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    rng, pictures = random.Random(0), [scene(130).rgb, scene(0).rgb]
    with MjpegCamera(pictures[0]) as camera, RedisServer(folder, persistent=False) as redis:
        gate = {"url": camera.url, "fps": 1, "ignore": ["frozen", "moved"], "alerts": {"warning": LIMIT}}
        with Site(folder, {"redis": redis.url, "cameras": {"gate": gate}}) as site:
            for kill in range(KILLS):
                wait_for(lambda: redis.entries("crowdgauge:readings:gate"))
                with_events = kill % 2 == 0  # each event makes the history write early
                for _ in range(4):
                    if with_events:
                        pictures.reverse()
                        camera.show(pictures[0])
                    time.sleep(rng.uniform(1, 4))
                site.kill()
                readings, events = redis.entries("crowdgauge:readings:gate"), redis.entries("crowdgauge:alerts")
                redis.kill()
                redis.start()
                first, last = readings[0]["time"], readings[-1]["time"]
                with reading(folder / "crowdgauge-data") as database:
                    places, edges = queries.chosen_places(database, {}), times.step_edges(first, last + 1, 10, None)
                    kept = [row for row in queries.history_rows(database, places, edges) if row["max"] is not None]
                kept_until = kept[-1]["time"] + 10 * kept[-1]["measured_share"] if len(kept) > 1 else first
                site.start()
                wait_for(lambda: site.metric("events_pending", sink="history store") == 0)
                with reading(folder / "crowdgauge-data") as database:
                    stored = {event.id for event in events_between(database, 0, time.time(), None, -1, 0)}
                yield kill + 1, len(events), sum(event["id"] not in stored for event in events), last - kept_until


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["kill", "events", "events lost", "seconds of figures lost"], rows(Path(scratch)))
