"""How fast a value is rising: a line through its recent past, with old readings fading out."""

import math
from dataclasses import dataclass

MEMORY_S = 20.0
SHORTEST_SPAN_S = 10.0
SIGNIFICANT = 0.6  # the correlation with time below which a rise is taken for noise
LONGEST_FORECAST_S = 600.0


@dataclass(frozen=True, slots=True)
class Trend:
    """Weighted moments of time and value. Each reading weighs as much as the time that it stands for."""

    last: float
    mean_time: float
    mean_value: float
    span_s: float = 0
    time_variance: float = 0
    value_variance: float = 0
    covariance: float = 0

    @property
    def per_second(self) -> float | None:
        return self.covariance / self.time_variance if self.span_s >= SHORTEST_SPAN_S and self.time_variance else None

    def seconds_to(self, limit: float) -> float | None:
        """None unless the value is clearly rising, and would reach the limit within ten minutes."""
        slope = self.per_second
        if not slope or slope < 0 or self.covariance**2 < SIGNIFICANT**2 * self.time_variance * self.value_variance:
            return None
        seconds = (limit - self.mean_value) / slope - (self.last - self.mean_time)
        return max(seconds, 0) if seconds <= LONGEST_FORECAST_S else None


def follow(trend: Trend | None, value: float | None, now: float) -> Trend | None:
    if value is None:
        return None
    if trend is None:
        return Trend(now, now, value)
    elapsed = now - trend.last
    span_s = trend.span_s + elapsed
    weight = math.expm1(-elapsed / MEMORY_S) / math.expm1(-(span_s + elapsed) / MEMORY_S) if elapsed > 0 else 0
    later, higher = now - trend.mean_time, value - trend.mean_value
    return Trend(
        now,
        trend.mean_time + weight * later,
        trend.mean_value + weight * higher,
        span_s,
        (1 - weight) * (trend.time_variance + weight * later**2),
        (1 - weight) * (trend.value_variance + weight * higher**2),
        (1 - weight) * (trend.covariance + weight * later * higher),
    )
