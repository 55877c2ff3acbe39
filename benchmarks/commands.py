"""Each command as a user calls it, on small and large inputs: python -m benchmarks.commands"""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import yaml

from benchmarks.measuring import DATA, median_ms, print_table, real_clip
from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind
from crowdgauge.simulator.floor_plan import marks_of
from crowdgauge.simulator.pinhole import PinholeCamera
from tests.support.product import COMMAND, Site

PART_B = DATA / "ShanghaiTech/part_B_final"
FLOOR = [(7, 10), (13, 10), (13, 15), (7, 15)]


def timed(*arguments: object, runs: int = 1) -> tuple[float, float, float]:
    """Seconds, cores kept busy, and peak megabytes of the median run."""
    results = []
    for _ in range(runs):
        start = time.perf_counter()
        with subprocess.Popen(
            [*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        seconds = time.perf_counter() - start
        results.append(
            (round(seconds, 2), round((usage.ru_utime + usage.ru_stime) / seconds, 1), usage.ru_maxrss // 1024)
        )
    return sorted(results)[runs // 2]


def large_site() -> dict[str, object]:
    def camera(number: int) -> dict[str, object]:
        pinhole = PinholeCamera((10, 3, 4 + number / 100), (10, 13))
        points = [
            {"image": mark, "floor": list(spot)} for mark, spot in zip(marks_of(pinhole, FLOOR), FLOOR, strict=True)
        ]
        zone = {
            "floor": [list(spot) for spot in FLOOR],
            "alerts": {"warning": {"density": 2}, "critical": {"density": 4}},
        }
        calibration = {"size": list(pinhole.size), "height": pinhole.position[2], "points": points}
        return {"url": "absent.mp4", "calibration": calibration, "zones": {"stairs": zone}}

    return {"cameras": {f"camera-{number}": camera(number) for number in range(500)}}


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    pictures = sorted(PART_B.resolve().glob("*/images/*.jpg"))
    for number, picture in zip(range(1000), cycle(pictures)):
        (folder / f"{number}.jpg").symlink_to(picture)
    yield "`--help`", *timed("--help", runs=5)
    yield "`count`, one picture", *timed("count", pictures[0], runs=5)
    yield "`count`, 1,000 pictures", *timed("count", folder)
    clip = real_clip(CameraKind(Size(1920, 1080)))
    yield "`count`, 200 frames of 1080p", *timed("count", clip)
    yield "`count --fps 1`, 2,000 frames of 1080p", *timed("count", "--fps", 1, *[clip] * 10)
    yield "`evaluate`, 316 pictures", *timed("evaluate", PART_B)

    site = Site(folder, yaml.safe_load(yaml.safe_dump(large_site())))
    yield "`check`, 500 calibrated cameras", *timed("check", site.config, "--json", runs=1)
    with site:
        time.sleep(15)
        yield "a scrape, 500 cameras, all offline", round(median_ms(site.scrape) / 1000, 2), "", ""


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["command", "seconds", "cores busy", "peak MB"], rows(Path(scratch)))
