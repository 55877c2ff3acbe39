"""Noticing a stream that repeats its pictures, as cameras do in poor light and recorders do to keep up a rate.

Between two of its frames, a crowd would seem either to stand or to run.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from ingest.luma import Luma

SAMPLED_PIXELS, CHANGED_LEVELS, MIN_CHANGED = 8000, 12, 8
REPEAT_SHARE = 0.2  # of the change in a new picture
MIN_COPIES = 1.15
SURVEY_EVERY_S, MEMORY = 60, 0.7


def change_between(one: Luma, other: Luma) -> int:
    step = max(round(math.sqrt(one.size / SAMPLED_PIXELS)), 1)
    return int(np.count_nonzero(cv2.absdiff(one[::step, ::step], other[::step, ::step]) > CHANGED_LEVELS))


class Repeats:
    """A survey looks at several frames in a row. It is dear, so a stream that does not repeat has few of them."""

    def __init__(self) -> None:
        self._frames = self._new_pictures = 0.0
        self._last_change, self._surveyed_at = 0, -math.inf

    @property
    def copies(self) -> float:
        """Of each picture, on average."""
        copies = self._frames / self._new_pictures if self._new_pictures else 1
        return copies if copies >= MIN_COPIES else 1

    def wants_survey(self, change: int, now: float) -> bool:
        stopped = self._last_change >= MIN_CHANGED and change < REPEAT_SHARE * self._last_change
        self._last_change = change
        first_motion = change >= MIN_CHANGED and not self._frames
        return stopped or first_motion or self.copies > 1 or now - self._surveyed_at >= SURVEY_EVERY_S

    def survey(self, changes: Sequence[int], now: float) -> int | None:
        """Of the frames that made these changes, the first that is a new picture; None if the stream repeats none."""
        self._surveyed_at, self._last_change = now, max(changes)
        if max(changes) < MIN_CHANGED:
            return None
        new = [change >= REPEAT_SHARE * max(changes) for change in changes]
        self._frames, self._new_pictures = MEMORY * self._frames + len(new), MEMORY * self._new_pictures + sum(new)
        return new.index(True) if self.copies > 1 else None
