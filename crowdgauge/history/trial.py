"""Help with choosing a limit: a place's usual peaks, and what the limit would have done in the last week."""

import math
from datetime import tzinfo
from functools import lru_cache

import numpy as np
from pydantic import BaseModel

from counting.decisions.alerts import MIN_WALKING, Level, LevelState, Limit, Measure, step
from counting.geometry.zones import ZoneMotion, ZoneReading
from crowdgauge.config.limits import Alerts, LimitConfig
from crowdgauge.history import times
from crowdgauge.history.blocks import DETAIL_S, MINUTE_S, read_series
from crowdgauge.history.charts import FIELDS, worst_of
from crowdgauge.history.database import Database
from crowdgauge.history.figures import Floats
from crowdgauge.history.queries import has_detail
from crowdgauge.history.series import Series

USUAL_OF_DAYS = 28
RAMP = np.linspace(-1, 1, 5)  # a quiet camera gives five readings in 10 s


class UsualPeaks(BaseModel):
    measure: str
    daily: float  # the median of the days' peaks
    highest: float
    days: int


class Firings(BaseModel):
    level: str
    times: int
    minutes: float


class Trial(BaseModel):
    measured_share: float  # of the week
    peaks: list[UsualPeaks]
    firings: list[Firings]  # none for a level whose measures have no figures


def try_limits(database: Database, place: int, alerts: Alerts, now: float, timezone: tzinfo | None) -> Trial:
    start = now - times.WEEK_S
    step_s = DETAIL_S if has_detail(database, start) else MINUTE_S
    week = read_series(database, place, times.step_edges(start, now, step_s, timezone))
    day_edges = times.step_edges(now - (USUAL_OF_DAYS - 1) * times.DAY_S, now, times.DAY_S, timezone)
    days, peaks = read_series(database, place, day_edges), []
    for measure in dict.fromkeys([*FIELDS, *(each for limit in alerts.by_level().values() for each in limit.values)]):
        if len(known := (daily := worst_of(days, measure))[daily >= 0]):
            peaks.append(UsualPeaks(measure=measure, daily=np.median(known), highest=known.max(), days=len(known)))
    firings = (_firings(week, level, limit, timezone) for level, limit in alerts.by_level().items())
    return Trial(measured_share=week.measured_share.mean(), peaks=peaks, firings=list(filter(None, firings)))


def _firings(week: Series, level: Level, config: LimitConfig, timezone: tzinfo | None) -> Firings | None:
    """Only the steps in which the alert step has anything to decide are played through it."""
    values = {measure: _likely_readings(week, measure) for measure in config.values}
    if all(np.isnan(each).all() for each in values.values()):
        return None
    reached, settled = np.zeros((2, len(week.times)), bool)
    for measure, each in values.items():
        limits = [amounts.values[measure] for amounts in (config, *config.schedule) if measure in amounts.values]
        reached |= each.max(axis=1) >= min(limits)
        settled |= each.min(axis=1) >= max(limits)

    @lru_cache(len(values))
    def limit_at(minute: int, measure: Measure) -> dict[Level, Limit]:
        return {level: config.at(times.local(60 * minute, timezone), measure)}

    states, standing = dict[Measure, LevelState](), Level.ok
    count, seconds, apart_s = 0, 0.0, float(week.edges[1] - week.edges[0]) / len(RAMP)
    for index, start in enumerate(week.times.tolist()):
        if standing and settled[index] and settled[index - 1]:
            seconds += apart_s * len(RAMP)
            continue
        for number in range(len(RAMP)) if states or reached[index] else ():
            readings = {measure: _reading(measure, float(each[index, number])) for measure, each in values.items()}
            for measure, reading in readings.items():
                before = LevelState(standing, states[measure].timers if measure in states else {})
                limit = limit_at(start // 60 if config.schedule else 0, measure)
                states[measure] = step(before, reading, limit, start + (number + 0.5) * apart_s)
            was, standing = standing, max(state.level for state in states.values())
            count += standing > was
            seconds += apart_s if standing and any(readings.values()) else 0
        if states and not (standing or any(state.timers[level].above_s or reached[index] for state in states.values())):
            states = {}
    return Firings(level=level.name, times=count, minutes=round(seconds / 60, 1))


def _likely_readings(week: Series, measure: Measure) -> Floats:
    """As (step, reading). They have each step's mean and maximum, and rise or fall as the steps around them do."""
    highest, mean = worst_of(week, measure), week.mean(FIELDS.get(measure, measure))
    mean = np.where(np.isnan(mean), highest, mean)
    direction = np.where(np.gradient(np.nan_to_num(mean)) < 0, -1, 1)
    readings = mean[:, None] + np.outer((highest - mean) * direction, RAMP)
    return readings * (week.mean("people") >= MIN_WALKING)[:, None] if measure == "counterflow" else readings


def _reading(measure: Measure, value: float) -> ZoneReading | None:
    if math.isnan(value):
        return None
    if measure in FIELDS:
        return ZoneReading(value, peak_per_m2=value)
    return ZoneReading(None, motion=ZoneMotion(walking=MIN_WALKING, **{measure: value}))
