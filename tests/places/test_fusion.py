"""Overlapping cameras as one floor. Each camera reports the true heads, so every error is the fusion's."""

import shutil
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.areas import errors
from crowdgauge.config.live import LiveConfig
from crowdgauge.coordinator.area_service import AreaService
from crowdgauge.coordinator.areas import SiteAreas
from crowdgauge.coordinator.blind_spot_file import BlindSpotFile
from crowdgauge.simulator.floor_plan import SHAPE, standing_crowd, true_density
from crowdgauge.simulator.overlapping import PLAN, pinholes
from crowdgauge.simulator.people import Crowd, random_look
from crowdgauge.simulator.pinhole import PinholeCamera
from tests.support.plan_rig import PlanRig, people_in, plan_settings

PAIR = pinholes(2)  # they face each other, and share the floor from y = 12.2 to 15.8
TWINS = {"left": PinholeCamera((8, 2, 8), (10, 11), 80), "right": PinholeCamera((12, 2, 8), (10, 11), 80)}
SHARED = [(6, 8), (14, 8), (14, 14), (6, 14)]  # which each of the twins sees well
WALL = [(2, 17), (18, 17)]  # behind that floor


def rig_of(cameras, errors=None, **area):
    return PlanRig(cameras, plan_settings(cameras, errors, **area))


def crowd_of(per_m2, low, high):
    return standing_crowd(per_m2, low, high, np.random.default_rng(0))


def at(places):
    look = replace(random_look(np.random.default_rng(0)), stature=1)
    places = np.array(places, float).reshape(-1, 2)
    return Crowd([look] * len(places), places, np.zeros(len(places)), np.zeros(len(places)))


@pytest.mark.parametrize("cameras", [2, 3, 4, 5, 6])
def test_the_count_is_within_3_percent_with_calibrations_20_cm_off_and_pictures_2_s_apart(cameras):
    found = [errors(cameras, kind, seed, 4, None) for kind in ("standing", "walking") for seed in (0, 2)]
    assert np.abs(found).mean() < 0.03


def test_people_whom_three_cameras_see_are_counted_once():
    rig, crowd = rig_of(pinholes(3)), crowd_of(0.75, (7, 9), (13, 15))
    assert sum(true_density(each, crowd).sum() for each in rig.pinholes.values()) > 2 * people_in(crowd)
    assert rig.watch(crowd).people == pytest.approx(people_in(crowd), abs=1)


@pytest.mark.parametrize("error_m", [-0.3, 0.3])
def test_a_person_on_a_seam_is_neither_doubled_nor_lost_by_a_calibration_that_is_30_cm_off(error_m):
    rig = rig_of(PAIR, [(0, error_m), (0, 0)])
    counts = [rig.watch(at([(10.2, y)])).people for y in np.arange(10, 18, 0.1)]
    assert 0.7 < min(counts) <= max(counts) < 1.3  # a sharp seam gives 0 or 2


def test_a_group_that_crosses_a_seam_between_two_cameras_pictures_keeps_its_size():
    rig, counts = rig_of(PAIR), []
    group = crowd_of(2, (8, 6), (12, 8))
    for second in range(11):
        rig.clock.seconds = second
        rig.see_heads(list(PAIR)[second % 2], replace(group, floor_xy=group.floor_xy + np.array([0, 1.3 * second])))
        counts.append(rig.areas.step(rig.reports)["area"].people_at_least)
    assert counts[2:] == pytest.approx([len(group.looks)] * 9, abs=3)


def test_a_crush_that_straddles_two_cameras_is_one_worst_patch():
    apart = {"a": PinholeCamera((10, 1, 8), (10, 7.05), 85), "b": PinholeCamera((10, 27, 8), (10, 20.95), 85)}
    rig, crush = rig_of(apart), crowd_of(5, (8.8, 12.8), (11.2, 15.2))
    assert all(true_density(each, crush).sum() < 0.85 * len(crush.looks) for each in apart.values())
    status = rig.watch(crush)
    assert status.density < 0.2
    assert status.peak_density == pytest.approx(5, rel=0.15)


def test_a_neighbour_that_sees_the_same_floor_takes_over_and_can_end_an_alert():
    rig = rig_of(TWINS, floor=SHARED, alerts={"critical": {"people": 40, "hold": 1, "clear_hold": 2}})
    crowd = crowd_of(2, (7, 9), (13, 13))
    assert rig.watch(crowd, 3).level == "critical"
    del rig.reports["left"]
    status = rig.watch(crowd, 5, without=["left"])
    assert (status.level, status.measured, status.blind_cameras) == ("critical", True, ["left"])
    assert status.people == pytest.approx(len(crowd.looks), rel=0.03)
    assert rig.watch(at([]), 4, without=["left"]).level == "ok"
    assert rig.events[-1].all_clear


def test_a_stand_in_that_counts_a_little_less_does_not_end_an_alert():
    rig = rig_of(TWINS, floor=SHARED, alerts={"critical": {"people": 46, "hold": 1, "clear": 45, "clear_hold": 2}})
    crowd = crowd_of(2, (7, 9), (13, 13))
    assert rig.watch(crowd, 3).level == "critical"
    del rig.reports["left"]
    for _ in range(10):
        rig.report("right", 0.88 * true_density(TWINS["right"], crowd))
        status = rig.watch(crowd, without=TWINS)
    assert (status.level, status.people < 45) == ("critical", True)


def test_a_neighbour_that_sees_the_floor_only_from_afar_does_not_take_over():
    cameras = TWINS | {"right": PinholeCamera((10, -14, 6), (10, 6), 60)}
    status = rig_of(cameras, floor=SHARED).watch(at([(10, 11)]), without=["left"])
    assert (status.people, status.people_at_least) == (None, pytest.approx(1, abs=0.05))


def test_a_picture_in_doubt_counts_only_where_no_other_camera_does():
    rig, crowd = rig_of(TWINS, floor=SHARED), crowd_of(1, (7, 9), (13, 13))
    rig.report("left", np.zeros(SHAPE, np.float32), sound=False)
    assert rig.watch(crowd, without=["left"]).people == pytest.approx(24, rel=0.03)
    rig.see_heads("left", crowd, sound=False)
    del rig.reports["right"]
    status = rig.watch(crowd, without=TWINS)
    assert (status.people, status.people_at_least, status.coverage) == (None, pytest.approx(24, rel=0.03), 0)


def test_floor_that_is_hidden_from_one_camera_is_taken_from_another_or_else_is_blind():
    rig, crowd = rig_of(TWINS, floor=SHARED), crowd_of(1, (7, 9), (13, 13))
    rig.watch(crowd)
    rig.clock.seconds += 1
    rig.report("left", np.zeros(SHAPE, np.float32), hidden=np.ones_like(rig.reports["left"].floor.people))
    assert rig.watch(crowd, without=["left"]).people == pytest.approx(24, rel=0.06)
    del rig.reports["right"]
    assert rig.watch(crowd, without=TWINS).people is None


def test_a_wall_keeps_a_camera_from_reporting_the_room_behind_it_as_empty():
    cameras = {"outside": TWINS["left"], "inside": PinholeCamera((10, 22, 8), (10, 13), 80)}
    settings, crowd = plan_settings(cameras, floor=SHARED), crowd_of(2, (7, 9), (13, 13))
    counts = []
    for walls in ([], [[(-30, 7), (50, 7)]]):
        rig = PlanRig(cameras, settings | {"plans": {PLAN: {"walls": walls}}})
        rig.report("outside", np.zeros(SHAPE, np.float32))
        counts.append(rig.watch(crowd, without=["outside"]))
    assert counts[0].people < 30
    assert (counts[1].people, counts[1].cameras) == (pytest.approx(48, rel=0.03), ["inside"])


class TestAPillarThatNobodyMasked:
    """It hides the left half of the shared floor from the left camera."""

    crowd = crowd_of(2, (6.5, 9), (13.5, 13))

    @pytest.fixture
    def rig(self):
        return rig_of(TWINS, floor=SHARED, alerts={"critical": {"people": 45, "hold": 1, "clear_hold": 2}})

    def watch(self, rig, crowd, seconds, without=()):
        in_sight = at(crowd.floor_xy[crowd.floor_xy[:, 0] > 10])
        for _ in range(seconds):
            rig.see_heads("left", in_sight)
            status = rig.watch(crowd, without=["left", *without])
        return status

    def test_is_learned_and_not_forgotten_while_the_floor_is_empty(self, rig):
        assert self.watch(rig, self.crowd, 1).people < 0.8 * len(self.crowd.looks)
        assert self.watch(rig, self.crowd, 15).people == pytest.approx(len(self.crowd.looks), rel=0.06)
        self.watch(rig, at([]), 200)
        assert self.watch(rig, self.crowd, 2).people == pytest.approx(len(self.crowd.looks), rel=0.06)

    def test_gives_no_all_clear_when_the_other_camera_dies(self, rig):
        assert self.watch(rig, self.crowd, 15).level == "critical"
        del rig.reports["right"]
        status = self.watch(rig, self.crowd, 30, without=["right"])
        assert (status.level, status.people) == ("critical", None)

    def test_gives_none_after_a_restart_either(self, rig, tmp_path):
        self.watch(rig, self.crowd, 15)
        BlindSpotFile(tmp_path).save(rig.areas.blind_spots())
        rig.areas = SiteAreas(rig.site, rig.alerts, rig.clock, BlindSpotFile(tmp_path).load())
        del rig.reports["right"]
        status = self.watch(rig, self.crowd, 30, without=["right"])
        assert (status.level, status.people) == ("critical", None)

    @pytest.mark.parametrize(("error_m", "kept"), [(0, True), (0.1, False)])
    def test_outlasts_a_new_wall_but_not_a_new_calibration(self, rig, error_m, kept):
        self.watch(rig, self.crowd, 15)
        rig.configure(plan_settings(TWINS, [error_m, 0], floor=SHARED) | {"plans": {PLAN: {"walls": [WALL]}}})
        assert (self.watch(rig, self.crowd, 1).people > 0.9 * len(self.crowd.looks)) is kept

    def test_a_running_site_opens_a_file_of_format_1_and_keeps_it(self, rig, link, tmp_path):
        shutil.copy(Path(__file__).with_name("blind-spots-format-1.npz"), tmp_path / "blind-spots.npz")
        rig.clock.seconds = time.monotonic()
        self.watch(rig, self.crowd, 1, without=["right"])
        own = SimpleNamespace(reports=lambda: rig.reports, follow=lambda _: None)
        config = LiveConfig(rig.site.model_copy(update={"data_dir": tmp_path}))
        service = AreaService(config, link, rig.alerts, own, alone=True)
        for task in service.tasks():
            task.work()
        [status] = service.statuses()
        assert (status.people, status.people_at_least > 20, len(BlindSpotFile(tmp_path).load())) == (None, True, 2)

    def test_is_learned_again_if_its_file_is_damaged(self, tmp_path, caplog):
        (tmp_path / "blind-spots.npz").write_bytes(b"PK\3\4 cut short")
        assert (BlindSpotFile(tmp_path).load(), "cannot be read" in caplog.text) == ({}, True)

    def test_is_unlearned_once_it_is_gone(self, rig):
        self.watch(rig, self.crowd, 15)
        rig.watch(self.crowd, 60)
        del rig.reports["right"]
        assert rig.watch(self.crowd, without=["right"]).people == pytest.approx(len(self.crowd.looks), rel=0.03)


@pytest.mark.parametrize("cameras", [4, 6])
def test_cameras_that_only_place_people_differently_learn_no_blind_spots(cameras):
    found = [errors(cameras, "standing", seed, 40, None)[-1] for seed in (0, 1, 2)]
    assert np.abs(found).mean() < 0.03


def test_cameras_that_disagree_for_long_are_named_and_the_higher_count_is_used():
    rig, crowd = rig_of(TWINS, floor=SHARED), crowd_of(2, (7, 9), (13, 13))

    def watch(seconds, crowd, share):
        for _ in range(seconds):
            rig.report("left", share * true_density(TWINS["left"], crowd))
            status = rig.watch(crowd, without=["left"])
        return status.people, [(each.camera, each.other) for each in rig.areas.plans[PLAN].disagreements]

    assert watch(3, crowd, 0.4) == (pytest.approx(34, abs=3), [])
    assert watch(27, crowd, 0.4)[1] == []
    assert watch(40, crowd, 0.4) == (pytest.approx(48, rel=0.04), [("left", "right")])
    assert "left counts 19 people where right counts 48" in str(rig.areas.plans[PLAN].disagreements[0])
    assert watch(100, at([]), 1)[1] == [("left", "right")]  # an empty floor proves nothing
    assert watch(80, crowd, 1)[1] == []


@pytest.mark.parametrize(("error_m", "disagree"), [(0.3, False), (3, True)])
def test_a_camera_that_puts_people_in_the_wrong_place_is_named(error_m, disagree):
    rig = rig_of(TWINS, [(error_m, 0), (0, 0)], floor=SHARED)
    rig.watch(crowd_of(2, (8.5, 9), (11.5, 13)), 70)
    assert ["different places" in str(each) for each in rig.areas.plans[PLAN].disagreements] == [True] * disagree


def test_survey_coordinates_give_the_same_count():
    origin, crowd = np.array([530_000, 180_000]), crowd_of(1, (7, 9), (13, 13))
    rig = rig_of(TWINS, [origin] * 2, floor=(SHARED + origin).tolist())
    assert rig.watch(crowd).people == pytest.approx(rig_of(TWINS, floor=SHARED).watch(crowd).people, abs=0.05)
