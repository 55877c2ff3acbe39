"""The ways that walkers took between two samples.

Each walker's way is extrapolated forward from the first sample, and backward from the second. Each of the two counts
for less the further it is from its sample, so that together they count once. No one need be recognised for that.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from counting.geometry.polygons import Floats
from counting.motion.movers import Movers
from counting.motion.peaks import Points
from counting.motion.plane import HeadPlane

ONE_PERSON = (0.3, 1.4)  # a lone peak that walks is one person, whatever share of one the counter gave it
ALONE_M = 0.7
ROOMY_M, MAX_NEIGHBOURS = 2.5, 3
MAX_MISFIT_M_S, TURN_WEIGHT, MIN_FORESHORTENING = 1.0, 0.3, 0.25
MIN_SEEN_SHARE = 0.3
AROUND_THE_SAMPLE = np.linspace(-1, 1, 33)[1::2]  # in intervals


@dataclass(frozen=True, slots=True, eq=False)
class Steps:
    """Straight ways. The people that each stands for change evenly from its start to its end."""

    start: Points
    end: Points
    people_at_start: Floats
    people_at_end: Floats


def steps_between(before: Movers | None, after: Movers, interval_s: float, plane: HeadPlane) -> Steps:
    after_people, after_left = _whole_people(after), after.walks
    if before is None:
        return _joined([_extrapolated(after, after_people, after_left, -interval_s, plane, alone=True)])
    before_people, before_left = _whole_people(before), before.walks
    one, other = _pairs(before, after, interval_s, plane)
    before_left[one], after_left[other] = False, False
    people = (before_people[one] + after_people[other]) / 2
    return _joined(
        [
            Steps(before.position_m[one], after.position_m[other], people, people),
            _extrapolated(before, before_people, before_left, interval_s, plane),
            _extrapolated(after, after_people, after_left, -interval_s, plane),
        ]
    )


def _extrapolated(
    movers: Movers, people: Floats, chosen: NDArray[np.bool_], seconds: float, plane: HeadPlane, alone: bool = False
) -> Steps:
    """Whoever is out of view at the other sample counts in full, and stands for any who pass between two samples."""
    here, way, people = movers.position_m[chosen], movers.velocity_m_s[chosen] * seconds, people[chosen]
    seen_share = 2 * plane.sees(here[:, None] + way[:, None] * AROUND_THE_SAMPLE).mean(axis=1)
    people = people / seen_share.clip(MIN_SEEN_SHARE, 1)
    there = people * (alone | ~plane.sees(here + way))
    return Steps(here, here + way, people, there) if seconds > 0 else Steps(here + way, here, there, people)


def _pairs(
    before: Movers, after: Movers, interval_s: float, plane: HeadPlane
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where there is room to turn, extrapolation is poor, but it is plain which peak has gone where."""
    one, other = (np.flatnonzero(_has_room(movers)) for movers in (before, after))
    if not (len(one) and len(other)):
        return one[:0], other[:0]
    start, first, second = before.position_m[one, None], before.velocity_m_s[one, None], after.velocity_m_s[other]
    depth, foreshortening = plane.depth_at(start)
    weight_of_depth = foreshortening.clip(MIN_FORESHORTENING, 1)

    def size(error: Points) -> Floats:
        """A head's bobbing looks like motion in depth, so an error in depth says less."""
        return np.asarray(np.hypot((error / depth).real * weight_of_depth, (error / depth).imag))

    mean = (after.position_m[other] - start) / interval_s
    misfit = np.hypot(size(mean - (first + second) / 2), TURN_WEIGHT * size(second - first))
    matched: dict[int, int] = {}
    for row, column in np.argwhere(misfit < MAX_MISFIT_M_S)[misfit[misfit < MAX_MISFIT_M_S].argsort()].tolist():
        if row not in matched and column not in matched.values():
            matched[row] = column
    one, other = one[list(matched)], other[list(matched.values())]
    walks = before.walks[one] | after.walks[other]
    return one[walks], other[walks]


def _has_room(movers: Movers) -> NDArray[np.bool_]:
    somebody = (movers.people > ONE_PERSON[0]) & ~movers.fixture
    return somebody & (movers.people_near(ROOMY_M) <= MAX_NEIGHBOURS)


def _whole_people(movers: Movers) -> Floats:
    one = (movers.people > ONE_PERSON[0]) & (movers.people < ONE_PERSON[1])
    return np.where(one & (movers.people_near(ALONE_M) < ONE_PERSON[0]), 1, movers.people)


def _joined(parts: list[Steps]) -> Steps:
    return Steps(*(np.concatenate([getattr(part, name) for part in parts]) for name in Steps.__slots__))
