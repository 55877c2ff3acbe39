"""A camera's recent readings, as the columns that a chart draws."""

import itertools
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

STEP_S = 2  # each point is the worst reading of this long, since an average would hide a crush
LONGEST_GAP_S = 10
MOTION_SERIES = ("speed", "flow", "counterflow", "stalled", "pressure")


class ZoneSeries(BaseModel):
    name: str
    people: list[float | None]  # None where nothing was measured
    peak_density: list[float | None]
    motion: dict[str, list[float | None]]  # those of MOTION_SERIES that were measured at all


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

    def worst(zone: str, key: str, digits: int = 1) -> list[float | None]:
        values = ([value for zones in step if (value := zones.get(zone, {}).get(key)) is not None] for step in steps)
        return [round(min(each) if key == "speed" else max(each), digits) if each else None for each in values]

    def motion(zone: str) -> dict[str, list[float | None]]:
        series = {key: worst(zone, key, 2) for key in MOTION_SERIES}
        return {key: values for key, values in series.items() if any(value is not None for value in values)}

    names = readings[-1]["zones"] if readings else ()
    zones = [
        ZoneSeries(name=n, people=worst(n, "people"), peak_density=worst(n, "peak_density"), motion=motion(n))
        for n in names
    ]
    return Readings(times=times, zones=zones)
