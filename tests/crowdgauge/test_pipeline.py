"""One camera's decisions, with the time given."""

import math
from pathlib import Path

import numpy as np
import pytest

from crowdgauge.config.live import REMOVAL_GRACE_S
from crowdgauge.simulator.floor_plan import marks_of
from crowdgauge.store import keys
from crowdgauge.worker.pacing import ATTENTIVE, QUIET, next_overload_s
from crowdgauge.worker.view_store import ViewStore
from ingest.cadence import Pace
from tests.support.cameras import LENS
from tests.support.rig import Rig

LIMIT = {"warning": {"people": 100, "hold": 0, "clear_hold": 4}}
FLOOR = [(7, 12), (13, 12), (13, 18), (7, 18)]
CALIBRATION = {
    "size": LENS.size,
    "height": LENS.position[2],
    "points": [{"image": mark, "floor": spot} for mark, spot in zip(marks_of(LENS, FLOOR), FLOOR, strict=True)],
}


@pytest.fixture
def rig(tmp_path, crowd):
    return lambda **settings: Rig(tmp_path, crowd.rgb, **settings)


def paces(camera, *story):
    return [(camera.see(people, seconds), camera.feed.pace)[1] for people, seconds in story]


def test_auto_quickens_near_a_limit_that_has_a_short_hold_and_relaxes_after(rig):
    assert paces(rig(alerts=LIMIT), (20, 30), (80, 1), (20, 40)) == [QUIET, ATTENTIVE, QUIET]


def test_auto_quickens_only_while_a_level_is_being_decided(rig):
    camera = rig(alerts={"warning": {"people": 100, "hold": 30}, "critical": {"people": 200}})
    story = (90, 60), (110, 20), (110, 8), (110, 60), (210, 1), (210, 60)
    assert paces(camera, *story) == [QUIET, QUIET, ATTENTIVE, QUIET, ATTENTIVE, QUIET]
    assert [event.level for event in camera.events] == ["warning", "critical"]


@pytest.mark.parametrize("hold", [0, 2, 3, 5, 12])
@pytest.mark.parametrize("crossing", [20.01, 21, 21.99])
def test_auto_raises_an_alert_within_a_second_of_the_fastest_pace(rig, hold, crossing):
    camera = rig(alerts={"critical": {"people": 100, "hold": hold}})
    start = camera.now
    while not camera.events:
        camera.now += camera.feed.pace.interval_s - 1  # `see` adds a second
        camera.see(90 if camera.now + 1 - start < crossing else 101)
    fastest = math.ceil(crossing / ATTENTIVE.interval_s) * ATTENTIVE.interval_s + hold
    assert abs(camera.now - start - fastest) <= 1


def test_a_rise_is_forecast_at_the_quiet_pace_which_quickens_just_before_the_limit(rig):
    camera = rig(alerts={"critical": {"people": 100}})
    for people in range(10, 40):
        status = camera.see(people)
    assert camera.feed.pace == QUIET
    assert status.zones["all"].seconds_to_critical == pytest.approx(61, abs=2)
    assert status.zones["all"].people_per_minute == pytest.approx(60, abs=1)
    assert paces(camera, *((people, 1) for people in range(40, 99)))[-1] == ATTENTIVE


def test_overload_slows_cameras_in_alert_last(rig):
    calm, crowded = rig(fps=2), rig(fps=2, alerts=LIMIT)
    crowded.see(150)
    for camera in (calm, crowded):
        camera.pipeline.tick(overload_s=1.5)
    assert [(each.feed.pace, each.pipeline.throttled) for each in (calm, crowded)] == [
        (Pace(1.5), True),
        (Pace(0.5), False),
    ]


def test_overload_builds_while_frames_are_shed_and_then_ends():
    interval_s = 0
    for _ in range(15):
        interval_s = next_overload_s(interval_s, shedding=True)
    assert interval_s > 1
    for _ in range(120):
        interval_s = next_overload_s(interval_s, shedding=False)
    assert interval_s == 0


def test_a_covered_lens_is_unknown_and_ends_no_alert(rig):
    camera = rig(alerts=LIMIT)
    camera.see(150)
    status = camera.see(0, 20, rgb=np.full_like(camera.rgb, 90))
    assert (status.reason, status.zones["all"].people, status.zones["all"].level) == ("covered", None, "warning")
    assert camera.see(0, 6).zones["all"].level == "ok"


def test_old_readings_go_stale_and_the_gap_clears_nothing(rig):
    camera = rig(alerts=LIMIT)
    camera.see(150)
    camera.see(0)
    camera.now += 11
    assert camera.pipeline.status().reason == "stale"
    assert camera.see(0).zones["all"].level == "warning"


def test_a_blind_camera_is_reported_once_with_its_reason_and_so_is_its_return(rig):
    camera = rig()
    for _ in range(15):
        camera.see(0, rgb=np.zeros_like(camera.rgb))
        camera.pipeline.tick()
    camera.see(5)
    camera.pipeline.tick()
    events = [(event.to_json()["zone"], event.level, event.reason) for event in camera.events]
    assert events == [(None, "unknown", "the picture is too dark to count"), (None, "ok", None)]


def test_a_new_resolution_keeps_the_calibration_and_a_new_shape_voids_it(rig):
    camera = rig(
        calibration=CALIBRATION, zones={"z": {"floor": FLOOR, "alerts": {"warning": {"density": 0.2, "hold": 0}}}}
    )
    assert camera.see(300).zones["z"].density == camera.see(300, size=(1920, 1080)).zones["z"].density
    status = camera.see(0, 40, size=(640, 480))
    assert (status.zones["z"].measured, status.zones["z"].level, status.zones["all"].people) == (False, "warning", 0)
    assert "calibrate it again" in status.detail


def test_a_moved_camera_stays_unknown_through_a_restart_until_it_is_confirmed(rig):
    settings = {"zones": {"z": {"polygon": [[0, 0], [1, 0], [1, 1]]}}}
    camera = rig(**settings)
    camera.see(50, 3)
    shifted = np.roll(camera.rgb, 90, axis=1)
    assert camera.see(50, 10, rgb=shifted).reason == "moved"
    restarted = rig(**settings)
    assert restarted.see(50, 2, rgb=shifted).reason == "moved"
    restarted.pipeline.confirm_view()
    assert restarted.see(50, 10, rgb=shifted).reason is None


@pytest.mark.parametrize("version", [1, 2])
def test_a_view_of_an_earlier_format_still_says_that_the_camera_has_moved_and_knows_it_again(tmp_path, rig, version):
    views = ViewStore(tmp_path)
    views.remember("c", Path(__file__).with_name(f"view-format-{version}.npz").read_bytes())
    views.flush()
    camera = rig(zones={"z": {"polygon": [[0, 0], [1, 0], [1, 1]]}})
    assert camera.see(50, 9, rgb=np.roll(camera.rgb, 90, axis=1)).reason == "moved"
    assert camera.see(50, 4).reason is None


def test_it_stays_unknown_on_another_machine_too(tmp_path, crowd, link):
    settings = {"link": link, "zones": {"z": {"polygon": [[0, 0], [1, 0], [1, 1]]}}}
    here, shifted = Rig(tmp_path / "here", crowd.rgb, **settings), np.roll(crowd.rgb, 90, axis=1)
    here.see(50, 3)
    here.see(50, 10, rgb=shifted)
    assert Rig(tmp_path / "there", crowd.rgb, **settings).see(50, 2, rgb=shifted).reason == "moved"


def test_an_old_redis_dump_does_not_erase_that_a_camera_has_moved(tmp_path, crowd, link, redis_server):
    settings = {"link": link, "zones": {"z": {"polygon": [[0, 0], [1, 0], [1, 1]]}}}
    camera, shifted = Rig(tmp_path, crowd.rgb, **settings), np.roll(crowd.rgb, 90, axis=1)
    camera.see(50, 6)
    dump = redis_server.client.dump(keys.VIEWS)
    camera.see(50, 10, rgb=shifted)
    redis_server.client.restore(keys.VIEWS, 0, dump, replace=True)
    assert Rig(tmp_path, crowd.rgb, **settings).see(50, 2, rgb=shifted).reason == "moved"


def test_a_limit_that_is_removed_ends_its_alert_with_that_reason(rig):
    camera = rig(alerts=LIMIT)
    camera.see(150)
    camera.pipeline.configure(camera.site())
    camera.see(150, REMOVAL_GRACE_S + 1)
    assert camera.events[-1].reason == "its limit was removed from the config"
