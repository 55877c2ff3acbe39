"""How people move: they cross the hall, keep their distance, and gather when called."""

import numpy as np
import scipy
from numpy.random import Generator

from crowdgauge.simulator.hall import LENGTH_M, WIDTH_M
from crowdgauge.simulator.people import Crowd, random_look
from crowdgauge.simulator.pinhole import Floats

PERSONAL_SPACE_M = 0.62
LONGEST_STEP_S = 0.1
STRIDE_M = 1.4
WALKABLE = np.array([[1.5, 1.0], [WIDTH_M - 1.5, LENGTH_M - 1]])


class Walkers:
    def __init__(self, people: int, rng: Generator) -> None:
        self._rng = rng
        self._looks = [random_look(rng) for _ in range(people)]
        self._xy, self._goal = self._anywhere(people), self._anywhere(people)
        self._pace = rng.uniform(0.9, 1.6, people)
        self._heading, self._phase = rng.uniform(0, 2 * np.pi, (2, people))
        self._speed = np.zeros(people)
        self._called = np.zeros(people, bool)

    def gather(self, spot: tuple[float, float], share: float, spread_m: float, at_once: bool = False) -> None:
        """Call a share of the people to a spot and release the rest."""
        self._called = self._rng.random(len(self._xy)) < share
        places = np.clip(self._rng.normal(spot, spread_m, self._xy.shape), *WALKABLE)
        self._goal = np.where(self._called[:, None], places, self._anywhere(len(places)))
        if at_once:
            self._xy[self._called] = places[self._called]

    def advance(self, seconds: float) -> Crowd:
        steps = int(seconds / LONGEST_STEP_S) + 1
        for _ in range(steps):
            self._step(seconds / steps)
        stride = np.sin(self._phase) * np.minimum(self._speed, 1)
        return Crowd(self._looks, self._xy.copy(), self._heading.copy(), stride)

    def _step(self, seconds: float) -> None:
        ahead = self._goal - self._xy
        distance = np.linalg.norm(ahead, axis=1) + 1e-6
        arrived = distance < 1
        through = arrived & ~self._called
        self._goal[through] = self._anywhere(int(through.sum()))
        self._speed = np.where(arrived & self._called, 0, self._pace)
        self._heading = np.where(arrived, self._heading, np.arctan2(ahead[:, 1], ahead[:, 0]))
        self._phase += 2 * np.pi * self._speed * seconds / STRIDE_M
        self._xy += ahead * (self._speed * seconds / distance)[:, None]

        one, other = scipy.spatial.KDTree(self._xy).query_pairs(PERSONAL_SPACE_M, output_type="ndarray").T
        apart = self._xy[one] - self._xy[other]
        gap = np.linalg.norm(apart, axis=1, keepdims=True) + 1e-6
        push = apart / gap * (PERSONAL_SPACE_M - gap) * 0.4
        np.add.at(self._xy, one, push)
        np.add.at(self._xy, other, -push)
        self._xy = np.clip(self._xy, *WALKABLE)

    def _anywhere(self, count: int) -> Floats:
        return np.asarray(self._rng.uniform(WALKABLE[0], WALKABLE[1], (count, 2)))
