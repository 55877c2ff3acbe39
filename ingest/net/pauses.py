"""Leaving a stream unread while none of its pictures is wanted. Waking for each costs as much as reading it."""

import math
import threading
import time

MIN_PAUSE_S, MAX_PAUSE_S = 0.08, 0.4
MAX_UNREAD_BYTES = 128 * 1024  # Linux's first receive buffer, which grows when it is emptied in bursts


class Pauses:
    """For one connection."""

    def __init__(self) -> None:
        self.possible = False  # its packets wait in a TCP socket, where none is lost
        self.until = -math.inf
        self._bytes, self._keyframe_at = 0, math.inf
        self._bytes_per_s = math.inf

    def count(self, size: int, keyframe: bool, arrived: float) -> None:
        """A keyframe is far larger than the rest, and no pause lasts beyond the time at which one is expected."""
        if keyframe:
            self._bytes, self._keyframe_at = 0, arrived
            return
        self._bytes += size
        if (elapsed_s := arrived - self._keyframe_at) > MIN_PAUSE_S:
            self._bytes_per_s = self._bytes / elapsed_s

    def wait(self, idle_until: float, stop: threading.Event) -> None:
        now = time.monotonic()
        pause_s = min(idle_until - now, MAX_PAUSE_S, MAX_UNREAD_BYTES / self._bytes_per_s)
        if self.possible and pause_s >= MIN_PAUSE_S:
            self.until = now + pause_s
            stop.wait(pause_s)
