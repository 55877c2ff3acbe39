"""When packets arrived, and when recorded ones are due. Time stamps give only the step between two packets."""

import math
from typing import SupportsFloat

from av.video import VideoStream

from ingest.connection import Packet

MAX_STEP_S, MAX_REORDER_S = 10.0, 1.0
MIN_FRAME_S = 1 / 1001  # muxers add one tick to a time stamp that repeats
USUAL_FPS, MAX_FPS = 25, 240
MAX_GAP_IN_STREAM_S = 3600  # a transport stream's clock wraps, so a restart can look like a leap of many hours
MAX_DRIFT = 0.002  # between the camera's clock and ours; crystals differ by a twentieth of this


class Steps:
    """Media time from one packet to the next. A leap, reset or wrap counts as one more usual step."""

    def __init__(self, time_base: SupportsFloat) -> None:
        self._seconds_per_tick = float(time_base or 0)
        self._last: float | None = None
        self._usual = 0.04

    def to(self, packet: Packet) -> float:
        stamp_s = None if packet.dts is None else packet.dts * self._seconds_per_tick
        step = stamp_s - self._last if stamp_s is not None and self._last is not None else 0
        self._last = stamp_s
        if 0 < step <= MAX_STEP_S:
            self._usual = step
        return self._usual


class Timeline:
    """A recording's time from its first picture. It always rises, whatever the time stamps do or lack."""

    def __init__(self, frame_s: float, max_gap_s: float = math.inf) -> None:
        self.frame_s, self._max_gap_s = frame_s, max_gap_s
        self._time_s = -frame_s
        self._offset_s: float | None = None

    @classmethod
    def of(cls, stream: VideoStream) -> Timeline:
        can_restart = stream.container.format.name in ("mpegts", "mpeg")
        return cls(1 / frame_rate(stream), MAX_GAP_IN_STREAM_S if can_restart else math.inf)

    def at(self, stamp_s: float | None) -> float:
        """Of the next picture. A gap is kept, as a recorder that starts on motion leaves real ones."""
        next_s = self._time_s + self.frame_s
        if stamp_s is not None:
            step_s = -math.inf if self._offset_s is None else stamp_s + self._offset_s - self._time_s
            if not -MAX_REORDER_S <= step_s <= self._max_gap_s:
                self._offset_s = next_s - stamp_s
            elif step_s > MIN_FRAME_S:
                next_s = self._time_s + step_s
        self._time_s = next_s
        return next_s


class KeyframeRhythm:
    """Pictures' own numbers wrap, so at some group lengths they run on smoothly over a lost keyframe."""

    def __init__(self, time_base: SupportsFloat) -> None:
        self._steps, self._last_step_s = Steps(time_base), math.inf
        self._group_length: int | None = None
        self._since_keyframe: int | None = None

    def lost_keyframe_before(self, packet: Packet) -> bool:
        """A keyframe was due, and there is a gap in the time stamps in its place."""
        step_s = self._steps.to(packet)
        gap = step_s > 1.5 * self._last_step_s
        self._last_step_s = step_s
        if packet.is_keyframe:
            self._group_length, self._since_keyframe = self._since_keyframe, 1
        elif self._since_keyframe:
            lost = gap and self._since_keyframe == self._group_length
            self._since_keyframe = 2 if lost else self._since_keyframe + 1
            return lost
        return False


class Lateness:
    """How far a live stream has fallen behind our clock since its best moment, as on a link that is too slow."""

    def __init__(self, time_base: SupportsFloat) -> None:
        self._seconds_per_tick = float(time_base or 0)
        self._last: tuple[float, float] | None = None
        self._late_s = 0.0

    def at(self, packet: Packet, arrived: float) -> float:
        if packet.dts is None:
            return self._late_s
        stamp_s = packet.dts * self._seconds_per_tick
        if self._last:
            step_s, waited_s = stamp_s - self._last[0], arrived - self._last[1]
            # A leap says nothing, and nor do stamps in the wrong unit, which claim hundreds of pictures a second.
            if abs(step_s) >= 1 / MAX_FPS and -MAX_REORDER_S <= step_s <= MAX_STEP_S:
                self._late_s = max(self._late_s + waited_s * (1 - MAX_DRIFT) - step_s, 0)
        self._last = stamp_s, arrived
        return self._late_s


def stamp_s(packet: Packet) -> float | None:
    return None if packet.dts is None else float(packet.dts * packet.time_base)


def frame_rate(stream: VideoStream) -> float:
    """A file with no usable time stamps claims a rate such as 90000."""
    stated = (stream.average_rate, stream.guessed_rate, stream.cctx.framerate)
    return float(next((rate for rate in stated if rate and rate <= MAX_FPS), USUAL_FPS))


def backlog_after(backlog_s: float, busy_s: float, waited_s: float, step_s: float) -> float:
    """How long the next packet has lain unread, given how long we worked on the last one and then waited.

    A slow reader falls behind without any sign. This is a queue's arithmetic, so a camera's clock cannot skew it.
    """
    return max(0.0, backlog_s + busy_s - max(step_s, waited_s))
