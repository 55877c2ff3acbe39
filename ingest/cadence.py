"""Which packet's picture to count. Pure decisions that are given the time."""

import math
from collections import deque
from dataclasses import dataclass
from enum import Enum, auto

DEADLINE_GRACE = 0.1  # of the interval: keyframes that are nominally on time jitter


@dataclass(frozen=True, slots=True)
class Pace:
    interval_s: float  # 0 takes every frame
    on_average: bool = True  # a rate to keep; otherwise a gap never to exceed
    paired: bool = False  # each sample comes with the picture a moment later


class Need(Enum):
    SAMPLE = auto()  # count this picture
    DECODE = auto()  # the next sample depends on it
    HOLD = auto()  # a keyframe should come before the next sample does


class Cadence:
    """Keeps a pace while moving samples onto keyframes, which decode without any other packet."""

    def __init__(self) -> None:
        self._slot = -math.inf  # the time that the last sample stood for
        self._keyframe_at = -math.inf
        self._keyframe_gaps: deque[float] = deque(maxlen=3)

    @property
    def keyframe_gap_s(self) -> float | None:
        """The longest recent gap: a scene cut adds a keyframe, but does not bring the next one closer."""
        return max(self._keyframe_gaps, default=None)

    def need(self, keyframe: bool, now: float, pace: Pace) -> Need:
        if keyframe:
            if math.isfinite(self._keyframe_at):
                self._keyframe_gaps.append(now - self._keyframe_at)
            self._keyframe_at = now
        due, leeway = self._slot + pace.interval_s, _leeway_s(pace)
        can_wait = now < due + leeway and self._next_keyframe < due + leeway

        if not keyframe:
            if can_wait:
                return Need.HOLD
            if now < self._due_between_keyframes(pace):
                return Need.DECODE if self._keyframe_gaps else Need.HOLD
            return Need.SAMPLE
        if now >= due or (not can_wait and (now >= due - leeway or not pace.on_average)):
            return Need.SAMPLE
        return Need.HOLD

    def idle_until(self, pace: Pace) -> float:
        """No sample is expected before this time."""
        return min(self._due_between_keyframes(pace), self._next_keyframe)

    def sampled(self, now: float, pace: Pace) -> None:
        due = self._slot + pace.interval_s
        self._slot = due if pace.on_average and abs(now - due) < pace.interval_s else now

    @property
    def _next_keyframe(self) -> float:
        return self._keyframe_at + self.keyframe_gap_s if self.keyframe_gap_s else math.inf

    def _due_between_keyframes(self, pace: Pace) -> float:
        """All of a group is decoded up to its last sample, so that one comes as early as the gap after it allows."""
        due = self._slot + pace.interval_s
        if pace.on_average or self._next_keyframe < due + _leeway_s(pace):
            return due
        return min(due, self._next_keyframe - pace.interval_s)


def _leeway_s(pace: Pace) -> float:
    return pace.interval_s * (0.5 if pace.on_average else DEADLINE_GRACE)
