"""What motion adds to a camera's CPU time, through replay: python -m benchmarks.motion_cost

A live camera also pays for its connection, so there the share is a little smaller.
"""

import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measuring import print_table, real_clip
from benchmarks.walks import Walk, footage, rendered
from counting.counter import Counter
from counting.sizing import Size
from crowdgauge.config.site import site_from
from crowdgauge.replay.run import Replay
from crowdgauge.simulator.clip import CameraKind

ROUNDS, SETTLE_S = 3, 20


def cpu_ms_per_second(videos: list[Path], settings: dict[str, Any], counter: Counter) -> float:
    with tempfile.TemporaryDirectory() as folder:
        camera = {"url": str(videos[0]), "ignore": ["frozen"]} | settings
        replay = Replay(site_from({"data_dir": folder, "cameras": {"c": camera}}), {"c": videos}, counter, 0)
        marks = [(each["time"], time.process_time()) for each in replay.records() if each["time"] >= SETTLE_S]
    return 1000 * (marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0])


def looped(clip: Path, times: int) -> Path:
    """As one stream, since each new one is first surveyed for repeated pictures."""
    if not (path := clip.with_suffix(f".{times}.mp4")).exists():
        subprocess.run(
            ["ffmpeg", "-v", "error", "-stream_loop", str(times - 1), "-i", clip, "-c", "copy", path], check=True
        )
    return path


def cases() -> Iterator[tuple[str, list[Path], dict[str, Any], dict[str, Any]]]:
    """A name, the videos, the camera's settings without motion, and what turns it on."""
    for codec in ("h264", "hevc"):
        clip = real_clip(CameraKind(Size(1920, 1080), codec))
        lines = {"across": {"picture": [[0.5, 0.2], [0.5, 0.9]]}}
        yield f"real footage, 1080p25 {codec}", [looped(clip, 16)], {}, {"lines": lines}
    for name, walk in (("vtest.avi", footage()), ("two-way crowd, 720p25 h264", rendered("two-way", "aside"))):
        yield name, [walk.video], *_settings_of(walk)


def _settings_of(walk: Walk) -> tuple[dict[str, Any], dict[str, Any]]:
    line = next(iter(walk.lines.values()))
    return {"calibration": walk.calibration, "zones": {"zone": {"floor": walk.outline}}}, {
        "lines": {"l": {"floor": line}}
    }


def rows() -> Iterator[tuple[object, ...]]:
    counter = Counter(threads=1)
    for name, videos, settings, motion in cases():
        runs = [[cpu_ms_per_second(videos, settings | more, counter) for more in ({}, motion)] for _ in range(ROUNDS)]
        off, on = map(min, zip(*runs, strict=True))
        yield name, off, on, f"{on / off - 1:.0%}"


if __name__ == "__main__":
    print_table(["video", "CPU ms per camera-second", "with motion and a line", "added"], rows())
