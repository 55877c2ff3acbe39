"""Crowds of a known density, and the marks with which a simulated camera is calibrated."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from counting.geometry.calibration import Calibration, calibrate
from counting.runtimes.protocol import Density
from crowdgauge.simulator.people import JOINT, Crowd, random_look
from crowdgauge.simulator.pinhole import PinholeCamera

SHAPE = (84, 148)  # of the density map of a 16:9 picture
Spot = tuple[float, float]


def standing_crowd(per_m2: float, low: Spot, high: Spot, rng: Generator) -> Crowd:
    """People who fill a rectangle evenly, but not in rows."""
    spacing = per_m2**-0.5
    xs, ys = (np.arange(start + spacing / 2, end, spacing) for start, end in zip(low, high, strict=True))
    places = np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2)
    places += rng.uniform(-0.35, 0.35, places.shape) * spacing
    return Crowd(
        [random_look(rng) for _ in places], places, rng.uniform(0, 2 * np.pi, len(places)), np.zeros(len(places))
    )


def true_density(pinhole: PinholeCamera, crowd: Crowd) -> Density:
    """What a perfect counter would give, hidden heads included."""
    x, y = (pinhole.project(crowd.joints()[:, JOINT["head"]])[0] / pinhole.size).T
    return np.histogram2d(y, x, SHAPE, ((0, 1), (0, 1)))[0].astype(np.float32)


def marks_of(pinhole: PinholeCamera, floor_xy: Sequence[Spot]) -> list[list[float]]:
    """Where floor points lie in the picture, from 0 to 1."""
    return [(pinhole.project([*spot, 0])[0] / pinhole.size).round(4).tolist() for spot in floor_xy]


def calibration_of(pinhole: PinholeCamera, floor_xy: Sequence[Spot]) -> Calibration:
    return calibrate(pinhole.size, pinhole.position[2], marks_of(pinhole, floor_xy), floor_xy)
