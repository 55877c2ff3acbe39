"""A one-way corridor whose exit can be choked. Each person keeps a distance from the one ahead, so it then jams."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from crowdgauge.simulator.hall import Box
from crowdgauge.simulator.people import Crowd, Look, random_look
from crowdgauge.simulator.walking import LONGEST_STEP_S, STRIDE_M

LEFT_M, RIGHT_M, EXIT_M, ENTRY_M = 9.1, 10.9, 11.0, 19.0  # people walk toward lower y
LANES_M = (9.4, 10.0, 10.6)
BODY_M, HEADWAY_S = 0.36, 0.7
ARRIVAL_GAP_M = (1.2, 1.9)
CHOKED_M_S, CHOKE_M = 0.15, 0.8
SWAY_M = 0.02


@dataclass(slots=True)
class _Walker:
    look: Look
    x: float
    y: float
    pace_m_s: float
    phase: float
    speed_m_s: float = 0


class Corridor:
    def __init__(self, rng: Generator) -> None:
        self.choked = False
        self._rng, self._lanes = rng, [list[_Walker]() for _ in LANES_M]
        self.advance(10)  # until it is in full flow

    @staticmethod
    def barriers() -> list[Box]:
        """In short pieces, since things are painted in the order of their distance."""
        steel, places = np.array([150.0, 155, 165]), np.arange(EXIT_M + 0.5, ENTRY_M).tolist()
        return [Box((x, y), (0.08, 1.0, 1.05), steel) for x in (LEFT_M - 0.15, RIGHT_M + 0.15) for y in places]

    def advance(self, seconds: float) -> Crowd:
        steps = int(seconds / LONGEST_STEP_S) + 1
        for _ in range(steps):
            for middle, lane in zip(LANES_M, self._lanes, strict=True):
                self._step(lane, middle, seconds / steps)
        people = [each for lane in self._lanes for each in lane]
        places = np.reshape([(each.x + SWAY_M * np.sin(each.phase), each.y) for each in people], (-1, 2))
        stride = np.array([np.sin(each.phase) * min(each.speed_m_s, 1) for each in people])
        return Crowd([each.look for each in people], places, np.full(len(people), -np.pi / 2), stride)

    def _step(self, lane: list[_Walker], middle: float, seconds: float) -> None:
        rng, ahead = self._rng, -np.inf
        for each in lane:
            limit = CHOKED_M_S if self.choked and each.y < EXIT_M + CHOKE_M else each.pace_m_s
            each.speed_m_s, ahead = min(max((each.y - ahead - BODY_M) / HEADWAY_S, 0), limit), each.y
            each.y -= each.speed_m_s * seconds
            each.phase += 2 * np.pi * each.speed_m_s * seconds / STRIDE_M
        lane[:] = [each for each in lane if each.y > EXIT_M]
        if not lane or ENTRY_M - lane[-1].y > rng.uniform(*ARRIVAL_GAP_M):
            across, pace = middle + rng.uniform(-0.1, 0.1), rng.uniform(1.15, 1.5)
            lane.append(_Walker(random_look(rng), across, ENTRY_M, pace, rng.uniform(0, 2 * np.pi)))
