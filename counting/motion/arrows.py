"""Motion as a few arrows over the picture."""

import numpy as np

from counting.motion.layers import WALKING_M_S
from counting.motion.movers import Movers
from counting.motion.plane import HeadPlane

Arrow = tuple[float, float, float, float, float]  # x, y, one second's way in each, and people; the picture is 1 by 1

TILES = 10  # along each side
MIN_PEOPLE = 0.5
MOMENT_S = 0.1


def arrows_of(movers: Movers, plane: HeadPlane) -> list[Arrow]:
    """One for each tile and each of four headings, so that two streams do not cancel out."""
    at, velocity = movers.peaks.in_picture, movers.velocity_m_s
    way = np.nan_to_num(plane.to_picture(movers.position_m + velocity * MOMENT_S) - at) / MOMENT_S
    heading = np.where(np.abs(velocity) < WALKING_M_S, 4, np.round(np.angle(velocity) / (np.pi / 2)) % 4)
    group = ((at.real * TILES // 1 * TILES + at.imag * TILES // 1) * 5 + heading).astype(int)
    weight = movers.people * (movers.known & ~movers.fixture)
    people = np.bincount(group, weight)
    shown = people >= MIN_PEOPLE
    means = [
        np.bincount(group, weight * part)[shown] / people[shown] for part in (at.real, at.imag, way.real, way.imag)
    ]
    return [tuple(arrow) for arrow in np.column_stack([*means, people[shown]]).round(3).tolist()]
