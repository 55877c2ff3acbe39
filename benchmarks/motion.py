"""Speed, crossings and stalls against known trajectories, through replay: python -m benchmarks.motion"""

import logging
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.measuring import print_table
from benchmarks.walks import EXPERIMENTS, VIEWPOINTS, Walk, footage, rendered, waiting
from counting.counter import Counter
from crowdgauge.config.site import site_from
from crowdgauge.replay.run import Record, Replay

JAM_PER_M2, JAM_M_S = 2.5, 0.5  # a jam has begun when the zone's true figures pass both
DENSITY_STEP = 0.5


@dataclass(frozen=True)
class Result:
    walk: Walk
    readings: list[Record]
    events: list[Record]

    def true_zone(self, time_s: float) -> tuple[float, float]:
        """Its density and mean speed."""
        left, near, right, far = self.walk.zone
        places = [(each, each.at(time_s)) for each in self.walk.trajectories if each.present(time_s)]
        inside = [each for each, (x, y) in places if left <= x <= right and near <= y <= far]
        speeds = [np.hypot(*each.velocity(time_s)) for each in inside]
        return len(inside) / ((right - left) * (far - near)), float(np.mean(speeds)) if inside else np.nan

    def samples(self) -> Any:
        """Rows of true density, true speed, measured density and measured speed, where somebody is in the zone."""
        zones = [(reading["time"], reading["zones"]["zone"]) for reading in self.readings]
        rows = np.array([(*self.true_zone(time), zone["density"], zone["speed"]) for time, zone in zones], float)
        return rows[np.isfinite(rows).all(axis=1)]

    def crossings(self, line: str) -> tuple[list[int], list[float]]:
        """True and measured, each as forward and backward."""
        true = [forward for each in self.walk.trajectories for _, forward in each.crossings(*self.walk.lines[line])]
        counted = self.readings[-1]["lines"][line]
        return [true.count(True), true.count(False)], [counted["forward"], counted["backward"]]

    @property
    def jam_began_s(self) -> float | None:
        seconds = ((time, *self.true_zone(time)) for time in range(int(self.readings[-1]["time"])))
        return next((time for time, density, speed in seconds if density >= JAM_PER_M2 and speed <= JAM_M_S), None)

    @property
    def alerted_s(self) -> float | None:
        return next((event["time"] for event in self.events if event["level"] == "critical"), None)


def replayed(walk: Walk, counter: Counter, kind: str = "walkway", **settings: Any) -> Result:
    camera = {
        "url": str(walk.video),
        "calibration": walk.calibration,
        "zones": {"zone": {"floor": walk.outline, "kind": kind, "alerts": {"critical": {"stalled": True}}}},
        "lines": {name: {"floor": ends} for name, ends in walk.lines.items()},
    }
    with tempfile.TemporaryDirectory() as folder:
        site = site_from({"data_dir": folder, "cameras": {"c": camera | settings}})
        records = list(Replay(site, {"c": [walk.video]}, counter, 0).records())
    readings, events = ([each for each in records if each["type"] == wanted] for wanted in ("reading", "event"))
    return Result(walk, readings, events)


def accuracy_row(name: str, result: Result) -> tuple[object, ...]:
    true_density, true_speed, density, speed = result.samples().mean(axis=0)
    true, counted = np.sum([result.crossings(line) for line in result.walk.lines], axis=0)
    error = f"{counted.sum() / true.sum() - 1:+.1%}" if true.sum() else ""
    return (
        *(name, f"{true_speed:.2f}", f"{speed:.2f}", f"{speed / true_speed - 1:+.1%}"),
        *("{:.0f} and {:.0f}".format(*true), "{:.0f} and {:.0f}".format(*counted), error),
        f"{density / true_density - 1:+.1%}",
        *("no" if time_s is None else f"{time_s:.0f} s" for time_s in (result.jam_began_s, result.alerted_s)),
    )


def curve_rows(results: list[Result]) -> Iterator[tuple[object, ...]]:
    """Each side is binned by its own density, as a user who had only that side would bin it."""
    rows = np.vstack([result.samples() for result in results])
    for low in np.arange(0, rows[:, 0].max(), DENSITY_STEP):
        sides = [side[side[:, 0] // DENSITY_STEP * DENSITY_STEP == low, 1] for side in (rows[:, :2], rows[:, 2:])]
        if min(map(len, sides)) >= 5:
            yield f"{low:g} to {low + DENSITY_STEP:g}", *(f"{speeds.mean():.2f}" for speeds in sides)


def main() -> None:
    logging.disable()  # each alert would be logged
    counter = Counter()
    walked = {f"{name}, {view}": replayed(rendered(name, view), counter) for view in VIEWPOINTS for name in EXPERIMENTS}
    others = {
        "waiting at 1.5 per m², in a walkway": replayed(waiting("aside", 1.5), counter),
        "waiting at 3 per m², in a queue": replayed(waiting("ahead", 3), counter, "queue"),
        "vtest.avi, 8 lines": (real := replayed(footage(), counter)),
    }
    headings = ["video", "true m/s", "measured", "error", "true crossings", "measured", "error"]
    headings += ["error of density", "jam", "alert"]
    print_table(headings, (accuracy_row(name, result) for name, result in (walked | others).items()))
    print_table(["people per m²", "true m/s", "measured m/s"], curve_rows(list(walked.values())))
    lines = ((name, *(f"{sum(side):.0f}" for side in real.crossings(name))) for name in real.walk.lines)
    print_table(["line in vtest.avi", "true crossings", "measured"], lines)


if __name__ == "__main__":
    main()
