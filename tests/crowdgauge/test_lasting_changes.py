"""Changes to a view that stay: what is learned, what an operator is asked, and what a restart remembers."""

from copy import copy
from functools import cache
from itertools import islice

import av
import cv2
import numpy as np
import pytest

from benchmarks import spoilings
from counting.counter import Counter
from counting.sizing import fit
from crowdgauge.worker.pacing import ATTENTIVE
from ingest.orientation import OrientationCheck, count_turned
from ingest.slots import Frame
from tests.support.cameras import scene
from tests.support.needs import need_footage
from tests.support.rig import Rig

LIMIT = {"critical": {"people": 60, "hold": 2, "clear_hold": 4}}
LEFT, RIGHT = [[0, 0], [0.45, 0], [0.45, 1], [0, 1]], [[0.6, 0], [1, 0], [1, 1], [0.6, 1]]
SMALL = 640 * 360


@cache
def counter():
    return Counter(runtime="cpu", threads=1)


def watch(camera, rgb, seconds):
    """As a worker does, with the real counter."""
    density = counter().density(rgb := fit(np.ascontiguousarray(rgb), SMALL))
    for _ in range(seconds // 2):
        camera.now += 2
        frame = Frame(rgb, rgb.shape[1::-1], camera.now, 0)
        camera.pipeline.observe(
            frame,
            density,
            count_turned(rgb, counter().density, 8) if camera.pipeline.wants_turned_counts(frame) else (),
        )
        camera.pipeline.tick()
    camera.views.flush()
    return camera.pipeline.status()


def behind(rgb, left, right, top=0, bottom=1):
    height, width = rgb.shape[:2]
    covered, part = rgb.copy(), np.s_[int(top * height) : int(bottom * height), int(left * width) : int(right * width)]
    covered[part] = cv2.resize(
        np.random.default_rng(0).integers(30, 230, (9, 16, 3), np.uint8), (width, height), interpolation=0
    )[part]
    return covered


@pytest.fixture
def rig(tmp_path, crowd, empty_hall):
    def make(**settings):
        camera = Rig(tmp_path, crowd.rgb, **settings)
        watch(camera, empty_hall.rgb, 20)
        return camera

    return make


def test_a_change_under_an_alert_holds_it_until_an_operator_confirms_the_view(rig, crowd, empty_hall):
    camera, repainted = rig(alerts=LIMIT), behind(empty_hall.rgb, 0.15, 0.85, 0.15, 0.8)
    watch(camera, crowd.rgb, 20)
    status = watch(camera, repainted, 900)
    assert (status.reason, status.confirmable, status.zones["all"].level) == ("obstructed", True, "critical")
    assert "confirm the view" in camera.events[-1].reason
    camera.pipeline.confirm_view()
    status = watch(camera, repainted, 10)
    assert (status.reason, status.zones["all"].level) == (None, "ok")


def test_a_shutter_is_asked_about_once_and_still_ends_no_alert(rig, crowd, empty_hall):
    camera, shut = rig(alerts=LIMIT), behind(empty_hall.rgb, 0, 0.75)
    assert watch(camera, shut, 320).reason == "obstructed"
    camera.pipeline.confirm_view()
    assert [watch(camera, rgb, 320).reason for rgb in (shut, empty_hall.rgb, shut)] == [None] * 3
    watch(camera, crowd.rgb, 20)
    assert watch(camera, shut, 60).zones["all"].level == "critical"


def test_a_new_kiosk_is_learned_while_all_is_calm(rig, crowd, empty_hall):
    limit = {"critical": {"people": 5, "hold": 2, "clear_hold": 4}}
    camera, kiosk = rig(alerts=limit), (0.35, 0.65, 0.3, 0.65)
    assert watch(camera, behind(empty_hall.rgb, *kiosk), 700).reason is None
    assert watch(camera, crowd.rgb, 20).zones["all"].level == "critical"  # they stand before it
    assert watch(camera, behind(empty_hall.rgb, *kiosk), 14).zones["all"].level == "ok"


def test_one_zone_is_unknown_while_another_goes_on_alerting(rig, crowd):
    alerts = {"critical": {"people": 10, "hold": 2}}
    camera = rig(zones={"left": {"polygon": LEFT, "alerts": alerts}, "right": {"polygon": RIGHT, "alerts": alerts}})
    covered = crowd.rgb.copy()
    covered[:, : covered.shape[1] // 2] = 60
    status = watch(camera, covered, 14)
    assert [(zone.measured, zone.level) for zone in status.zones.values()][1:] == [(False, "ok"), (True, "critical")]
    assert (status.reason, status.zones["left"].people) == (None, None)
    assert 'zone "left"' in camera.events[-1].reason


@pytest.mark.parametrize("spoil", [spoilings.cover_top, spoilings.another_view])
def test_a_restart_does_not_take_a_spoilt_picture_for_normal(tmp_path, rig, crowd, spoil):
    before = rig(alerts=LIMIT)
    watch(before, crowd.rgb, 40)
    before.persistence.save()
    status = watch(Rig(tmp_path, crowd.rgb, alerts=LIMIT), spoil(crowd.rgb, 0.7, 0), 30)
    assert (status.zones["all"].level, status.zones["all"].measured) == ("critical", False)


@pytest.mark.parametrize(("alerts", "reason"), [({}, None), (LIMIT, "moved")])
def test_a_new_address_is_a_new_view_unless_an_alert_stands(rig, crowd, square, alerts, reason):
    camera = rig(alerts=alerts)
    watch(camera, crowd.rgb, 10)
    camera.pipeline.configure(camera.site(alerts=alerts, url="rtsp://h/another"))
    assert watch(camera, square[0][0], 10).reason == reason


def test_fog_that_takes_an_hour_to_form_is_not_learned(rig, empty_hall):
    camera = rig()
    for contrast in np.geomspace(1, 0.22, 12):
        status = watch(camera, cv2.convertScaleAbs(empty_hall.rgb, alpha=contrast, beta=130 * (1 - contrast)), 300)
    assert status.reason == "hazy"


def test_a_picture_that_is_blurred_half_of_the_time_raises_its_alert(rig, crowd):
    camera, blurred = rig(alerts={"critical": {"people": 60}}), cv2.GaussianBlur(crowd.rgb, (0, 0), 8)
    camera.see(0, rgb=blurred)
    assert camera.feed.pace == ATTENTIVE  # or every sample might fall on a blurred one
    for _ in range(7):
        camera.now -= 1
        camera.see(120), camera.see(0, rgb=blurred)
    assert camera.pipeline.status().zones["all"].level == "critical"


@pytest.fixture(scope="module")
def square():
    """Real footage: with six to eight people, and with none."""
    with av.open(str(need_footage())) as container:
        frames = [frame.to_ndarray(format="rgb24") for frame in islice(container.decode(video=0), 160, 400, 20)]
    return frames, np.median(frames, axis=0).astype(np.uint8)


@pytest.mark.parametrize("rotate", [90, 270])
def test_a_turned_camera_is_unknown_once_people_show_it_and_stays_so(tmp_path, square, rotate):
    camera, (busy, empty) = Rig(tmp_path, None), square
    assert watch(camera, np.rot90(empty, rotate // 90), 10).reason is None
    statuses = [watch(camera, np.rot90(rgb, rotate // 90), 2) for rgb in busy[:5]]
    assert all(status.reason == "rotated" and f"rotate: {rotate}" in status.detail for status in statuses)
    for each in (camera, Rig(tmp_path, None)):
        assert watch(each, np.rot90(empty, rotate // 90), 60).reason == "rotated"
    camera.pipeline.configure(camera.site(rotate=rotate))
    assert watch(camera, busy[0], 2).reason is None


def test_frames_from_before_a_turn_was_saved_are_not_learned_as_the_view(tmp_path, square):
    camera, (busy, _) = Rig(tmp_path, None), square
    camera.now += 10
    camera.pipeline.configure(camera.site(rotate=90), copy(camera.feed))
    camera.now -= 5  # two had arrived, and were waiting to be counted
    watch(camera, np.rot90(busy[0]), 4)
    assert [watch(camera, rgb, 2).reason for rgb in busy[:3]] == [None] * 3


def test_an_operator_can_overrule_the_orientation_check(tmp_path, square):
    camera, (busy, _) = Rig(tmp_path, None), square
    assert watch(camera, np.rot90(busy[0]), 2).reason == "rotated"
    camera.pipeline.confirm_view()
    assert [watch(camera, np.rot90(rgb), 8).reason for rgb in busy[:3]] == [None] * 3


def weighed(*trials):
    """Each trial is the people upright, and at each turn. They stand elsewhere every time."""
    check = OrientationCheck()
    for number, (upright, *turned) in enumerate(trials):
        maps = np.zeros((3, 24, 32), np.float32)
        maps[:, 8:16, 8 * number : 8 * number + 8] = np.reshape(turned, (3, 1, 1)) / 64
        check.weigh(upright, list(maps))
    return check


@pytest.mark.parametrize(
    ("trials", "turn"),
    [
        ([(0, 0.2, 5.3, 0.8)], 180),
        ([(6.3, 9, 27.6, 7.7)], 180),
        ([(88, 111, 130, 105)], 180),
        ([(1.3, 6.1, 1.1, 3.5), (1.5, 4.5, 1.2, 2.3), (2.2, 3.5, 1, 5)], 90),
        ([(1.3, 6.1, 1.1, 3.5), (2, 2, 2, 2)], 0),
        ([(3, 3.4, 7.4, 4.7)], 0),
        ([(5, 10, 6, 6)] * 3, 0),
        ([(102, 112, 109, 117)], 0),
        ([(140, 150, 259, 150)], 0),
        ([(207, 210, 350, 210), (360, 370, 566, 370), (1236, 1300, 1818, 1300)], 0),
        ([(186, 190, 190, 256)], 0),
        ([(120, 130, 260, 130)], 180),
        ([(88, 111, 130, 105), (140, 150, 259, 150)], 0),
        ([(6, 9, 28, 8)] * 3 + [(140, 150, 259, 150)], 180),
    ],
)
def test_a_turn_is_asked_for_only_if_it_clearly_gains_people(trials, turn):
    assert weighed(*trials).needed_turn == turn


@pytest.mark.parametrize("trial", [(6, 7.3, 7.4, 6.4), (102, 112, 109, 117), (140, 150, 259, 150)])
def test_people_who_need_no_turn_end_the_trials(trial):
    check, grey = weighed(trial), np.zeros((24, 32), np.uint8)
    assert [check.wants_trial(grey + now, now) for now in (0, 100)] == [True, False]


def test_a_few_false_positives_that_show_only_when_turned_blind_nobody():
    check, false_positives = OrientationCheck(), [np.full((24, 32), people / 768, np.float32) for people in (7, 0, 0)]
    for _ in range(2):
        check.weigh(0, false_positives)
    assert check.needed_turn == 0


@pytest.mark.parametrize("people", [0, 3, 900])
def test_an_upright_camera_is_seldom_counted_turned(tmp_path, people):
    camera, rgb = Rig(tmp_path, None), scene(people).rgb
    assert watch(camera, rgb, 2).reason is None
    assert not camera.pipeline.wants_turned_counts(Frame(fit(rgb, SMALL), (1024, 576), camera.now + 300, 0))
