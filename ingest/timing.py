"""When packets arrived, and when recorded ones are due. Time stamps give only the step between two packets."""

import math
from fractions import Fraction

from ingest.connection import Packet

LONGEST_STEP_S, LONGEST_REORDER_S = 10.0, 1.0
MAX_DRIFT = 0.002  # between the camera's clock and ours; crystals differ by a twentieth of this


class Steps:
    """Media time from one packet to the next. A leap, reset or wrap counts as one more usual step."""

    def __init__(self, time_base: Fraction | None) -> None:
        self._seconds_per_tick = float(time_base or 0)
        self._last: float | None = None
        self._usual = 0.04

    def to(self, packet: Packet) -> float:
        stamp_s = None if packet.dts is None else packet.dts * self._seconds_per_tick
        step = stamp_s - self._last if stamp_s is not None and self._last is not None else 0
        self._last = stamp_s
        if 0 < step <= LONGEST_STEP_S:
            self._usual = step
        return self._usual


class KeyframeRhythm:
    """Pictures' own numbers wrap, so at some group lengths they run on smoothly over a lost keyframe."""

    def __init__(self, time_base: Fraction | None) -> None:
        self._steps, self._last_step_s = Steps(time_base), math.inf
        self._group_length: int | None = None
        self._since_keyframe: int | None = None

    def lost_keyframe_before(self, packet: Packet) -> bool:
        """A keyframe was due, and there is a gap in the time stamps in its place."""
        step_s = self._steps.to(packet)
        gap, self._last_step_s = step_s > 1.5 * self._last_step_s, step_s
        if packet.is_keyframe:
            self._group_length, self._since_keyframe = self._since_keyframe, 1
        elif self._since_keyframe:
            lost = gap and self._since_keyframe == self._group_length
            self._since_keyframe = 2 if lost else self._since_keyframe + 1
            return lost
        return False


class Lateness:
    """How far a live stream has fallen behind our clock since its best moment, as on a link that is too slow."""

    def __init__(self, time_base: Fraction | None) -> None:
        self._seconds_per_tick = float(time_base or 0)
        self._last: tuple[float, float] | None = None
        self._late_s = 0.0

    def at(self, packet: Packet, arrived: float) -> float:
        if packet.dts is None:
            return self._late_s
        stamp_s = packet.dts * self._seconds_per_tick
        if self._last:
            step_s, waited_s = stamp_s - self._last[0], arrived - self._last[1]
            if step_s and -LONGEST_REORDER_S <= step_s <= LONGEST_STEP_S:  # a leap says nothing either way
                self._late_s = max(self._late_s + waited_s * (1 - MAX_DRIFT) - step_s, 0)
        self._last = stamp_s, arrived
        return self._late_s


def backlog_after(backlog_s: float, busy_s: float, waited_s: float, step_s: float) -> float:
    """How long the next packet has lain unread, given how long we worked on the last one and then waited.

    A slow reader falls behind without any sign. This is a queue's arithmetic, so a camera's clock cannot skew it.
    """
    return max(0.0, backlog_s + busy_s - max(step_s, waited_s))
