"""Where people are at one instant, and how they move."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from counting.geometry.polygons import Floats
from counting.motion.optical_flow import Grey, shifts_px
from counting.motion.peaks import MIN_PEAK_PEOPLE, Peaks, Points, find_peaks
from counting.motion.plane import HeadPlane
from counting.runtimes.protocol import Density

MAX_SPEED_M_S = 6.0  # faster than this is a mismatch, or a passenger behind a train's window
NEIGHBOURHOOD_M = 1.2
FIXTURE_PEOPLE, FIXTURE_SHIFT_PX = 0.6, 0.2
BODY_SHARE = 0.15  # of the picture's height, below a head


@dataclass(frozen=True, slots=True, eq=False)
class Movers:
    """Each array has an entry for each peak of the density."""

    peaks: Peaks
    people: Floats
    position_m: Points
    velocity_m_s: Points  # zero where it is not known
    known: NDArray[np.bool_]
    fixture: NDArray[np.bool_]  # a trace of density that is perfectly still: more likely a bollard than a person
    crowd_speed_m_s: Floats  # the mean of the neighbourhood, in which one head's sway averages out


def find_movers(first: Grey, second: Grey, gap_s: float, density: Density, plane: HeadPlane) -> Movers:
    peaks = find_peaks(density * (plane.visible > 0))
    people, position = peaks.sum_of(density), np.nan_to_num(plane.from_picture(peaks.in_picture))
    if not len(people):
        return Movers(peaks, people, position, position, people > 0, people > 0, people)

    height, width = first.shape
    points_px = peaks.in_picture.real * width + 1j * peaks.in_picture.imag * height - (0.5 + 0.5j)
    shift = shifts_px(first, second, points_px, _scenery(density) & (plane.visible > 0))
    later = plane.from_picture(peaks.in_picture + shift.real / width + 1j * shift.imag / height)
    velocity = (later - position) / gap_s
    tracked = np.abs(velocity) < (MAX_SPEED_M_S if plane.calibrated else np.inf)
    fixture = (people < FIXTURE_PEOPLE) & (np.abs(shift) < FIXTURE_SHIFT_PX)
    velocity = np.where(tracked, velocity, 0)

    # Whoever was lost, behind a pillar or another person, is taken to move as the nearest neighbour does.
    nearness = _nearness(position) * (tracked & ~fixture)
    known = tracked | nearness.any(axis=1)
    velocity = np.where(tracked | ~known, velocity, velocity[nearness.argmax(axis=1)])
    crowd_speed = nearness @ (people * np.abs(velocity)) / np.maximum(nearness @ people, 1e-9)
    return Movers(peaks, people, position, velocity, known, fixture, crowd_speed)


def _nearness(position: Points) -> NDArray[np.float32]:
    """Of each two: 1 on the same spot, and 0 outside the neighbourhood."""
    x, y = (np.float32(axis - axis.mean()) / NEIGHBOURHOOD_M for axis in (position.real, position.imag))
    return np.asarray(np.maximum(1 - np.subtract.outer(x, x) ** 2 - np.subtract.outer(y, y) ** 2, 0))


def _scenery(density: Density) -> NDArray[np.bool_]:
    below = round(BODY_SHARE * density.shape[0])
    bodies = cv2.dilate(density, np.ones((below + 3, 5), np.uint8), anchor=(2, below))
    return np.asarray(bodies < MIN_PEAK_PEOPLE)
