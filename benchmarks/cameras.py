"""Cameras per core beside the peers, over real RTSP: python -m benchmarks.cameras"""

import math
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from benchmarks.measuring import cpu_ms_per_second, print_table, real_clip
from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind
from crowdgauge.simulator.overlapping import calibration_settings
from crowdgauge.simulator.pinhole import PinholeCamera
from tests.support.processes import Program, wait_for
from tests.support.product import Site
from tests.support.servers import PASSWORD, VIEWER, RtspServer

CAMERAS, SETTLE_S, MEASURE_S = 6, 6, 12
PINHOLE = PinholeCamera((10, 0, 6), (10, 18), size=(1920, 1080))  # it sees far, so it is counted at the standard size
FLOOR = [[4, 12], [16, 12], [16, 24], [4, 24]]


def with_everything(people: float) -> dict[str, Any]:
    """Calibrated cameras with a zone each, on a plan with an area. All have a critical limit of so many people."""
    alerts = {"critical": {"people": people, "hold": 0}}
    camera = {"calibration": calibration_settings(PINHOLE, "hall"), "zones": {"z": {"floor": FLOOR, "alerts": alerts}}}
    area = {"plan": "hall", "floor": FLOOR, "alerts": alerts}
    return {"plans": {"hall": {}}, "areas": {"floor": area}, "defaults": camera | {"alerts": alerts}}


CASES: list[tuple[int, dict[str, dict[str, Any]], list[str]]] = [
    (
        2,
        {"defaults": {}, "zones and an area, quiet": with_everything(1000), "all in alert": with_everything(0.1)},
        ["decode_only", "floor"],
    ),
    (1, {"fps: 1": {"defaults": {"fps": 1}}}, ["tuned", "usual_script", "floor"]),
]


def ours(folder: Path, url: str, settings: dict[str, Any]) -> float:
    cameras = {f"c{number}": {"url": url, "ignore": ["frozen"]} for number in range(CAMERAS)}
    readings_per_s = settings.get("defaults", {}).get("fps", 0.5)
    with Site(
        folder, settings | {"runtime": "cpu", "data_dir": tempfile.mkdtemp(dir=folder), "cameras": cameras}
    ) as site:
        wait_for(lambda: all(site.metric("camera_up", camera=name) for name in cameras))
        time.sleep(SETTLE_S)
        before = site.metric("frames_counted_total")
        cost = cpu_ms_per_second(site.process.pid, MEASURE_S)
        assert site.metric("frames_counted_total") - before >= MEASURE_S * readings_per_s - 1
        limit = site.metric("zone_limit", zone="all") or math.inf
        assert site.metric("zone_alert_level", zone="all") == (2 if limit < 1 else 0)
    return cost / CAMERAS


def peer(folder: Path, url: str, kind: str) -> float:
    log, command = folder / f"{kind}-{time.monotonic()}.log", [sys.executable, "-m", "benchmarks.peers", kind]
    cameras = 1 if kind == "usual_script" else 3  # so that none can fall behind
    with Program([*command, *[url] * cameras], log, env=os.environ | {"PYTHONPATH": str(Path.cwd())}) as program:
        wait_for(lambda: "started" in program.output)
        time.sleep(SETTLE_S)
        cost = cpu_ms_per_second(program.process.pid, MEASURE_S)
        assert program.process.poll() is None, program.output
    return cost / cameras


def rows(folder: Path, server: RtspServer) -> Iterator[tuple[object, ...]]:
    for codec in ("h264", "hevc"):
        for gop_s, sites, peers in CASES:
            with server.camera("c", real_clip(CameraKind(Size(1920, 1080), codec, gop_s))):
                url = server.url("c").replace("//", f"//{VIEWER}:{quote(PASSWORD)}@")
                costs = {f"crowdgauge, {name}": ours(folder, url, settings) for name, settings in sites.items()}
                costs |= {kind: peer(folder, url, kind) for kind in peers}
            yield from ((codec, gop_s, name, cost, 1000 / cost) for name, cost in costs.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, RtspServer(Path(scratch)) as rtsp:
        headings = ["codec", "keyframe gap, s", "program", "CPU ms per camera-second", "cameras per core"]
        print_table(headings, rows(Path(scratch), rtsp))
