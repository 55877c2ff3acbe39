"""People who cross a line, from samples of their density and velocity. Pure functions that are given the time.

A sample stands for the interval around it. Each person's path over that interval is extrapolated, and counts if it
crosses the line, so that nobody needs to be seen on the line itself.
"""

from dataclasses import dataclass

import numpy as np

from counting.geometry.polygons import Floats
from counting.motion.movers import Movers
from counting.motion.peaks import Points
from counting.motion.plane import HeadPlane

MIN_BAND_M = 0.6  # on either side of the line; a slow crowd is averaged over this much floor
SWAY_M_S = 0.4
MIN_SEEN_SHARE = 0.3
SLACK_PEOPLE = 1.5
PATH = np.linspace(-1, 1, 17)[1::2]  # points across the band


@dataclass(frozen=True, slots=True)
class Line:
    start: complex  # on the head plane
    end: complex


@dataclass(frozen=True, slots=True)
class Flux:
    """In people."""

    forward: float = 0
    backward: float = 0
    creep: float = 0  # net and forward, of those too slow for their heading to be told from sway
    unknown: float = 0  # near the line, with no velocity
    near: float = 0


@dataclass(frozen=True, slots=True)
class Totals:
    forward: float = 0
    backward: float = 0
    slack: float = 0  # creep that has not yet been counted, since it may be taken back


def flux_across(line: Line, movers: Movers, plane: HeadPlane, interval_s: float) -> Flux:
    length_m = abs(line.end - line.start)
    along = (line.end - line.start) / length_m
    across = along * plane.turn_right
    offset, velocity = movers.position_m - line.start, movers.velocity_m_s
    distance_m, approach_m_s = (offset / across).real, (velocity / across).real

    step_m = np.abs(approach_m_s) * interval_s
    band_m = np.maximum(step_m, MIN_BAND_M)
    walks = (np.abs(velocity) >= SWAY_M_S) & (movers.crowd_speed_m_s >= SWAY_M_S)
    # The way to the line, for each metre of distance from it. Those who creep are taken to go straight across.
    slant = np.where(walks & (step_m > MIN_BAND_M / 4), velocity / np.where(step_m > 0, approach_m_s, 1), across)
    crossing = offset - slant * distance_m
    near = (np.abs(distance_m) < band_m) & (np.abs((crossing / along).real - length_m / 2) <= length_m / 2)

    # Where the picture ends within the band, those who are seen stand for those who are not.
    paths = (line.start + crossing[near])[:, None] + (slant * band_m)[near, None] * PATH
    seen = np.maximum(plane.sees(paths) @ _weight(PATH) / _weight(PATH).sum(), MIN_SEEN_SHARE)
    people = movers.people[near]
    crossed = people * (approach_m_s * interval_s / band_m * _weight(distance_m / band_m))[near] / seen
    walked = crossed[walks[near]]
    return Flux(
        float(walked[walked > 0].sum()),
        float(-walked[walked < 0].sum()),
        float(crossed[~walks[near]].sum()),
        float(people[~movers.known[near]].sum()),
        float(people.sum()),
    )


def add(totals: Totals, flux: Flux) -> Totals:
    """A crowd that sways on the line moves only the slack."""
    slack = totals.slack + flux.creep
    kept = min(max(slack, -SLACK_PEOPLE), SLACK_PEOPLE)
    forward, backward = flux.forward + max(slack - kept, 0), flux.backward + max(kept - slack, 0)
    return Totals(totals.forward + forward, totals.backward + backward, kept)


def points_along(line: Line) -> Points:
    return np.linspace(line.start, line.end, 201, dtype=np.complex128)


def seen_share(line: Line, plane: HeadPlane) -> float:
    return float(plane.sees(points_along(line)).mean())


def _weight(across_band: Floats) -> Floats:
    """A triangle: whoever walks steadily is seen once before the line and once after, and the weights add up to 1."""
    return np.asarray(np.maximum(1 - np.abs(across_band), 0))
