"""When packets arrived, and when recorded ones are due. Time stamps give only the step between two packets."""

from fractions import Fraction

from ingest.connection import Packet

LONGEST_STEP_S = 10.0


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


def backlog_after(backlog_s: float, busy_s: float, waited_s: float, step_s: float) -> float:
    """How long the next packet has lain unread, given how long we worked on the last one and then waited.

    A slow reader falls behind without any sign. This is a queue's arithmetic, so a camera's clock cannot skew it.
    """
    return max(0.0, backlog_s + busy_s - max(step_s, waited_s))
