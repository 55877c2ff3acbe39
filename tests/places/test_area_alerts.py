"""An area's alert when cameras fail, and when the config changes."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counting.geometry.zones import ZoneReading
from crowdgauge.alerts.layout import layout_of
from crowdgauge.alerts.subjects import AreaSubject
from crowdgauge.config import place_fingerprints
from crowdgauge.config.live import REMOVAL_GRACE_S
from crowdgauge.coordinator.removals import Removals
from crowdgauge.simulator.floor_plan import SHAPE, standing_crowd
from crowdgauge.simulator.overlapping import pinholes
from crowdgauge.store.reports import CameraReport, Demand
from tests.support.plan_rig import PlanRig, people_in, plan_settings

PAIR = pinholes(2)
NOBODY = standing_crowd(1, (0, 0), (0, 0), np.random.default_rng(0))
QUICK = {"hold": 2, "clear_hold": 2}


def crowd_at(x, y, per_m2=4):
    return standing_crowd(per_m2, (x - 2, y - 2), (x + 2, y + 2), np.random.default_rng(0))


def rig_of(cameras=PAIR, limit=None):
    return PlanRig(cameras, plan_settings(cameras, alerts={"critical": (limit or {"people": 60}) | QUICK}))


@settings(max_examples=12, derandomize=True, deadline=None)
@given(
    st.integers(2, 6), st.floats(5.5, 14.5), st.floats(7.5, 20.5), st.sampled_from([{"people": 60}, {"density": 3.5}])
)
def test_losing_any_one_camera_never_clears_an_alert(count, x, y, limit):
    rig, crowd = rig_of(pinholes(count), limit), crowd_at(x, y)
    rig.watch(crowd, 4)
    for camera in rig.pinholes:
        rig.watch(crowd, 14, without=[camera])  # its last report grows old, and then runs out
    assert [(event.subject, event.level) for event in rig.events] == [(AreaSubject("area"), "critical")]


def test_a_partly_blind_area_is_a_lower_bound_that_raises_an_alert_and_cannot_end_it():
    rig = rig_of()
    status = rig.watch(crowd_at(10, 9), 4, without=["camera-2"])
    assert (status.level, status.measured, status.people, status.peak_density) == ("critical", False, None, None)
    assert status.detail == "at least 64, 1 of 2 cameras, 58% of the floor"
    assert rig.watch(NOBODY, 20, without=["camera-2"]).level == "critical"
    assert rig.watch(NOBODY, 4).level == "ok"


def test_a_crowd_that_walks_into_the_view_of_a_camera_that_has_just_died_ends_nothing():
    rig = rig_of()
    rig.watch(crowd_at(10, 9), 4)
    assert rig.watch(crowd_at(10, 19), 20, without=["camera-2"]).level == "critical"


def test_an_area_with_no_camera_up_is_unknown_and_not_empty():
    status = rig_of().watch(NOBODY, without=PAIR)
    assert (status.people, status.people_at_least, status.coverage, status.measured) == (None, 0, 0, False)


def test_floor_that_no_camera_covers_is_stated_and_not_guessed():
    one = {"camera-1": PAIR["camera-1"]}
    rig, crowd = rig_of(one), standing_crowd(1, (0, 0), (20, 30), np.random.default_rng(0))
    status = rig.watch(crowd)
    assert (status.measured, status.coverage, status.uncovered_m2) == pytest.approx((True, 0.6, 101), rel=0.02)
    assert (status.people, status.density) == pytest.approx((0.6 * people_in(crowd), 1), rel=0.05)
    assert list(rig.site.places.doubts()) == [
        ("areas.area", "no camera sees 101 m² of it (40%); people there are not counted")
    ]


def test_an_area_has_a_trend_and_a_forecast_and_asks_for_its_cameras():
    rig = rig_of(limit={"people": 200})
    for people in range(20, 220):
        rig.clock.seconds += 1
        for camera in PAIR:
            rig.report(camera, np.zeros(SHAPE, np.float32) + people / 16_000)
        status = rig.areas.step(rig.reports)["area"]
        if people == 60:
            assert status.seconds_to_critical == pytest.approx(
                60 * (200 - status.people) / status.people_per_minute, rel=0.05
            )
            assert rig.areas.demands() == {}
    rig.watch(crowd_at(10, 9, 15), 4)
    assert [Demand.PRIORITY in rig.areas.demands()[camera] for camera in PAIR] == [True, True]


def test_a_schedule_applies_to_an_area():
    limit = {"people": 500, "schedule": [{"from": "08:00", "to": "09:00", "people": 60}]} | QUICK
    rig = PlanRig(PAIR, plan_settings(PAIR, alerts={"warning": limit}) | {"timezone": "UTC"})  # it starts at 08:00
    assert rig.watch(crowd_at(10, 9), 4).level == "warning"


def test_a_report_that_was_made_with_another_calibration_is_not_used():
    rig = rig_of()
    rig.watch(NOBODY)
    rig.configure(plan_settings(PAIR, [(0, 0), (0, 1)]))
    assert rig.watch(NOBODY, without=["camera-2"]).blind_cameras == ["camera-2"]
    assert rig.watch(NOBODY).measured


def test_an_alert_that_falls_because_its_camera_left_the_config_is_no_all_clear():
    rig, crowd = rig_of(), crowd_at(10, 19)
    rig.watch(crowd, 4)
    rig.configure(plan_settings({"camera-1": PAIR["camera-1"]}, alerts={"critical": {"people": 60} | QUICK}))
    rig.watch(crowd, 5, without=["camera-2"])
    assert (rig.events[-1].level, rig.events[-1].all_clear, rig.events[-1].reason) == (
        "ok",
        False,
        "its set-up was changed",
    )


def test_a_renamed_area_keeps_its_alert_and_a_removed_one_withdraws_it():
    rig, config = rig_of(), plan_settings(PAIR, alerts={"critical": {"people": 60} | QUICK})
    rig.alerts.configure(layout_of(rig.site))
    rig.watch(crowd_at(10, 9), 4)
    removals = Removals(rig.alerts, lambda _: False)
    for areas in ({"platform": config["areas"]["area"]}, {}):
        removals.sweep(rig.clock.seconds)
        rig.configure(config | {"areas": areas})
        rig.alerts.configure(layout_of(rig.site))
        for _ in range(REMOVAL_GRACE_S + 1):
            rig.watch(crowd_at(10, 9))
            removals.sweep(rig.clock.seconds)
        assert list(rig.alerts.standing()) == [AreaSubject(name) for name in areas]
    assert [(str(event.subject), event.all_clear, event.reason) for event in rig.events] == [
        ("area", False, None),
        ("platform", False, "the area was removed from the config"),
    ]


@pytest.fixture
def station():
    config = plan_settings(PAIR)
    config["cameras"]["shop"] = "rtsp://192.0.2.1/shop"
    config["areas"]["station"] = {
        "areas": "area",
        "zones": {"shop": "all"},
        "alerts": {"warning": {"people": 70} | QUICK},
    }
    rig = PlanRig(PAIR, config)

    def watch(crowd, in_shop, seconds=4):
        for _ in range(seconds):
            report = CameraReport(
                rig.clock.time(), rig.clock.seconds, 10, place_fingerprints.of_view(rig.site.cameras["shop"])
            )
            rig.reports["shop"] = in_shop and replace(report, zones={"all": in_shop})
            rig.watch(crowd)
        return rig.statuses["station"]

    return watch


def test_a_sum_adds_its_parts(station):
    status = station(crowd_at(10, 9), ZoneReading(20))
    assert (status.level, status.people, status.peak_density) == ("warning", pytest.approx(84, abs=1), None)


@pytest.mark.parametrize("in_shop", [None, ZoneReading(0, bounded=False), ZoneReading(0, missed_people=70)])
def test_a_sum_with_a_part_that_is_missing_or_in_doubt_cannot_clear(station, in_shop):
    station(crowd_at(10, 9), ZoneReading(20))
    status = station(NOBODY, in_shop, 10)
    assert (status.level, status.people, status.people_at_least) == ("warning", None, 0)
    assert station(NOBODY, ZoneReading(0)).level == "ok"


def test_a_sum_says_how_much_of_it_is_seen(station):
    assert station(crowd_at(10, 9), None).detail == "at least 64, 2 of 3 cameras, 50% of the floor"
