"""A camera's recent readings, as the columns that a chart draws."""

import itertools
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

STEP_S = 2  # each point is the highest reading of this long, since an average would hide a crush
LONGEST_GAP_S = 10


class ZoneSeries(BaseModel):
    name: str
    people: list[float | None]  # None where nothing was measured
    peak_density: list[float | None]


class Readings(BaseModel):
    times: list[float]
    zones: list[ZoneSeries]


def as_series(readings: Sequence[dict[str, Any]]) -> Readings:
    times, steps = list[float](), list[list[dict[str, Any]]]()
    for step, within in itertools.groupby(readings, lambda reading: reading["time"] // STEP_S):
        if times and step * STEP_S - times[-1] > LONGEST_GAP_S:
            times.append(times[-1] + STEP_S)
            steps.append([])
        times.append(step * STEP_S)
        steps.append([reading["zones"] for reading in within])

    def highest(zone: str, key: str) -> list[float | None]:
        values = ([value for zones in step if (value := zones.get(zone, {}).get(key)) is not None] for step in steps)
        return [round(max(each), 1) if each else None for each in values]

    names = readings[-1]["zones"] if readings else ()
    zones = [ZoneSeries(name=n, people=highest(n, "people"), peak_density=highest(n, "peak_density")) for n in names]
    return Readings(times=times, zones=zones)
