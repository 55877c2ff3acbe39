"""One place's past, as the columns that a page draws. A step shows its maximum, since an average hides a crush."""

from datetime import tzinfo
from typing import Literal

import numpy as np
from pydantic import BaseModel

from crowdgauge.history import times
from crowdgauge.history.blocks import MINUTE_S, read_series
from crowdgauge.history.database import Database
from crowdgauge.history.figures import Floats
from crowdgauge.history.limit_log import limits_by_step
from crowdgauge.history.places import Place
from crowdgauge.history.queries import has_detail
from crowdgauge.history.series import Series, as_list

STEPS_S = (10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 30 * 86_400)
MAX_POINTS = 1500
FIELDS = {"people": "people", "density": "peak_density"}  # by the measure of a limit

Charted = Literal["people", "density", "speed", "flow", "counterflow", "pressure", "stalled", "forward", "backward"]
Column = list[float | None]


class MeasureChart(BaseModel):
    measure: str
    highest: Column  # null where nothing was measured; for a line, the people who crossed
    mean: Column
    at_least: Column  # only where an area was partly blind and its lower bound is the higher
    last_week: Column
    warning: Column
    critical: Column


class Chart(BaseModel):
    times: list[int]
    end: int
    step: int
    measured_share: Column
    measures: list[MeasureChart]


class WeekTable(BaseModel):
    """Seven rows from Monday, of 24 hours on the site's clock. Each cell is made of that hour's peaks."""

    measure: str
    usual: list[Column]
    highest: list[Column]


def chart(database: Database, place: Place, start: float, end: float, timezone: tzinfo | None) -> Chart:
    detailed = has_detail(database, start - times.WEEK_S - times.HOUR_S)
    steps_s = [step_s for step_s in STEPS_S if step_s % MINUTE_S == 0 or detailed]
    step_s = next((each for each in steps_s if (end - start) / each <= MAX_POINTS), STEPS_S[-1])
    edges = times.step_edges(start, end, step_s, timezone)
    series, earlier = read_series(database, place.id, edges), None
    if end - start < 32 * times.DAY_S:  # over a longer time, last week's line would only repeat this one
        earlier_edges = [round(times.days_earlier(edge, 7, timezone)) for edge in edges.tolist()]
        earlier = read_series(database, place.id, np.maximum.accumulate(earlier_edges))
    limits, measures = limits_by_step(database, place.id, edges), list[MeasureChart]()
    for measure in _measures_of(place):
        field = FIELDS.get(measure, measure)
        known, before = worst_of(series, measure), worst_of(earlier, measure) if earlier else np.zeros(0)
        if np.isnan(known).all() and np.isnan(before).all() and measures:
            continue
        highest = series.maximum(field) if measure in FIELDS else known
        measures.append(
            MeasureChart(
                measure=measure,
                highest=as_list(highest, 4),
                mean=[] if place.line else as_list(series.mean(field), 4),
                at_least=as_list(np.where(known == highest, np.nan, known)),
                last_week=as_list(before, 4),
                warning=[each.get("warning", {}).get(measure) for each in limits],
                critical=[each.get("critical", {}).get(measure) for each in limits],
            )
        )
    share = as_list(series.measured_share, 3)
    return Chart(times=series.times.tolist(), end=edges[-1], step=step_s, measured_share=share, measures=measures)


def week_table(
    database: Database, place: Place, measure: str, start: float, end: float, timezone: tzinfo | None
) -> WeekTable:
    series = read_series(database, place.id, times.step_edges(start, end, times.HOUR_S, timezone))
    peaks = worst_of(series, measure)
    cells: dict[tuple[int, int], list[float]] = {}
    for time, peak in zip(series.times[peaks >= 0].tolist(), peaks[peaks >= 0].tolist(), strict=True):
        local = times.local(time, timezone)
        cells.setdefault((local.weekday(), local.hour), []).append(peak)
    usual, highest = np.full((2, 7, 24), np.nan)
    for cell, each in cells.items():
        usual[cell], highest[cell] = np.median(each), max(each)
    return WeekTable(
        measure=measure, usual=[as_list(day, 4) for day in usual], highest=[as_list(day, 4) for day in highest]
    )


def _measures_of(place: Place) -> tuple[str, ...]:
    return ("forward", "backward") if place.line else (*FIELDS, "speed", "flow", "counterflow", "pressure", "stalled")


def worst_of(series: Series, measure: str) -> Floats:
    """The worst of each step, which for speed is the lowest."""
    if measure in ("forward", "backward"):
        return series.crossings(measure)
    if measure in FIELDS:
        return series.highest_known(FIELDS[measure])
    return series.lowest_speed if measure == "speed" else series.maximum(measure)
