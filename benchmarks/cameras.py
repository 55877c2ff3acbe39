"""Cameras per core beside the peers, over real RTSP: python -m benchmarks.cameras"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from benchmarks.measuring import cpu_ms_per_second, print_table, real_clip
from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind
from tests.support.processes import Program, wait_for
from tests.support.product import Site
from tests.support.servers import PASSWORD, VIEWER, RtspServer

CAMERAS, SETTLE_S, MEASURE_S = 3, 3, 12
CASES = [(2, "auto", ["decode_only", "floor"]), (1, "1", ["tuned", "usual_script", "floor"])]


def ours(folder: Path, url: str, fps: str) -> float:
    cameras = {f"c{number}": {"url": url, "fps": fps, "ignore": ["frozen"]} for number in range(CAMERAS)}
    with Site(folder, {"runtime": "cpu", "cameras": cameras}) as site:
        wait_for(lambda: all(site.metric("camera_up", camera=name) for name in cameras))
        time.sleep(SETTLE_S)
        before = site.metric("frames_counted_total")
        cost = cpu_ms_per_second(site.process.pid, MEASURE_S)
        assert site.metric("frames_counted_total") - before >= MEASURE_S * (0.5 if fps == "auto" else 1) - 1
    return cost / CAMERAS


def peer(folder: Path, url: str, kind: str) -> float:
    log, command = folder / f"{kind}-{time.monotonic()}.log", [sys.executable, "-m", "benchmarks.peers", kind]
    cameras = 1 if kind == "usual_script" else CAMERAS  # which must not fall behind
    with Program([*command, *[url] * cameras], log, env=os.environ | {"PYTHONPATH": str(Path.cwd())}) as program:
        wait_for(lambda: "started" in program.output)
        time.sleep(SETTLE_S + 3)
        cost = cpu_ms_per_second(program.process.pid, MEASURE_S)
        assert program.process.poll() is None, program.output
    return cost / cameras


def rows(folder: Path, server: RtspServer) -> Iterator[tuple[object, ...]]:
    for codec in ("h264", "hevc"):
        for gop_s, fps, peers in CASES:
            with server.camera("c", real_clip(CameraKind(Size(1920, 1080), codec, gop_s))):
                url = server.url("c").replace("//", f"//{VIEWER}:{quote(PASSWORD)}@")
                costs = {f"crowdgauge, fps: {fps}": (own := ours(folder, url, fps))}
                costs |= {kind: peer(folder, url, kind) for kind in peers}
            yield from ((codec, gop_s, name, cost, 1000 / cost, cost / own) for name, cost in costs.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, RtspServer(Path(scratch)) as rtsp:
        headings = [
            "codec",
            "keyframe gap, s",
            "program",
            "CPU ms per camera-second",
            "cameras per core",
            "cost / ours",
        ]
        print_table(headings, rows(Path(scratch), rtsp))
