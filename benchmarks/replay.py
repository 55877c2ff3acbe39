"""An hour of quiet 1080p through `replay` on one core, beside only decoding it. python -m benchmarks.replay"""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.history import command, settings_of
from benchmarks.measuring import CLIP_S, print_table, real_clip
from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind

HOUR_S, PEER_S = 3600, 120


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    clip, hour, config = real_clip(CameraKind(Size(1920, 1080))), folder / "hour.mp4", folder / "site.yaml"
    ffmpeg = ["ffmpeg", "-v", "error", "-threads", "1"]
    subprocess.run([*ffmpeg, "-stream_loop", str(HOUR_S // CLIP_S - 1), "-i", clip, "-c", "copy", hour], check=True)
    config.write_text(yaml.safe_dump(settings_of([str(hour)])))
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    yield "crowdgauge replay, with a report", *command("replay", config, f"c0={hour}", "--report", folder / "out.html")
    before, start = os.times(), time.perf_counter()
    subprocess.run([*ffmpeg, "-t", str(PEER_S), "-i", hour, "-f", "null", "-"], check=True)
    seconds = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
    yield f"ffmpeg, decoding every frame (scaled up from {PEER_S} s)", *(each * HOUR_S / PEER_S for each in seconds)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["an hour of 1080p H.264, with a keyframe each 2 s", "seconds", "CPU seconds"], rows(Path(scratch)))
