"""The time, as decisions are given it. A live site has the system's, and a recording has its own."""

import time
from typing import Protocol


class Clock(Protocol):
    def monotonic(self) -> float:
        """For hold times and every other duration."""

    def time(self) -> float:
        """Unix seconds, for time stamps and schedules."""


SYSTEM_CLOCK: Clock = time


class ManualClock:
    """Stands still until `seconds` is set."""

    def __init__(self, start: float = 0) -> None:
        self.start, self.seconds = start, 0.0

    def monotonic(self) -> float:
        return self.seconds

    def time(self) -> float:
        return self.start + self.seconds
