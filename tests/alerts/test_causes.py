"""Only the crowd gives an all-clear, and every other end of an alert says what happened."""

import numpy as np
import pytest

from crowdgauge.alerts.event_log import EventLog
from crowdgauge.alerts.layout import layout_of
from crowdgauge.alerts.redis_sync import AlertSync
from crowdgauge.alerts.subjects import CameraSubject, ZoneSubject
from crowdgauge.alerts.wording import describe
from crowdgauge.config.live import REMOVAL_GRACE_S
from crowdgauge.config.site import site_from
from crowdgauge.coordinator.removals import Removals
from tests.crowdgauge.test_pipeline import CALIBRATION
from tests.support.rig import Rig

QUICK = {"hold": 0, "clear_hold": 2}
LEFT = {"polygon": [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]}


def limits(**people):
    return {level: {"people": value} | QUICK for level, value in people.items()}


@pytest.fixture
def rig(tmp_path, crowd):
    return lambda **settings: Rig(tmp_path, crowd.rgb, **settings)


def test_a_raised_limit_withdraws_the_alert_and_says_so(rig):
    camera = rig(alerts=limits(critical=16))
    camera.see(97)
    camera.pipeline.configure(camera.site(alerts=limits(critical=300)))
    camera.see(97, 5)
    event = camera.events[-1]
    assert (event.level, event.all_clear) == ("ok", False)
    assert "limit raised from 16 to 300" in describe(event) and "OK" not in describe(event)


def test_a_crowd_that_leaves_as_its_limit_is_raised_still_gives_an_all_clear(rig):
    camera = rig(alerts=limits(critical=16))
    camera.see(97)
    camera.pipeline.configure(camera.site(alerts=limits(critical=300)))
    camera.see(3, 5)
    assert camera.events[-1].all_clear


def test_a_schedule_that_raises_the_limit_gives_no_all_clear(rig):
    match_day = {"dates": "2027-01-15", "from": "08:01", "people": 300}  # the rig starts at 08:00 on that day
    camera = rig(alerts={"critical": {"people": 50, "schedule": [match_day]} | QUICK})
    assert camera.see(97, 59).zones["all"].level == "critical"
    camera.see(97, 6)
    assert (camera.events[-1].all_clear, camera.events[-1].reason) == (False, "limit raised from 50 to 300")


def test_a_new_mask_gives_no_all_clear(rig):
    camera = rig(alerts=limits(critical=80))
    camera.see(97, 3)
    camera.pipeline.configure(camera.site(alerts=limits(critical=80), masks=[LEFT["polygon"]]))
    camera.see(97, 5)
    assert (camera.events[-1].level, camera.events[-1].all_clear) == ("ok", False)


def test_easing_gives_the_limit_of_the_level_that_stands(rig):
    camera = rig(alerts=limits(warning=80, critical=150))
    camera.see(160)
    camera.see(97, 5)
    assert (camera.events[-1].level, camera.events[-1].value, camera.events[-1].limit) == ("warning", 97, 80)


def test_a_cameras_return_says_that_its_alert_still_stands(rig):
    camera = rig(alerts=limits(critical=80))
    camera.see(97)
    for rgb in [np.zeros_like(camera.rgb)] * 15 + [camera.rgb] * 3:
        camera.see(97, rgb=rgb)
        camera.pipeline.tick()
    assert "sees again; CRITICAL still stands" in describe(camera.events[-1])
    assert not any(event.all_clear for event in camera.events)


def test_a_limit_that_leaves_the_config_for_a_moment_ends_nothing(rig):
    camera = rig(alerts=limits(critical=80))
    camera.see(97)
    camera.pipeline.configure(camera.site())
    camera.see(97, REMOVAL_GRACE_S - 1)
    camera.pipeline.configure(camera.site(alerts=limits(critical=80)))
    camera.see(97, 60)
    assert [event.level for event in camera.events] == ["critical"]


def test_either_of_two_limits_raises_a_level_and_both_must_clear(rig):
    camera = rig(calibration=CALIBRATION)
    density = camera.see(100).zones["all"].peak_density
    both = {"critical": {"people": 1000, "density": 0.9 * density, "clear": {"people": 20}} | QUICK}
    camera.pipeline.configure(camera.site(calibration=CALIBRATION, alerts=both))
    assert camera.see(100, 2).zones["all"].level == "critical" and camera.events[-1].measure == "density"
    assert camera.see(30, 10).zones["all"].level == "critical"
    assert camera.see(10, 10).zones["all"].level == "ok"


def test_a_camera_that_is_out_of_service_is_never_ok_pages_nobody_and_comes_back(rig):
    notice = {"until": "2027-01-15 08:01", "by": "maintenance", "reason": "painting"}
    camera = rig(alerts=limits(critical=80), out_of_service=notice)
    for _ in range(59):
        status = camera.see(97)
        camera.pipeline.tick()
    assert (status.reason, status.zones["all"].measured, camera.events) == ("out_of_service", False, [])
    assert "by maintenance: painting" in status.detail
    assert camera.see(97, 3).zones["all"].level == "critical"


def test_a_worker_with_no_past_and_no_redis_knows_no_level_until_its_readings_settle_it(rig):
    camera = rig(alerts=limits(critical=100))
    assert not camera.pipeline.status().zones["all"].level_known
    assert not camera.see(90, 30).zones["all"].level_known  # an alert would stand at this value
    assert camera.see(10, 5).zones["all"].level_known


class Renaming:
    def __init__(self, rig):
        self.store = rig().alerts
        self.removals = Removals(self.store, still_watched=lambda _: False)
        self.configure({"gates": {"url": "rtsp://h/1", "zones": {"left": LEFT}}})
        self.store.record(ZoneSubject("gates", "left"), "critical")
        self.removals.sweep(0)

    def configure(self, cameras):
        self.store.configure(layout_of(site_from({"cameras": cameras})))

    def wait(self, seconds):
        for now in range(1, seconds + 1):
            self.removals.sweep(now)


@pytest.mark.parametrize(("camera", "zone"), [("barriers", "left"), ("gates", "west"), ("barriers", "west")])
@pytest.mark.parametrize("stalls", [False, True])
def test_a_rename_carries_the_alert_and_its_acknowledgement_with_no_event(rig, camera, zone, stalls):
    site = Renaming(rig)
    alert_id = site.store.state(ZoneSubject("gates", "left")).alert_id
    site.store.acknowledge(alert_id, "control room")
    if stalls:
        site.configure({})
    site.configure({camera: {"url": "rtsp://h/1", "zones": {zone: LEFT}}})
    site.wait(REMOVAL_GRACE_S + 2)
    assert {subject: state.alert_id for subject, state in site.store.standing().items()} == {
        ZoneSubject(camera, zone): alert_id
    }
    assert [event.kind for event in site.store.recent_events()] == ["change", "acknowledgement"]


def test_a_renamed_camera_lists_the_alert_that_it_carried_over(rig, link):
    site = Renaming(rig)
    AlertSync(link, site.store, 100, None).run()
    site.configure({"barriers": {"url": "rtsp://h/1", "zones": {"left": LEFT}}})
    assert [event.level for event in EventLog(link, site.store).recent("barriers", 10)] == ["critical"]
    assert EventLog(link, site.store).recent("another", 10) == []


def test_a_removed_zone_is_withdrawn_only_after_the_grace_period(rig):
    site = Renaming(rig)
    site.configure({"gates": "rtsp://h/1"})
    site.wait(REMOVAL_GRACE_S)
    assert len(site.store.recent_events()) == 1
    site.wait(REMOVAL_GRACE_S + 2)
    event = site.store.recent_events()[-1]
    assert (event.all_clear, event.reason) == (False, "the zone was removed from the config")
    assert site.store.is_configured(CameraSubject("gates")) and "OK" not in describe(event)
