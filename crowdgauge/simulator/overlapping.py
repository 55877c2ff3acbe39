"""Cameras that overlap on one plan of the hall, with calibrations that are a little wrong."""

from typing import Any

import numpy as np
from numpy.random import Generator

from crowdgauge.simulator.floor_plan import Spot, marks_of
from crowdgauge.simulator.pinhole import PinholeCamera

PLAN = "hall"
AREA = ((3, 5), (17, 5), (17, 23), (3, 23))
# For each number of cameras, a layout in which they cover the area together, and none does alone.
LAYOUTS: dict[int, list[tuple[tuple[float, float, float], Spot, float]]] = {
    2: [((10, 1, 8), (10, 7.6), 85), ((10, 27, 8), (10, 20.4), 85)],
    3: [((10, 1, 7), (10, 6.5), 90), ((1, 17, 7), (6.5, 17), 90), ((19, 17, 8), (13.5, 17), 85)],
    4: [
        ((1, 2, 7), (6.3, 8), 72),
        ((19, 2, 6), (14, 7.7), 72),
        ((1, 26, 8), (6.3, 19.5), 72),
        ((19, 26, 6.5), (14, 20), 72),
    ],
    6: [((x, y, z), (looks_at, y), 85) for x, z, looks_at in ((0.3, 5, 5.6), (19.7, 6, 14)) for y in (7.5, 14, 20.5)],
}
LAYOUTS[5] = [*LAYOUTS[4], ((10, 8, 8), (10, 14), 70)]
MARKS_IN_PICTURE = ((0.15, 0.9), (0.85, 0.9), (0.8, 0.35), (0.2, 0.35), (0.5, 0.8), (0.5, 0.45))


def pinholes(count: int) -> dict[str, PinholeCamera]:
    return {f"camera-{number}": PinholeCamera(*each) for number, each in enumerate(LAYOUTS[count], start=1)}


def visible_spots(pinhole: PinholeCamera) -> list[Spot]:
    """Points on the floor that are spread over the picture."""
    on_sensor = (np.array(MARKS_IN_PICTURE) - 0.5) * pinhole.size / pinhole.focal_px
    rays = np.column_stack([on_sensor, np.ones(len(on_sensor))]) @ pinhole.axes
    return [
        (x, y) for x, y in (pinhole.position[:2] - rays[:, :2] * pinhole.position[2] / rays[:, 2:]).round(2).tolist()
    ]


def calibration_settings(pinhole: PinholeCamera, plan: str | None = PLAN, error_m: Any = 0) -> dict[str, Any]:
    """`error_m` is added to the floor points: one shift for all, or one for each."""
    spots = visible_spots(pinhole)
    floor = (np.array(spots) + error_m).round(3).tolist()
    points = [{"image": mark, "floor": spot} for mark, spot in zip(marks_of(pinhole, spots), floor, strict=True)]
    return ({"plan": plan} if plan else {}) | {
        "size": list(pinhole.size),
        "height": pinhole.position[2],
        "points": points,
    }


def shifts(distance_m: float, count: int, rng: Generator) -> Any:
    """Of that length, in random directions."""
    turns = rng.uniform(0, 2 * np.pi, count)
    return distance_m * np.column_stack([np.cos(turns), np.sin(turns)])
