"""Motion on a plan, and in a sum of places."""

import numpy as np
import pytest
from pytest import approx

from counting.decisions.alerts import Limit
from counting.geometry.zones import ZoneMotion, ZoneReading
from crowdgauge.alerts.store import AlertStore
from crowdgauge.clock import ManualClock
from crowdgauge.config.site import site_from
from crowdgauge.coordinator import sums
from crowdgauge.coordinator.areas import SiteAreas
from crowdgauge.coordinator.floor_maps import floor_map
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.store.reports import _packed, _unpacked
from tests.motion.scenes import LENS, SQUARE, Watcher, calibration, camera, packed, pair_at, stream

LENSES = {"south": LENS, "north": PinholeCamera((11, 20, 7), (10, 14), 55, (640, 384))}


class Plan:
    """Two cameras face each other. Neither has motion on by itself."""

    def __init__(self, **areas):
        cameras = {name: camera(motion=False, calibration=calibration(lens, plan="p")) for name, lens in LENSES.items()}
        site, self.clock = site_from({"plans": {"p": {}}, "areas": areas, "cameras": cameras}), ManualClock(0)
        self.watchers = {name: Watcher(site, name, lens, self.clock) for name, lens in LENSES.items()}
        self.areas = SiteAreas(site, AlertStore("test", clock=self.clock), self.clock)

    def watch(self, people, seconds=2, paired=True):
        pairs = {name: pair_at(people, 2, lens) for name, lens in LENSES.items()}
        for _ in range(seconds // 2):
            self.clock.seconds += 2
            reports = {}
            for name, (first, second, density) in pairs.items():
                report = self.watchers[name].show(first, second if paired else None, density).pipeline.report
                reports[name] = _unpacked(_packed(report, 10), self.clock.seconds + 10)
            statuses = self.areas.step(reports)
        return statuses


def piece(floor=SQUARE, **limit):
    return {"plan": "p", "floor": floor, "alerts": {"critical": limit} if limit else {}}


def test_an_area_that_two_cameras_see_has_one_speed_flow_and_counterflow_and_the_map_has_arrows():
    plan = Plan(hall=piece(flow=200))
    hall = plan.watch(stream(1.2, (8.5, 9.5, 10.5), 1) + stream(-1.2, (11.5,), 1))["hall"]
    assert (hall.speed, hall.direction, hall.counterflow) == (
        approx(1.2, rel=0.06),
        approx(90, abs=8),
        approx(0.25, abs=0.06),
    )
    assert hall.flow == approx(60 * 1.2, rel=0.12)
    x, _, _, along = np.transpose(floor_map(plan.areas.plans["p"], plan.areas.floors["p"]).arrows)
    assert along[x < 10] == approx(1.2, rel=0.15)
    assert along[x > 10.5].min() < -1


def test_a_stall_in_one_part_raises_the_sums_alert_which_unknown_motion_does_not_end():
    empty = [[12.5, 12], [13.5, 12], [13.5, 16], [12.5, 16]]
    whole = {"areas": ["hall", "side"], "alerts": {"critical": {"stalled": True}}}
    plan = Plan(hall=piece(), side=piece(empty), whole=whole)
    assert plan.watch(packed(0.8), 10)["whole"].level == "ok"
    status = plan.watch(packed(0.2), 10)["whole"]
    assert (status.level, status.speed, status.direction) == ("critical", approx(0.22, abs=0.05), None)
    assert plan.watch(packed(0.2), 60, paired=False)["whole"].level == "critical"
    assert plan.watch(packed(0.8), 36)["whole"].level == "ok"


@pytest.mark.parametrize(("measure", "value"), [("flow", 70), ("counterflow", 0.2), ("pressure", 0.5), ("stalled", 1)])
@pytest.mark.parametrize("in_hall", [ZoneMotion(speed=1, flow=1, pressure=0, stalled=0), None])
def test_a_calm_part_does_not_end_a_sums_alert_while_the_motion_of_a_crowded_part_is_unknown(measure, value, in_hall):
    def whole(in_corridor):
        corridor, hall = ZoneReading(20, 2, 2, motion=in_corridor), ZoneReading(3, 0.003, 0.3, motion=in_hall)
        return sums.total([sums.of_zone(corridor, 10, 0), sums.of_zone(hall, 1000, 0)], "walkway").reading

    limit, calm = Limit(measure, value, 5, 0.8 * value, 30), ZoneMotion(speed=0.4, flow=48, pressure=0, stalled=0)
    assert limit.at_most(whole(calm)) < limit.clear < limit.at_most(whole(None))
    assert in_hall is None or whole(None).motion.speed is None  # the hall's three do not speak for the other twenty


def test_an_area_with_no_limit_on_motion_costs_its_cameras_nothing():
    plan = Plan(hall=piece(density=4))
    assert plan.watch(stream(1))["hall"].speed is None
    assert not any(watcher.feed.pace.paired for watcher in plan.watchers.values())
