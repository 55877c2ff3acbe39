"""Density errors, lead times and false alerts, in simulation: python -m benchmarks.alerting"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.signal import lfilter

from benchmarks.measuring import print_table
from counting.counter import Counter
from counting.decisions.alerts import Level, LevelState, Limit, step
from counting.decisions.trend import follow
from counting.geometry.zones import Zone, ZoneGrid, ZoneReading
from crowdgauge.simulator.floor_plan import SHAPE, calibration_of, standing_crowd
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer

FLOOR = ((7, 10), (13, 10), (13, 15), (7, 15))
DENSITIES = (1, 2, 3, 4, 5)
LIMIT = Limit("people", 100, 5, 80, 30)  # the default hold and clear values
EVERY_S, NOISE, NOISE_MEMORY_S = 0.5, 0.04, 2


def density_rows() -> Iterator[tuple[object, ...]]:
    counter, rng = Counter(runtime="cpu"), np.random.default_rng(99)
    for height in (3, 4, 6, 10):
        pinhole = PinholeCamera((10, 3, height), (10, 13.5), 70)
        grid, renderer = (
            ZoneGrid({"z": Zone(FLOOR, True)}, [], calibration_of(pinhole, FLOOR), SHAPE),
            Renderer(Hall(rng), pinhole),
        )
        errors = []
        for per_m2 in DENSITIES:
            crowds = [standing_crowd(per_m2, (5, 8), (15, 18), rng) for _ in range(4)]
            counted = [counter.count(renderer.paint(crowd).rgb).density for crowd in crowds]
            allowed = [grid.with_hidden_heads(density) for density in counted]
            means = (np.mean([grid.read(each)["z"].per_m2 for each in maps]) for maps in (allowed, counted))
            errors.append("{:+.0%} ({:+.0%})".format(*(mean / per_m2 - 1 for mean in means)))
        yield height, *errors


def noisy(true: np.ndarray, rng: np.random.Generator) -> list[float]:
    memory = np.exp(-EVERY_S / NOISE_MEMORY_S)
    return (true * (1 + NOISE * lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=len(true))))).tolist()


def watch(values: Iterable[float]) -> Iterator[tuple[float, bool, float | None]]:
    """The time, whether the alert stands, and the forecast."""
    state, trend = LevelState(), None
    for index, value in enumerate(values):
        now = index * EVERY_S
        state, trend = step(state, ZoneReading(value), {Level.critical: LIMIT}, now), follow(trend, value, now)
        yield now, state.level > Level.ok, trend.seconds_to(LIMIT.value)


def build_up_rows() -> Iterator[tuple[object, ...]]:
    rng = np.random.default_rng(0)
    for seconds in (60, 180, 600):
        crossing, leads, delays = 60 + seconds, [], []
        true = np.interp(np.arange(0, crossing + 120, EVERY_S), [60, crossing + 120], [30, 100 + 120 * 70 / seconds])
        for _ in range(40):
            seen = list(watch(noisy(true, rng)))
            leads.append(crossing - next(now for now, _, wait in seen if now > 60 and wait is not None))
            delays.append(next(now for now, alert, _ in seen if alert) - crossing)
        yield seconds, *np.percentile(leads, [50, 10]).round(), *np.percentile(delays, [50, 90]).round()


def steady_rows() -> Iterator[tuple[object, ...]]:
    rng = np.random.default_rng(1)
    for share in (0.85, 0.9, 0.95):
        # An alert would stand all day at these levels, so each ten minutes start afresh.
        spells = [list(watch(noisy(np.full(round(600 / EVERY_S), 100 * share), rng))) for _ in range(144)]
        forecasts = np.mean([wait is not None for spell in spells for *_, wait in spell])
        yield f"{share:.0%}", sum(any(alert for _, alert, _ in spell) for spell in spells), f"{forecasts:.1%}"


if __name__ == "__main__":
    print_table(["camera height, m", *(f"{each} per m²" for each in DENSITIES)], density_rows())
    print_table(
        ["build-up, s", "lead, median", "lead, worst tenth", "alert delay, median", "delay, worst tenth"],
        build_up_rows(),
    )
    print_table(["steady at", "false alerts a day", "time with a forecast"], steady_rows())
