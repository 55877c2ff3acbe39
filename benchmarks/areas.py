"""An area's error in simulation, and what fusion costs: python -m benchmarks.areas [heads|counter|pillars|cost]"""

import contextlib
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import shapely
from pydantic import ValidationError

from benchmarks.measuring import print_table
from counting.counter import Counter
from counting.geometry.calibration import HEAD_HEIGHT_M
from counting.geometry.floor_grids import FloorProjection
from counting.geometry.polygons import rings
from crowdgauge.config.camera import CalibrationConfig
from crowdgauge.coordinator.floor_maps import floor_map
from crowdgauge.simulator.floor_plan import SHAPE
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.overlapping import MARKS_IN_PICTURE, PLAN, calibration_settings, pinholes, shifts
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.simulator.walking import Walkers
from tests.support.plan_rig import PlanRig, people_in, plan_settings

ERROR_M, INTERVAL_S, TICKS_PER_S = 0.2, 2, 4
SETTLING_S, PILLAR_ABOVE_M = 4, 3
CROWDS = {"standing": (250, 0), "gathered": (300, 0), "walking": (200, 1), "surging": (250, 1)}  # people, and pace


def accepted_error(lens: PinholeCamera, points: int, rng: np.random.Generator) -> np.ndarray:
    """Points that fit no camera are refused, and would be clicked again."""
    while True:
        with contextlib.suppress(ValidationError):
            CalibrationConfig.model_validate(calibration_settings(lens, PLAN, error := shifts(ERROR_M, points, rng)))
            return error


def pillar_masks(hall: Hall, lens: PinholeCamera) -> list[list[list[float]]]:
    """Over the part of each pillar that is higher than people's heads, and so can hide them."""
    masks = []
    for box in (box for box in hall.boxes if box.size[2] > PILLAR_ABOVE_M):
        corners = product(
            *((at - side / 2, at + side / 2) for at, side in zip(box.centre, box.size, strict=False)),
            (HEAD_HEIGHT_M, box.size[2]),
        )
        points, depth = lens.project(np.array(list(corners)))
        outline = shapely.MultiPoint(points / lens.size).convex_hull & shapely.box(0, 0, 1, 1)
        if depth.min() > 0 and outline.area > 0.001:
            masks += [ring.tolist() for ring in rings(outline)]
    return masks


def errors(
    cameras: int, crowd_kind: str, seed: int, seconds: int, counter: Counter | None, masked: bool = True
) -> list[float]:
    """Of each reading, against the people who were in the area at the time that it gives.

    With an even seed each whole calibration is shifted. With an odd one, each marked point is shifted by itself.
    """
    rng, lenses = np.random.default_rng([cameras, seed]), pinholes(cameras)
    wrong = [accepted_error(lens, len(MARKS_IN_PICTURE) if seed % 2 else 1, rng) for lens in lenses.values()]
    hall, settings = Hall(np.random.default_rng(seed)) if counter else None, plan_settings(lenses, wrong)
    for name, lens in lenses.items() if hall and masked else ():
        settings["cameras"][name]["masks"] = pillar_masks(hall, lens)
    rig = PlanRig(lenses, settings | {"defaults": {"ignore": ["frozen"]}})
    renderers = {name: Renderer(hall, lens) for name, lens in lenses.items()} if hall else {}
    people, pace = CROWDS[crowd_kind]
    walkers = Walkers(people, rng)
    if crowd_kind in ("gathered", "surging"):  # on the seam; a surge starts on one side, and crosses it
        walkers.gather((10, 14 if crowd_kind == "gathered" else 8), 0.5, 2, at_once=True)
    crowd = walkers.advance(1)
    if crowd_kind == "surging":
        walkers.gather((10, 20), 1, 2)
    phases = dict(zip(lenses, rng.integers(INTERVAL_S * TICKS_PER_S, size=cameras), strict=True))
    truth, found, shots = [], [], {}
    for tick in range((SETTLING_S + seconds) * TICKS_PER_S):
        rig.clock.seconds = tick / TICKS_PER_S
        crowd = walkers.advance(1 / TICKS_PER_S) if pace else crowd
        truth.append(people_in(crowd))
        for name in (name for name, phase in phases.items() if tick % (INTERVAL_S * TICKS_PER_S) == phase):
            if counter:
                if pace or name not in shots:
                    shots[name] = (rgb := renderers[name].paint(crowd).rgb), counter.count(rgb).density
                rig.count(name, *shots[name])
            else:
                rig.see_heads(name, crowd)
        if tick % TICKS_PER_S == 0:
            status = rig.areas.step(rig.reports)["area"]
            if rig.clock.seconds >= SETTLING_S:
                found.append(
                    status.people_at_least / truth[round((status.counted_at - rig.clock.start) * TICKS_PER_S)] - 1
                )
    return found


def accuracy_rows(counter: Counter | None, seeds: range) -> Iterator[tuple[object, ...]]:
    for cameras in range(2, 7):
        cells = []
        for kind, (_, pace) in CROWDS.items():
            found = np.concatenate(
                [errors(cameras, kind, seed, (6 if counter else 12) if pace else 1, counter) for seed in seeds]
            )
            cells.append(f"{np.abs(found).mean():.1%} ({found[np.abs(found).argmax()]:+.1%})")
        yield cameras, *cells


def pillar_rows(counter: Counter, seeds: range) -> Iterator[tuple[object, ...]]:
    """Six cameras that hang behind the pillars, before and after their blind spots are learned."""
    for kind, masked in product(("standing", "walking"), (True, False)):
        found = np.array([errors(6, kind, seed, 60, counter, masked) for seed in seeds])
        yield kind, "yes" if masked else "no", f"{found[:, 0].mean():+.1%}", f"{found[:, -10:].mean():+.1%}"


def cost_rows() -> Iterator[tuple[object, ...]]:
    """200 cameras, 14 m apart, each with a new grid at every step; one area over all, and 20 that divide it."""
    spots = [(14.0 * x, 14.0 * y) for x in range(20) for y in range(10)]
    lenses = {f"camera-{n}": PinholeCamera((x, y, 6), (x + 2, y + 9), 75) for n, (x, y) in enumerate(spots)}
    settings = plan_settings(
        lenses, floor=[(0, 5), (280, 5), (280, 140), (0, 140)], alerts={"critical": {"density": 4}}
    )
    for x in range(0, 280, 14):
        settings["areas"][f"strip-{x}"] = settings["areas"]["area"] | {
            "floor": [(x, 5), (x + 14, 5), (x + 14, 140), (x, 140)]
        }
    start = time.process_time()
    rig = PlanRig(lenses, settings)
    yield "reading the config and laying out the plan, once", 1000 * (time.process_time() - start)
    density = np.random.default_rng(0).random(SHAPE, np.float32) / 50
    for name in lenses:
        rig.report(name, density)

    def step(blind: int) -> None:
        rig.clock.seconds += 1
        now, reports = rig.clock.seconds, list(rig.reports.items())[blind:]
        rig.areas.step({name: replace(each, time=now, taken=now - n / 100) for n, (name, each) in enumerate(reports)})

    projection = FloorProjection(rig.site.places.footprints[PLAN]["camera-0"].view, SHAPE)
    for what, work in {
        "a step": lambda: step(0),
        "a step with 10 cameras blind": lambda: step(10),
        "drawing the site map": lambda: floor_map(rig.areas.plans[PLAN], rig.areas.floors[PLAN]),
        "one floor grid, in a worker": lambda: projection.people(density),
    }.items():
        start = time.process_time()
        for _ in range(20):
            work()
        yield what, 1000 * (time.process_time() - start) / 20


if __name__ == "__main__":
    asked = sys.argv[1:] or ["heads", "counter", "pillars", "cost"]
    if "heads" in asked:
        print_table(["cameras, true heads", *CROWDS], accuracy_rows(None, range(100, 108)))
    if "counter" in asked:
        print_table(["cameras, the counter", *CROWDS], accuracy_rows(Counter(runtime="cpu"), range(100, 104)))
    if "pillars" in asked:
        rows = pillar_rows(Counter(runtime="cpu"), range(100, 102))
        print_table(["crowd", "pillars masked", "bias at first", "after a minute"], rows)
    if "cost" in asked:
        print_table(["200 cameras on one plan", "CPU, ms"], cost_rows())
