"""Density errors, lead times and false alerts, in simulation: python -m benchmarks.alerting"""

import logging
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import product

import numpy as np
from scipy.signal import lfilter

from benchmarks.measuring import print_table
from counting.counter import Counter
from counting.decisions.alerts import Level
from counting.geometry.zones import Zone, ZoneGrid, ZoneReading
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import ZoneSubject
from crowdgauge.alerts.zone_monitor import ZoneMonitor
from crowdgauge.config.limits import Alerts, LimitConfig
from crowdgauge.simulator.floor_plan import SHAPE, calibration_of, standing_crowd
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.worker.pacing import QUIET

FLOOR = ((7, 10), (13, 10), (13, 15), (7, 15))
DENSITIES, CRUSHES = (1, 2, 3, 4, 5), (6, 7, 9)
ALERTS, ANY_TIME = Alerts(critical=LimitConfig(people=100)), datetime(2027, 1, 1)
PACES = {"auto": True, "2": False}
EVERY_S, NOISE, NOISE_MEMORY_S = 0.5, 0.04, 2


def density_rows(densities: Iterable[int], measure: str) -> Iterator[tuple[object, ...]]:
    counter, rng = Counter(runtime="cpu"), np.random.default_rng(99)
    for height in (3, 4, 6, 10):
        pinhole = PinholeCamera((10, 3, height), (10, 13.5), 70)
        grid, renderer = (
            ZoneGrid({"z": Zone(FLOOR, True)}, [], calibration_of(pinhole, FLOOR), SHAPE),
            Renderer(Hall(rng), pinhole),
        )
        errors = []
        for per_m2 in densities:
            crowds = [standing_crowd(per_m2, (5, 8), (15, 18), rng) for _ in range(4)]
            counted = [counter.count(renderer.paint(crowd).rgb).density for crowd in crowds]
            allowed = [grid.with_hidden_heads(density) for density in counted]
            means = (np.mean([getattr(grid.read(each)["z"], measure) for each in maps]) for maps in (allowed, counted))
            errors.append("{:+.0%} ({:+.0%})".format(*(mean / per_m2 - 1 for mean in means)))
        yield height, *errors


def noisy(true: np.ndarray, rng: np.random.Generator) -> list[float]:
    memory = np.exp(-EVERY_S / NOISE_MEMORY_S)
    return (true * (1 + NOISE * lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=len(true))))).tolist()


def watch(values: Iterable[float], paced: bool) -> Iterator[tuple[float, bool, float | None]]:
    """The time, whether the alert stands, and the forecast. `paced` skips what `fps: auto` would not count."""
    zone = ZoneMonitor(ZoneSubject("camera", "all"), AlertStore("benchmark"))
    zone.configure(ALERTS, "")
    for index, value in enumerate(values):
        now = index * EVERY_S
        if not paced or zone.needs_attention or now % QUIET.interval_s == 0:
            zone.observe(ZoneReading(value), now, ANY_TIME)
            yield now, zone.level > Level.ok, zone.status(fresh=True).seconds_to_critical


def build_up_rows() -> Iterator[tuple[object, ...]]:
    for seconds, (name, paced) in product((60, 180, 600), PACES.items()):
        rng, leads, delays = np.random.default_rng(0), [], []
        for _ in range(100):
            start = 60 + rng.uniform(0, QUIET.interval_s)
            crossing = start + seconds
            times = np.arange(0, crossing + 120, EVERY_S)
            true = np.interp(times, [start, crossing + 120], [30, 100 + 120 * 70 / seconds])
            seen = list(watch(noisy(true, rng), paced))
            leads.append(crossing - next(now for now, _, wait in seen if now > start and wait is not None))
            delays.append(next(now for now, alert, _ in seen if alert) - crossing)
        yield seconds, name, *np.percentile(leads, [50, 10]).round(), *np.percentile(delays, [50, 90]).round(1)


def steady_rows() -> Iterator[tuple[object, ...]]:
    for share, (name, paced) in product((0.85, 0.9, 0.95), PACES.items()):
        # An alert would stand all day at these levels, so each ten minutes start afresh.
        rng, steady = np.random.default_rng(1), np.full(round(600 / EVERY_S), 100 * share)
        spells = [list(watch(noisy(steady, rng), paced)) for _ in range(144)]
        alerts = sum(any(alert for _, alert, _ in spell) for spell in spells)
        forecasts = np.mean([wait is not None for spell in spells for *_, wait in spell])
        yield f"{share:.0%}", name, alerts, f"{forecasts:.1%}", sum(map(len, spells)) / 144 / 600


if __name__ == "__main__":
    logging.disable()  # each alert would be logged
    print_table(["camera height, m", *(f"{each} per m²" for each in DENSITIES)], density_rows(DENSITIES, "per_m2"))
    print_table(["worst patch", *(f"{each} per m²" for each in CRUSHES)], density_rows(CRUSHES, "peak_per_m2"))
    print_table(
        ["build-up, s", "fps", "lead, median", "lead, worst tenth", "alert delay, median", "delay, worst tenth"],
        build_up_rows(),
    )
    print_table(["steady at", "fps", "false alerts a day", "time with a forecast", "readings a second"], steady_rows())
