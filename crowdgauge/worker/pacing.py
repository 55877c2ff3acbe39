"""How often a camera is counted."""

import math
from typing import Literal

from ingest.cadence import Pace

QUIET, ATTENTIVE = Pace(2.0, on_average=False), Pace(0.5)
DOUBT_LASTS_S = 10
ALERT_PRIORITY = 4  # under overload, a camera in or near an alert keeps this many times the others' rate
SLOWEST_UNDER_OVERLOAD_S = 4.0
STALE_MARGIN_S = 6


class Pacing:
    def __init__(self) -> None:
        self.pace, self.throttled = QUIET, False
        self._deciding, self._doubtful_until, self._overload_s = False, -math.inf, 0.0

    @property
    def stale_after_s(self) -> float:
        return 2 * max(self.pace.interval_s, QUIET.interval_s) + STALE_MARGIN_S

    def note_reading(self, deciding: bool, newly_spoilt: bool, now: float) -> None:
        """A picture that is spoilt only at times must not be sampled at just those times."""
        self._deciding = deciding
        if newly_spoilt:
            self._doubtful_until = now + DOUBT_LASTS_S

    def limit_to(self, overload_s: float) -> None:
        """`overload_s` is the shortest interval that the machine can keep for every camera."""
        self._overload_s = overload_s

    def update(self, fps: Literal["auto", "all"] | float, in_alert: bool, now: float) -> Pace:
        if fps == "auto":
            asked = ATTENTIVE if self._deciding or now < self._doubtful_until else QUIET
        else:
            asked = Pace(0 if fps == "all" else 1 / fps)
        priority = ALERT_PRIORITY if in_alert or self._deciding else 1
        affordable_s = min(self._overload_s / priority, SLOWEST_UNDER_OVERLOAD_S)
        self.throttled = affordable_s > asked.interval_s
        self.pace = Pace(affordable_s) if self.throttled else asked
        return self.pace


def next_overload_s(interval_s: float, shedding: bool) -> float:
    """A floor under every camera's interval, so the fastest slow down first. It rises quickly and falls slowly."""
    if shedding:
        return min(max(interval_s * 1.3, 0.05), SLOWEST_UNDER_OVERLOAD_S * ALERT_PRIORITY)
    return interval_s * 0.95 if interval_s > 0.03 else 0
