"""Whether `count` or `run` ever hangs at its start: python -m benchmarks.starts"""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import print_table
from counting.runtimes.probe import PICTURE
from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind, simulated_frames, write_clip
from tests.support.processes import wait_for
from tests.support.product import COMMAND, Site

COUNTS, RUNS, PATIENCE_S = 300, 50, 30


def count_starts(folder: Path) -> bool:
    pictures = [shutil.copy(PICTURE, folder / f"{number}.jpg") for number in range(4)]
    try:
        subprocess.run([*COMMAND, "count", *pictures], capture_output=True, timeout=PATIENCE_S, check=True)
    except subprocess.TimeoutExpired:
        return False
    return True


def run_starts(folder: Path) -> bool:
    cameras = {f"camera-{number}": str(folder / "clip.mp4") for number in range(4)}
    try:
        with Site(folder, {"cameras": cameras}) as site:
            wait_for(lambda: all(site.metric("frames_counted_total", camera=name) for name in cameras), PATIENCE_S)
            return site.terminate() == 0
    except AssertionError, OSError:
        return False


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        write_clip(Path(name, "clip.mp4"), simulated_frames(25), CameraKind(Size(640, 360)))
        trials = [("count, four pictures", count_starts, COUNTS), ("run, four cameras", run_starts, RUNS)]
        rows = ((title, times, sum(not starts(Path(name)) for _ in range(times))) for title, starts, times in trials)
        print_table(["command", "starts", "hangs"], rows)
