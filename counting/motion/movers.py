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
SWAY_M_S = 0.4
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
    distance_m: NDArray[np.float32]  # between each two

    @property
    def walks(self) -> NDArray[np.bool_]:
        """Fast enough for its own heading to be told from sway."""
        return np.asarray(np.minimum(np.abs(self.velocity_m_s), self.crowd_speed_m_s) >= SWAY_M_S)

    def people_near(self, radius_m: float) -> Floats:
        """Around each peak, apart from its own."""
        people = self.people * ~self.fixture
        return np.asarray((self.distance_m < radius_m) @ people - people)


def find_movers(first: Grey, second: Grey, gap_s: float, density: Density, plane: HeadPlane) -> Movers:
    peaks = find_peaks(density * (plane.visible > 0))
    people, position = peaks.sum_of(density), np.nan_to_num(plane.from_picture(peaks.in_picture))
    distance = _distances(position)
    if not len(people):
        return Movers(peaks, people, position, position, people > 0, people > 0, people, distance)

    height, width = first.shape
    points_px = peaks.in_picture.real * width + 1j * peaks.in_picture.imag * height - (0.5 + 0.5j)
    shift = shifts_px(first, second, points_px, _scenery(density) & (plane.visible > 0))
    later = plane.from_picture(peaks.in_picture + shift.real / width + 1j * shift.imag / height)
    velocity = (later - position) / gap_s
    tracked = np.abs(velocity) < (MAX_SPEED_M_S if plane.calibrated else np.inf)
    fixture = (people < FIXTURE_PEOPLE) & (np.abs(shift) < FIXTURE_SHIFT_PX)
    velocity = np.where(tracked, velocity, 0)

    # Whoever was lost, behind a pillar or another person, is taken to move as the nearest neighbour does.
    nearness = np.maximum(1 - (distance / NEIGHBOURHOOD_M) ** 2, 0) * (tracked & ~fixture)
    known = tracked | nearness.any(axis=1)
    velocity = np.where(tracked | ~known, velocity, velocity[nearness.argmax(axis=1)])
    crowd_speed = nearness @ (people * np.abs(velocity)) / np.maximum(nearness @ people, 1e-9)
    return Movers(peaks, people, position, velocity, known, fixture, crowd_speed, distance)


def _distances(position: Points) -> NDArray[np.float32]:
    near_origin = (position - position[:1]).astype(np.complex64)  # survey coordinates are large
    return np.asarray(np.abs(near_origin[:, None] - near_origin))


def _scenery(density: Density) -> NDArray[np.bool_]:
    below = round(BODY_SHARE * density.shape[0])
    bodies = cv2.dilate(density, np.ones((below + 3, 5), np.uint8), anchor=(2, below))
    return np.asarray(bodies < MIN_PEAK_PEOPLE)
