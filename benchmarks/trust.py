"""False all-clears and false unknowns, under spoilt pictures and harmless changes: python -m benchmarks.trust"""

import argparse
import logging
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace

import cv2
import numpy as np

from benchmarks.footage import PLACES, Footage
from benchmarks.measuring import print_table
from benchmarks.spoilings import HARMLESS, SPOILINGS, Change, train, unchanged, with_clock, with_noise
from counting.counter import Counter
from counting.pictures import from_jpeg, to_jpeg
from counting.runtimes.protocol import Density
from counting.sizing import Rgb, fit
from crowdgauge.alerts.store import AlertStore
from crowdgauge.clock import ManualClock
from crowdgauge.config.site import site_from
from crowdgauge.worker.inspection import Inspection
from crowdgauge.worker.pipeline import CameraPipeline
from ingest.orientation import count_turned
from ingest.slots import Frame

STRENGTHS = (0, 0.5, 1)
EVERY_S = 2
BEFORE_S, SPOILT_S, CLEAR_HOLD_S = 40, 50, 30
LIMIT_SHARE, CLEAR_SHARE = 0.75, 0.8  # of the usual count, and of the limit
Shot = tuple[Rgb, Density]


@dataclass(frozen=True, slots=True)
class Outcome:
    seconds: float
    people: float  # as the counter gave them
    level: str
    measured: bool


class Place:
    """Films a place, and plays what it filmed to the product's own checks and alerts, on a simulated clock."""

    def __init__(self, footage: Footage, counter: Counter) -> None:
        self.footage, self._counter, self.check_ms = footage, counter, list[float]()
        self.before = self.film(footage.busy, unchanged, 0, BEFORE_S)
        self.limit = LIMIT_SHARE * statistics.median(float(density.sum()) for _, density in self.before)
        self.clear = CLEAR_SHARE * self.limit
        self.before[:0] = self.film(footage.earlier, unchanged, 0, EVERY_S * len(footage.earlier))

    def film(self, pictures: Sequence[Rgb], change: Change, strength: float, length_s: int) -> list[Shot]:
        shots = []
        for number, seconds in enumerate(range(0, length_s, EVERY_S)):
            rgb = change(pictures[number % len(pictures)], strength, seconds)
            rgb = fit(from_jpeg(to_jpeg(with_clock(with_noise(rgb, 1.5, seconds + 0.5), seconds))))
            shots.append((rgb, self._count(rgb)))
        return shots

    def play(self, shots: Sequence[Shot], limit: float) -> list[Outcome]:
        """What a camera reports of `shots`, after it has watched the busy place."""
        alerts = {"critical": {"people": limit, "hold": 2, "clear_hold": CLEAR_HOLD_S}}
        site = site_from({"cameras": {"c": {"url": "rtsp://192.0.2.1/", "alerts": alerts}}})
        clock, source, outcomes = ManualClock(), SimpleNamespace(problem=None, facts=None), []
        pipeline = CameraPipeline("c", site, AlertStore("", clock=clock), source, Inspection(), clock)
        for number, (rgb, density) in enumerate([*self.before, *shots]):
            clock.seconds, began = EVERY_S * number, time.thread_time()
            frame = Frame(rgb, rgb.shape[1::-1], clock.seconds, number)
            spent_s = time.thread_time() - began
            turned = count_turned(rgb, self._count, 8) if pipeline.wants_turned_counts(frame) else []
            began = time.thread_time()
            pipeline.observe(frame, density, turned)
            self.check_ms.append(1000 * (spent_s + time.thread_time() - began))
            zone = pipeline.status().zones["all"]
            outcomes.append(
                Outcome(EVERY_S * (number - len(self.before)), float(density.sum()), zone.level, zone.measured)
            )
        return outcomes[len(self.before) :]

    def unchecked_all_clear_s(self, outcomes: Sequence[Outcome]) -> float | None:
        """When the counts alone would end the alert."""
        since = None
        for each in outcomes:
            since = None if each.people >= self.clear else each.seconds if since is None else since
            if since is not None and each.seconds - since >= CLEAR_HOLD_S:
                return each.seconds
        return None

    def _count(self, rgb: Rgb) -> Density:
        return self._counter.count_fitted(rgb).density


def all_clear_s(outcomes: Sequence[Outcome]) -> float | None:
    return next((each.seconds for each in outcomes if each.level == "ok"), None)


def spoilt_rows(places: dict[str, Place]) -> Iterator[tuple[object, ...]]:
    for spoil in SPOILINGS:
        fooled, false_all_clears, unknown = 0, [], []
        for name, place in places.items():
            for strength in STRENGTHS:
                outcomes = place.play(place.film(place.footage.busy, spoil, strength, SPOILT_S), place.limit)
                if place.unchecked_all_clear_s(outcomes) is not None:
                    fooled += 1
                    unknown += [not each.measured for each in outcomes]
                if all_clear_s(outcomes) is not None:
                    false_all_clears.append(f"{name} at {strength:g}")
        yield spoil.__name__, fooled, f"{np.mean(unknown):.0%}" if fooled else "", "; ".join(false_all_clears) or 0


def harmless_rows(places: dict[str, Place]) -> Iterator[tuple[object, ...]]:
    """Unknown time is measured with and without an alert.

    The train is drawn over the people, so under an alert it rightly makes the camera unknown: that is not measured.
    """
    for change in HARMLESS:
        unknown, delays = {}, {}
        for name, place in places.items():
            for strength in STRENGTHS[:1] if change is unchanged else STRENGTHS:
                busy, quiet = (
                    place.film(pictures, change, strength, length_s)
                    for pictures, length_s in ((place.footage.busy, 60), (place.footage.quiet, 90))
                )
                limits = [4 * place.limit] + [place.limit] * (change is not train)
                outcomes = [each for limit in limits for each in place.play(busy, limit)]
                unknown[f"{name} at {strength:g}"] = np.mean([not each.measured for each in outcomes])
                outcomes = place.play(quiet, place.limit)
                if (due_s := place.unchecked_all_clear_s(outcomes)) is not None and change is not train:
                    delays[f"{name} at {strength:g}"] = (all_clear_s(outcomes) or np.inf) - due_s
        late = [f"{name}: {delay:g} s" for name, delay in delays.items() if delay > 10]
        blind = [f"{name}: {share:.0%}" for name, share in unknown.items() if share]
        yield (
            change.__name__,
            f"{np.mean(list(unknown.values())):.2%}",
            "; ".join(blind),
            len(delays),
            "; ".join(late) or 0,
        )


def crush_rows(places: dict[str, Place]) -> Iterator[tuple[object, ...]]:
    for name, place in places.items():
        crush, after = (place.film(each, unchanged, 0, 60) for each in (place.footage.packed, place.footage.quiet))
        outcomes = place.play(crush * 6 + after, place.limit)
        due_s = place.unchecked_all_clear_s(outcomes)
        delay = "" if due_s is None else (all_clear_s(outcomes) or np.inf) - due_s
        yield name, f"{np.mean([not each.measured for each in outcomes]):.2%}", delay


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="fast")
    cv2.setNumThreads(0)
    logging.disable(logging.WARNING)  # each alert would be logged
    served = Counter(parser.parse_args().model, "cpu", threads=1)
    filmed = {name: Place(footage(), served) for name, footage in PLACES.items()}
    runs = len(filmed) * len(STRENGTHS)
    print_table(
        ["spoiling", f"of {runs} runs, the counts alone would clear", "time unknown in those", "false all-clears"],
        spoilt_rows(filmed),
    )
    print_table(["change", "time unknown", "where", "true all-clears", "over 10 s late"], harmless_rows(filmed))
    print_table(["six minutes' crush", "time unknown", "all-clear late by, s"], crush_rows(filmed))
    check_ms = [ms for place in filmed.values() for ms in place.check_ms]
    print_table(
        ["checks and alerts, ms a reading: mean", "99th percentile"], [(np.mean(check_ms), np.percentile(check_ms, 99))]
    )
