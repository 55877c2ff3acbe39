"""People who cross a line, from samples of their density and velocity. Pure functions that are given the time."""

import math
from dataclasses import dataclass

import numpy as np

from counting.motion.movers import Movers
from counting.motion.peaks import Points
from counting.motion.plane import HeadPlane
from counting.motion.steps import MIN_SEEN_SHARE, Steps

BAND_M = 0.9  # on either side of the line; a slow crowd is averaged over this much floor
ACROSS_THE_BAND = np.linspace(-1, 1, 17)[1::2]
MIN_DRIFT_M_S, DRIFT_OVER_S = 0.03, 10
SLACK_PEOPLE = 1.0


@dataclass(frozen=True, slots=True)
class Line:
    start: complex  # on the head plane
    end: complex


@dataclass(frozen=True, slots=True)
class Flux:
    """The people of one interval."""

    seconds: float = 0
    forward: float = 0
    backward: float = 0
    creep: float = 0  # net and forward, of those who are too slow for their heading to be told from sway
    creep_at_unit_speed: float = 0  # what it would be if they all moved forward at 1 m/s
    near: float = 0
    unknown: float = 0  # of those near, the ones with no velocity


@dataclass(frozen=True, slots=True)
class Totals:
    forward: float = 0
    backward: float = 0
    slack: float = 0  # creep that has not been counted yet, since it may be taken back
    recent_creep: float = 0
    recent_at_unit_speed: float = 0


def flux_across(line: Line, steps: Steps, movers: Movers, plane: HeadPlane, interval_s: float) -> Flux:
    """`movers` are those at the end of the interval."""
    length_m = abs(line.end - line.start)
    along = (line.end - line.start) / length_m
    forward = along * plane.turn_right

    def placed(points: Points) -> Points:
        """The real part is the way along the line, and the imaginary part the way beyond it."""
        return np.asarray(((points - line.start) / along).real + 1j * ((points - line.start) / forward).real)

    start, end = placed(steps.start), placed(steps.end)
    crosses = (start.imag < 0) != (end.imag < 0)
    start, end = start[crosses], end[crosses]
    when = start.imag / (start - end).imag
    between_the_ends = np.abs((start + (end - start) * when).real - length_m / 2) <= length_m / 2
    crossed = (steps.people_at_start[crosses] * (1 - when) + steps.people_at_end[crosses] * when) * between_the_ends

    at = placed(movers.position_m)
    near = (np.abs(at.imag) < BAND_M) & (np.abs(at.real - length_m / 2) <= length_m / 2)
    slow = near & movers.known & ~movers.walks & ~movers.fixture
    # Where the picture ends within the band, those who are seen stand for those who are not.
    band = (line.start + along * at.real[slow])[:, None] + forward * BAND_M * ACROSS_THE_BAND
    seen = np.average(plane.sees(band), axis=1, weights=1 - np.abs(ACROSS_THE_BAND)).clip(MIN_SEEN_SHARE, 1)
    at_unit_speed = movers.people[slow] * (1 - np.abs(at.imag[slow]) / BAND_M) / seen * interval_s / BAND_M
    return Flux(
        seconds=interval_s,
        forward=float(crossed[start.imag < 0].sum()),
        backward=float(crossed[start.imag >= 0].sum()),
        creep=float(at_unit_speed @ (movers.velocity_m_s[slow] / forward).real),
        creep_at_unit_speed=float(at_unit_speed.sum()),
        near=float(movers.people[near].sum()),
        unknown=float(movers.people[near & ~movers.known].sum()),
    )


def add(totals: Totals, flux: Flux) -> Totals:
    """Creep counts only while it keeps to one way, so a crowd that sways on the line adds nothing."""
    fade = math.exp(-flux.seconds / DRIFT_OVER_S)
    creep = totals.recent_creep * fade + flux.creep
    at_unit_speed = totals.recent_at_unit_speed * fade + flux.creep_at_unit_speed
    drifts = abs(creep) > MIN_DRIFT_M_S * at_unit_speed
    slack = totals.slack + flux.creep if drifts else totals.slack * fade
    kept = min(max(slack, -SLACK_PEOPLE), SLACK_PEOPLE)
    forward, backward = flux.forward + max(slack - kept, 0), flux.backward + max(kept - slack, 0)
    return Totals(totals.forward + forward, totals.backward + backward, kept, creep, at_unit_speed)


def points_along(line: Line) -> Points:
    return np.linspace(line.start, line.end, 201, dtype=np.complex128)


def seen_share(line: Line, plane: HeadPlane) -> float:
    return float(plane.sees(points_along(line)).mean())
