"""A camera's lines at one instant."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class LineStatus:
    """The totals run from when this worker began to watch the line."""

    forward: float = 0
    backward: float = 0
    forward_per_minute: float | None = None  # None while it is not measured
    backward_per_minute: float | None = None
    measured: bool = False
    gaps: int = 0  # spells in which people may have crossed uncounted
    gap_seconds: float = 0
