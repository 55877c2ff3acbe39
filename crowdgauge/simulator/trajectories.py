"""People who walk given paths, such as those recorded in an experiment, and what they truly do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from counting.sizing import Rgb
from crowdgauge.simulator.people import JOINTS, Crowd, Look, random_look
from crowdgauge.simulator.pinhole import Floats
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.simulator.walking import STRIDE_M

STEP_S = 0.625  # a velocity is taken over about one step, as pedestrian studies take it
TURNING_S, STANDING_M_S = 3.0, 0.1
PAST_THE_LINE_M = 0.2  # a head that only sways over a line has not crossed it
HEAD_FORWARD_M = JOINTS["head"][1]


@dataclass(frozen=True, slots=True, eq=False)
class Trajectory:
    """One person's head, over the floor."""

    time_s: Floats
    xy: Floats

    def at(self, time_s: ArrayLike) -> Floats:
        return np.stack([np.interp(np.asarray(time_s, float), self.time_s, axis) for axis in self.xy.T], axis=-1)

    def present(self, time_s: float) -> bool:
        return bool(self.time_s[0] <= time_s <= self.time_s[-1])

    def velocity(self, time_s: float, over_s: float = STEP_S) -> Floats:
        start, end = np.clip([time_s - over_s / 2, time_s + over_s / 2], self.time_s[0], self.time_s[-1])
        return np.asarray((self.at(end) - self.at(start)) / (end - start))

    def heading(self, time_s: float) -> float:
        """Someone who stands does not spin, but faces the way that the whole path leads."""
        overall = np.angle((self.xy[-1] - self.xy[0]) @ (1, 1j))
        return float(np.angle(self.velocity(time_s, TURNING_S) @ (1, 1j) + STANDING_M_S * np.exp(1j * overall)))

    def walked_m(self, time_s: float) -> float:
        steps = np.hypot(*np.diff(self.xy, axis=0, prepend=self.xy[:1]).T)
        return float(np.interp(time_s, self.time_s, steps.cumsum()))

    def crossings(self, start: ArrayLike, end: ArrayLike) -> list[tuple[float, bool]]:
        """When it crossed a line, and whether from left to right, on a floor whose y axis is to the left of x."""
        along = complex(*np.subtract(end, start))
        place = np.subtract(self.xy, start) @ (1, 1j) / along
        clear = np.flatnonzero(np.abs(place.imag) * abs(along) > PAST_THE_LINE_M)
        found = []
        for before, after in pairwise(clear):
            one, other = place[before], place[after]
            if one.imag * other.imag < 0 and 0 <= (one + (other - one) * one.imag / (one - other).imag).real <= 1:
                found.append((float(self.time_s[before] + self.time_s[after]) / 2, bool(one.imag > 0)))
        return found


def trajectories_of(rows: Floats, fps: float) -> list[Trajectory]:
    """`rows` are a person's number, a frame's number, x and y."""
    people = (rows[rows[:, 0] == person] for person in np.unique(rows[:, 0]))
    return [Trajectory(each[:, 1] / fps, each[:, 2:4]) for each in people if len(each) > 1]


def crowd_at(trajectories: Sequence[Trajectory], looks: Sequence[Look], time_s: float) -> Crowd:
    here = [index for index, each in enumerate(trajectories) if each.present(time_s)]
    paths = [trajectories[index] for index in here]
    heading = np.array([path.heading(time_s) for path in paths])
    speed = np.array([np.hypot(*path.velocity(time_s)) for path in paths])
    phase = np.array([2 * np.pi * path.walked_m(time_s) / STRIDE_M for path in paths]) + here
    heads = np.reshape([path.at(time_s) for path in paths], (-1, 2))
    feet = heads - HEAD_FORWARD_M * np.column_stack([np.cos(heading), np.sin(heading)])
    return Crowd([looks[index] for index in here], feet, heading, np.sin(phase) * np.minimum(speed, 1))


def walked_frames(
    trajectories: Sequence[Trajectory], renderer: Renderer, times_s: Sequence[float], rng: Generator
) -> Iterator[Rgb]:
    """With a sensor's noise."""
    looks = [random_look(rng) for _ in trajectories]
    for time_s in times_s:
        rgb = renderer.paint(crowd_at(trajectories, looks, time_s)).rgb
        yield np.minimum(rgb, 250) + rng.integers(0, 6, (*rgb.shape[:2], 1), np.uint8)
