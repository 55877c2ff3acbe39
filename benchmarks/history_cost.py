"""What keeping the history adds to the workers' CPU time. python -m benchmarks.history_cost"""

import contextlib
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.history import ZONES_EACH, fill, fill_journal, settings_of
from benchmarks.measuring import print_table, real_clip
from counting.sizing import Size
from crowdgauge.app import running
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.sharding import Role
from crowdgauge.config.site import site_from
from crowdgauge.config.values import Endpoint
from crowdgauge.console.server import bind
from crowdgauge.history.blocks import fold_journal
from crowdgauge.history.database import writing
from crowdgauge.history.recorder import FOLD_EVERY_S
from crowdgauge.process import set_up_process
from crowdgauge.simulator.clip import CameraKind
from crowdgauge.store.connection import visit
from crowdgauge.store.maps import add_recent_map

SETTLE_S, MEASURE_S = 20, 60


def measure(folder: Path, cameras: int) -> tuple[object, ...]:
    """Two runs, with and without it, differ by more than it costs. So each of its parts is timed by itself."""
    clip = real_clip(CameraKind(Size(1920, 1080)))
    settings = settings_of([str(clip)] * cameras) | {"data_dir": folder}
    fill_journal(folder, fill(folder, settings, 2))
    with writing(folder) as database:
        before = time.process_time()
        fold_journal(database)
    folding_s, maps_s = (time.process_time() - before) * MEASURE_S / FOLD_EVERY_S, 0.0

    def timed(*arguments: Any) -> None:
        nonlocal maps_s
        before = time.thread_time()
        add_recent_map(*arguments)
        maps_s += time.thread_time() - before

    site = site_from(settings)
    with contextlib.ExitStack() as stack:
        stack.enter_context(patch("crowdgauge.worker.publisher.add_recent_map", timed))
        stack.enter_context(running(LiveConfig(site), Role(), bind(Endpoint("127.0.0.1", 0))))
        redis: Any = stack.enter_context(visit(site))
        time.sleep(SETTLE_S)
        [thread] = [each.ident for each in threading.enumerate() if each.name == "keeping the history"]
        clock = time.pthread_getcpuclockid(thread or 0)
        redis.config_resetstat()
        maps_s, all_before, recorder_before = 0.0, time.process_time(), time.clock_gettime(clock)
        time.sleep(MEASURE_S)
        all_s, recorder_s = time.process_time() - all_before, time.clock_gettime(clock) - recorder_before
        commands = redis.info("commandstats")
    # The maps' script is counted at the mean cost of all scripts, most of which carry far more.
    scripts_us = commands["cmdstat_eval"]["usec_per_call"] * commands["cmdstat_expire"]["calls"]
    parts_s = recorder_s, folding_s, maps_s, (scripts_us + commands["cmdstat_xread"]["usec"]) / 1e6
    workers_s = all_s - recorder_s - maps_s
    each_ms = [1000 * seconds / MEASURE_S / cameras for seconds in (workers_s, *parts_s)]
    return cameras, cameras * ZONES_EACH, *each_ms, f"{sum(parts_s) / workers_s:.1%}"


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    for cameras in (1, 4, 20):
        yield measure(folder / str(cameras), cameras)


if __name__ == "__main__":
    set_up_process()
    with tempfile.TemporaryDirectory() as scratch:
        parts = ["worker, CPU ms per camera-second", "recorder", "folding", "maps", "in Redis"]
        print_table(["1080p cameras", "zones", *parts, "history / worker"], rows(Path(scratch)))
