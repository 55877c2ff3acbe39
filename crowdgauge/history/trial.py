"""Help with choosing a limit: a place's usual peaks, and what the limit would have done in the last week."""

from datetime import tzinfo
from functools import lru_cache

import numpy as np
from pydantic import BaseModel

from counting.decisions.alerts import MIN_WALKING, Level, LevelState, Limit, Measure, step
from counting.geometry.zones import ZoneMotion, ZoneReading
from crowdgauge.config.limits import Alerts, LimitConfig
from crowdgauge.history import times
from crowdgauge.history.blocks import DETAIL_S, MINUTE_S, SeriesReader
from crowdgauge.history.charts import FIELDS, worst_of
from crowdgauge.history.database import Database
from crowdgauge.history.figures import Floats
from crowdgauge.history.queries import has_detail
from crowdgauge.history.series import Series

USUAL_OF_DAYS = 28
BRIEF_HOLD_S = 2  # a hold this short is met by about one reading, so a step's maximum decides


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
    week = SeriesReader(database, times.step_edges(start, now, step_s, timezone)).read(place)
    day_edges = times.step_edges(now - (USUAL_OF_DAYS - 1) * times.DAY_S, now, times.DAY_S, timezone)
    days, peaks = SeriesReader(database, day_edges).read(place), []
    for measure in dict.fromkeys([*FIELDS, *(each for limit in alerts.by_level().values() for each in limit.values)]):
        if len(known := (daily := worst_of(days, measure))[daily >= 0]):
            peaks.append(UsualPeaks(measure=measure, daily=np.median(known), highest=known.max(), days=len(known)))
    firings = (_firings(week, level, limit, timezone) for level, limit in alerts.by_level().items())
    return Trial(measured_share=week.measured_share.mean(), peaks=peaks, firings=list(filter(None, firings)))


def _firings(week: Series, level: Level, config: LimitConfig, timezone: tzinfo | None) -> Firings | None:
    """Each step is given to the alert step twice, as a reading of its mean that may miss up to its maximum.

    So the mean raises an alert, and the maximum keeps it up, as any one high reading does in a live run.
    """
    figures = {measure: _mean_and_maximum(week, measure, config.hold) for measure in config.values}
    if all(np.isnan(highest).all() for _, highest in figures.values()):
        return None
    lowest = {
        measure: min(each.values.get(measure, value) for each in (config, *config.schedule))
        for measure, value in config.values.items()
    }
    reached = np.any([highest >= lowest[measure] for measure, (_, highest) in figures.items()], axis=0)
    values = {measure: (mean.tolist(), highest.tolist()) for measure, (mean, highest) in figures.items()}

    @lru_cache(len(values))
    def limit_at(minute: int, measure: Measure) -> dict[Level, Limit]:
        return {level: config.at(times.local(60 * minute, timezone), measure)}

    edges, states = week.edges.tolist(), dict[Measure, LevelState]()
    count, seconds, standing = 0, 0.0, Level.ok
    for index, is_reached in enumerate(reached.tolist()):
        if not (is_reached or states):
            continue
        start, end = edges[index : index + 2]
        readings = {measure: _reading(measure, mean[index], top[index]) for measure, (mean, top) in values.items()}
        for now in (start + 1, end - 1):
            for measure, reading in readings.items():
                before = LevelState(standing, states[measure].timers if measure in states else {})
                states[measure] = step(before, reading, limit_at(start // 60 if config.schedule else 0, measure), now)
            was, standing = standing, max(state.level for state in states.values())
            count += standing > was
            seconds += (end - start) / 2 if standing and any(readings.values()) else 0
        if not (standing or is_reached or any(state.timers[level].above_s for state in states.values())):
            states = {}
    return Firings(level=level.name, times=count, minutes=round(seconds / 60, 1))


def _mean_and_maximum(week: Series, measure: Measure, hold_s: float) -> tuple[Floats, Floats]:
    field = FIELDS.get(measure, measure)
    highest = worst_of(week, measure)
    mean = week.mean(field)
    if measure == "counterflow":
        enough = week.mean("people") >= MIN_WALKING
        mean, highest = mean * enough, highest * enough
    return highest if hold_s <= BRIEF_HOLD_S else np.where(np.isnan(mean), highest, mean), highest


def _reading(measure: Measure, mean: float, highest: float) -> ZoneReading | None:
    if np.isnan(highest):
        return None
    if measure == "people":
        return ZoneReading(mean, missed_people=highest - mean)
    if measure == "density":
        return ZoneReading(None, peak_per_m2=mean, missed_per_m2=highest - mean)
    motion = ZoneMotion(walking=MIN_WALKING, **{measure: mean})
    return ZoneReading(1, missed_people=highest / mean - 1 if mean else 0, missed_per_m2=highest - mean, motion=motion)
