import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.decisions.alerts import Level, LevelState, Limit, step
from counting.decisions.trend import follow
from counting.geometry.zones import ZoneReading

LIMITS = {Level.warning: Limit("people", 40, 3, 30, 4), Level.critical: Limit("people", 80, 1, 60, 2)}


def levels(values, start=Level.ok, limits=LIMITS):
    """One reading a second; None is a blind second."""
    state, spelled = LevelState(start), ""
    for now, value in enumerate(values):
        state = step(state, None if value is None else ZoneReading(value), limits, now)
        spelled += ".WC"[state.level]
    return spelled


@pytest.mark.parametrize(
    ("values", "start", "expected"),
    [
        pytest.param([40] * 5, Level.ok, "...WW", id="the limit must be held"),
        pytest.param([0, 70, 70, 0, 0, 0, 70, 0], Level.ok, "........", id="a spike raises nothing"),
        pytest.param([50, 50, 50, 39, 50, 50], Level.ok, ".....W", id="a dip does not restart the hold"),
        pytest.param([50, None, None, None, 50, 50], Level.ok, "......", id="blind time is not hold time"),
        pytest.param([90, 90], Level.ok, ".C", id="critical does not wait for warning"),
        pytest.param([35] * 8, Level.warning, "WWWWWWWW", id="between clear and limit it stands"),
        pytest.param([29] * 6, Level.warning, "WWWW..", id="clearing is held too"),
        pytest.param([0, 0, 0, 31, 0, 0, 0, 0, 0], Level.warning, "WWWWWWWW.", id="one reading restarts clearing"),
        pytest.param([0, 0, 0, None, 0, 0, 0, 0, 0], Level.warning, "WWWWWWWW.", id="blindness restarts clearing"),
        pytest.param([50] * 4, Level.critical, "CCWW", id="critical steps down to warning"),
        pytest.param([0] * 6, Level.critical, "CCWW..", id="each level clears on its own hold"),
    ],
)
def test_levels(values, start, expected):
    assert levels(values, start) == expected


@given(st.lists(st.none() | st.floats(30, 200), max_size=60), st.sampled_from([Level.warning, Level.critical]))
def test_without_a_reading_below_the_clear_level_there_is_no_all_clear(values, start):
    assert "." not in levels(values, start)


def levels_of(readings, start, every_s=1):
    state, spelled = LevelState(start), ""
    for number, reading in enumerate(readings):
        state = step(state, reading, LIMITS, number * every_s)
        spelled += ".WC"[state.level]
    return spelled


@pytest.mark.parametrize("spoilt", [None, ZoneReading(2, bounded=False), ZoneReading(2, missed_people=60)])
def test_spoilt_readings_between_good_ones_do_not_discard_the_hold(spoilt):
    assert levels_of([ZoneReading(50), spoilt] * 4, Level.ok, every_s=0.5) == "......WW"


def test_a_lower_bound_raises_an_alert():
    assert levels_of([ZoneReading(50, bounded=False)] * 4, Level.ok) == "...W"


@given(st.lists(st.tuples(st.floats(0, 29), st.booleans()), max_size=30))
def test_a_lower_bound_ends_an_alert_only_if_what_it_may_miss_could_not_keep_it_up(readings):
    doubtful = [ZoneReading(people, missed_people=30.01 - people, bounded=bounded) for people, bounded in readings]
    assert "." not in levels_of(doubtful, Level.warning)
    assert levels_of([ZoneReading(10, missed_people=15)] * 5, Level.warning) == "WWWW."


def test_a_density_alert_stands_when_its_calibration_is_void():
    assert levels([0] * 9, Level.critical, {Level.critical: Limit("density", 4, 1, 3, 1)}) == "C" * 9


def trend_of(values, every_s=0.5):
    trend = None
    for index, value in enumerate(values):
        trend = follow(trend, value, index * every_s)
    return trend


def test_a_build_up_is_forecast():
    trend = trend_of(20 + 0.25 * np.arange(120) + np.random.default_rng(0).normal(0, 2, 120))
    assert trend.per_second == pytest.approx(0.5, rel=0.1)
    assert trend.seconds_to(80) == pytest.approx(60, rel=0.15)


def test_noise_a_fall_or_a_short_past_forecasts_nothing():
    assert trend_of(np.random.default_rng(0).normal(70, 4, 200)).seconds_to(80) is None
    assert trend_of(70 - 0.1 * np.arange(200)).seconds_to(80) is None
    assert trend_of([10, 30, 50]).per_second is None
    assert trend_of([*range(100), None, 100, 101]).per_second is None
