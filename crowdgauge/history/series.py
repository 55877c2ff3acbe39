"""A place's figures over time, in the units that people read. What was not measured is NaN."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crowdgauge.history.figures import (
    CROSSING_UNIT,
    FASTEST_M_PER_S,
    INDEX,
    MAXIMUM_UNITS,
    MEAN_UNITS,
    TICKS_PER_S,
    Figures,
    Floats,
)

Edges = NDArray[np.int64]  # Unix seconds; there is one more than there are steps


@dataclass(frozen=True, slots=True, eq=False)
class Series:
    edges: Edges
    figures: Figures

    @property
    def times(self) -> Edges:
        return self.edges[:-1]

    @property
    def measured_s(self) -> Floats:
        return np.minimum(self.seconds("people") + self.seconds("line_seen"), np.diff(self.edges))

    @property
    def measured_share(self) -> Floats:
        return self.measured_s / np.diff(self.edges)

    @property
    def lowest_speed(self) -> Floats:
        return FASTEST_M_PER_S - self.maximum("slowness")

    def seconds(self, name: str) -> Floats:
        """For how long a value was measured, or a condition held."""
        return np.asarray(self.figures[INDEX[f"ticks {name}"]] / TICKS_PER_S)

    def maximum(self, name: str) -> Floats:
        stored = self.figures[INDEX[f"max {name}"]]
        return np.where(stored > 0, (stored - 1) * MAXIMUM_UNITS[name], np.nan)

    def highest_known(self, name: str) -> Floats:
        """Of people or peak density. Where an area was partly blind, this is its lower bound."""
        at_least = self.maximum(f"{name}_at_least")
        return np.fmax(self.maximum(name), np.where(at_least > 0, at_least, np.nan))

    def mean(self, name: str) -> Floats:
        """Over the time that was measured."""
        seconds = self.seconds(name)
        mean = self.figures[INDEX[f"sum {name}"]] * MEAN_UNITS[name] / np.where(seconds > 0, seconds, np.nan)
        return np.asarray(np.fmin(mean, self.maximum(name)) if name in MAXIMUM_UNITS else mean)

    def crossings(self, direction: str) -> Floats:
        crossed = self.figures[INDEX[f"sum {direction}"]] * CROSSING_UNIT
        return np.where((crossed > 0) | (self.seconds("line_seen") > 0), crossed, np.nan)


def as_list(values: Floats, digits: int = 2) -> list[float | None]:
    """For JSON, which has no NaN."""
    return np.where(np.isnan(values), np.array(None), values.round(digits)).tolist()  # type: ignore[no-any-return]
