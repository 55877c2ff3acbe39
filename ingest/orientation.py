"""Noticing a camera that is mounted sideways or upside down, in which the counter misses many people."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ingest.edges import Floats, Grey, resample
from ingest.reference import TILES

TURNS = (90, 180, 270)  # clockwise, as `rotate` is
SQUARE_ROWS = 3
SEAM_LOSS = 1.12  # the squares cut through some heads
# False positives differ by a few people from turn to turn. So a turn must double a small count, or add many to a large.
FEW_FACTOR, FEW_PEOPLE = 2, 2.5
MANY_FACTOR, MANY_PEOPLE = 1.25, 8
CROWD_PEOPLE = 100  # a larger count must double too, since a dense crowd can read 1.85 times as high upside down
LEAD_FACTOR, LEAD_PEOPLE = 1.25, 1  # a smaller lead, which can show a camera upright or bear out a suspicion
ENOUGH_PEOPLE = 5
PROOFS = 3
BENEFIT_OF_DOUBT = 1.5  # for a camera that has been found upright
MIN_MOVED_SHARE = 0.25
MAX_FALSE_POSITIVES = 10  # in a turned picture; fewer people prove something only if they move
TRIAL_EVERY_S = {"suspect": 1.5, "undecided": 6, "wrong": 30, "upright": 600}
CHANGED_LEVEL, CHANGED_SHARE = 20, 0.002


def count_turned(rgb: NDArray[np.uint8], count: Callable[[NDArray[np.uint8]], Floats], stride: int) -> list[Floats]:
    """For each of TURNS, the density map that the turned picture gives, turned back."""
    side = max(min(rgb.shape[:2]) // SQUARE_ROWS // stride, 1)
    return [_turned(count(_turned(rgb, turn, side * stride)), -turn, side) for turn in TURNS]


def _turned[Picture: NDArray[Any]](picture: Picture, degrees: int, side: int) -> Picture:
    """A quarter turn is made square by square, which keeps the shape that a GPU's engine was built for."""
    if degrees % 180 == 0:
        return picture[::-1, ::-1].copy()  # type: ignore[return-value]
    turned = picture.copy()
    for top in range(0, picture.shape[0] - side + 1, side):
        for left in range(0, picture.shape[1] - side + 1, side):
            square = np.s_[top : top + side, left : left + side]
            turned[square] = np.rot90(picture[square], -degrees // 90)
    return turned


def better_turn(upright: float, turned: Sequence[float]) -> int | None:
    people = _by_turn(turned)
    best = max(people, key=people.__getitem__)
    needed = FEW_FACTOR * upright + FEW_PEOPLE
    if upright <= CROWD_PEOPLE:
        needed = min(needed, MANY_FACTOR * upright + 0.5 * math.sqrt(upright) + MANY_PEOPLE)
    return best if people[best] > needed else None


def _by_turn(turned: Sequence[float]) -> dict[int, float]:
    return {turn: people * (1 if turn == 180 else SEAM_LOSS) for turn, people in zip(TURNS, turned, strict=True)}


def advice(rotate: int, turn: int) -> str:
    """`rotate` is the camera's setting now."""
    wanted = (rotate + turn) % 360
    setting = f'set "rotate: {wanted}"' if wanted else 'remove "rotate"'
    return f"the picture is {'upside down' if turn == 180 else 'sideways'}, so people are missed; {setting}"


class OrientationCheck:
    """An empty place shows nothing either way, so a verdict stands until people prove otherwise."""

    def __init__(self, needed_turn: int = 0, confirmed: bool = False) -> None:
        self.needed_turn, self.confirmed = needed_turn, confirmed  # by an operator, who overrules the trials
        self._proofs = PROOFS if needed_turn else 0
        self._upright = False
        self._tried_at = -math.inf
        self._tried: Grey | None = None
        self._last_maps: list[Floats] = []

    def wants_trial(self, grey: Grey, now: float) -> bool:
        """A trial costs three more counts. True is a promise that one follows."""
        if self.needed_turn:
            state = "wrong" if self._proofs >= PROOFS else "suspect"
        else:
            state = "upright" if self._upright else "undecided"
        if self.confirmed or now - self._tried_at < TRIAL_EVERY_S[state]:
            return False
        if state == "undecided" and self._tried is not None and not _differs(grey, self._tried):
            return False
        self._tried, self._tried_at = grey, now
        return True

    def weigh(self, upright: float, maps: Sequence[Floats]) -> None:
        """`maps` are from `count_turned`."""
        before, self._last_maps = self._last_maps, [resample(each, TILES) for each in maps]
        turned = [float(each.sum()) for each in maps]
        moved = sum(float(np.maximum(now - then, 0).sum()) for now, then in zip(self._last_maps, before, strict=False))
        stationary = before and max(turned) < MAX_FALSE_POSITIVES and moved < MIN_MOVED_SHARE * sum(turned)
        turn = better_turn(upright * (BENEFIT_OF_DOUBT if self._upright else 1), turned)
        if not turn and upright <= CROWD_PEOPLE and _leads(_by_turn(turned).get(self.needed_turn, 0), upright):
            turn = self.needed_turn
        if turn and not stationary:
            self.needed_turn, self._proofs, self._upright = turn, self._proofs + 1, False
        elif _leads(upright, max(turned)) or self._reads_alike(upright, max(turned)):
            self.needed_turn, self._proofs, self._upright = 0, 0, True
        elif self._proofs < PROOFS:
            self.needed_turn, self._proofs = 0, 0

    def _reads_alike(self, upright: float, best_turned: float) -> bool:
        """No turn would help: the camera looks straight down, or the counter knows these people at any angle."""
        if upright > CROWD_PEOPLE and self._proofs < PROOFS:
            return True
        helps = best_turned > upright if self.needed_turn else _leads(best_turned, upright)
        return upright > ENOUGH_PEOPLE and not helps


def _leads(people: float, other: float) -> bool:
    return people > LEAD_FACTOR * other + LEAD_PEOPLE


def _differs(grey: Grey, before: Grey) -> bool:
    return bool(np.count_nonzero(cv2.absdiff(grey, before) > CHANGED_LEVEL) > CHANGED_SHARE * grey.size)
