"""What the benchmarks share: a process's CPU time and memory, clips, and tables."""

import os
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from counting.runtimes.cache import cache_folder
from counting.runtimes.cpu import cpu_name
from crowdgauge.simulator.clip import CameraKind, write_clip

DATA = Path(os.environ.get("CROWDGAUGE_DATA", "data"))
CLIP_S = 8


def cpu_seconds(pid: int) -> float:
    """Of a process and its living children, such as the embedded Redis."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    children = (
        int(child) for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()
    )
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


def cpu_ms_per_second(pid: int, seconds: float) -> float:
    start, before = time.monotonic(), cpu_seconds(pid)
    time.sleep(seconds)
    return 1000 * (cpu_seconds(pid) - before) / (time.monotonic() - start)


def resident_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def median_ms(work: Callable[[], object], runs: int = 9) -> float:
    """Of the runs after the first."""
    seconds = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds[1:])


def real_clip(kind: CameraKind) -> Path:
    """OpenCV's vtest.avi, enlarged, with sensor noise so that the encoder spends its bit rate."""
    path = cache_folder() / "benchmarks" / f"{kind.size.height}p-{kind.codec}-{kind.gop_s:g}s-{kind.mbps:g}.mp4"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(0).integers(0, 7, (7, kind.size.height, kind.size.width, 3), np.uint8)
        with av.open(os.environ.get("CROWDGAUGE_FOOTAGE", "vtest.avi")) as source:
            frames = enumerate(islice(source.decode(video=0), CLIP_S * kind.fps))
            enlarged = (cv2.add(cv2.resize(f.to_ndarray(format="rgb24"), kind.size), noise[n % 7]) for n, f in frames)
            kbps = round(kind.mbps * 1000)
            write_clip(
                partial := path.with_suffix(".partial.mp4"),
                enlarged,
                kind,
                f"bframes=0:vbv-maxrate={kbps}:vbv-bufsize={kbps}",
            )
        partial.rename(path)
    return path


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{cpu_name()}, {os.cpu_count()} cores\n\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        print("|", " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row), "|", flush=True)
