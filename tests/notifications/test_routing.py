"""Which destination hears of what, and when it is reminded."""

import pytest

from counting.errors import InputError
from crowdgauge.alerts.layout import layout_of
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import DRILL, CameraSubject, ZoneSubject
from crowdgauge.clock import ManualClock
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.site import site_from
from crowdgauge.coordinator.reminders import Reminders
from crowdgauge.notifications.notifier import destination_outboxes

PLATFORM, GATES = ZoneSubject("platform [4]", "all"), ZoneSubject("gates", "all")


class Routing:
    def __init__(self, gates=None, **destinations):
        cameras = {"platform [4]": "rtsp://h/1", "gates": {"url": "rtsp://h/2"} | (gates or {})}
        webhooks = [{"url": f"http://h/{name}", "name": name} | keys for name, keys in destinations.items()]
        self.site = site_from({"webhook": webhooks, "cameras": cameras, "timezone": "UTC"})
        self.clock, self.outboxes = ManualClock(1_800_000_000), destination_outboxes(LiveConfig(self.site))
        self.store = AlertStore("test", self.outboxes, self.clock)
        self.store.configure(layout_of(self.site))
        self.reminders = Reminders(self.store, self.clock)
        self.heard = {name: [] for name in destinations}

    def wait(self, seconds):
        for _ in range(seconds):
            self.clock.seconds += 1
            self.reminders.send_due(self.site)
            for outbox in self.outboxes:
                self.heard[outbox.name] += (events := outbox.pending())
                outbox.remove(events)

    def story(self, name):
        return [event.level if event.kind == "change" else event.kind for event in self.heard[name]]


def test_a_destination_hears_only_of_its_places_and_of_every_drill():
    routing = Routing(platforms={"cameras": "platform*"}, exact={"cameras": "platform [4]", "camera_events": False})
    for subject in (PLATFORM, GATES, DRILL):
        routing.store.record(subject, "critical")
    for camera in routing.site.cameras:
        routing.store.record(CameraSubject(camera), "unknown")
    routing.wait(1)
    assert {name: {event.subject for event in events} for name, events in routing.heard.items()} == {
        "platforms": {PLATFORM, DRILL, CameraSubject("platform [4]")},
        "exact": {PLATFORM, DRILL},
    }


def test_a_filter_that_matches_nothing_is_refused():
    with pytest.raises(InputError, match="platfrom"):
        Routing(platforms={"cameras": "platfrom*"})


def test_a_destination_for_criticals_hears_such_an_incident_to_its_end_and_no_other():
    routing = Routing(pager={"min_level": "critical"})
    for level in ("warning", "ok", "warning", "critical", "warning", "ok", "warning"):
        routing.store.record(GATES, level)
        routing.wait(1)
    assert routing.story("pager") == ["critical", "warning", "ok"]


def test_a_critical_is_repeated_and_escalated_until_it_is_acknowledged():
    routing = Routing(room={"repeat": "1m"}, manager={"after": "150s"}, quiet={"repeat": "never"})
    routing.store.record(GATES, "critical")
    routing.wait(149)
    assert (routing.story("room"), routing.story("manager")) == (["critical", "reminder", "reminder"], [])
    routing.wait(2)
    routing.store.acknowledge(routing.store.state(GATES).alert_id, "control room", "gates opened")
    routing.wait(1000)
    routing.store.record(GATES, "ok")
    routing.wait(1)
    assert {name: routing.story(name) for name in routing.heard} == {
        "room": ["critical", "reminder", "reminder", "acknowledgement", "ok"],
        "manager": ["escalation", "acknowledgement", "ok"],
        "quiet": ["critical", "acknowledgement", "ok"],
    }
    assert (routing.heard["manager"][1].who, routing.heard["manager"][1].note) == ("control room", "gates opened")


def test_an_alert_that_is_acknowledged_in_time_never_reaches_the_further_destination():
    routing = Routing(manager={"after": "3m"})
    routing.store.record(GATES, "critical")
    routing.wait(100)
    routing.store.acknowledge(routing.store.state(GATES).alert_id, "control room")
    routing.wait(1000)
    routing.store.record(GATES, "ok")
    routing.wait(1)
    assert routing.story("manager") == []


def test_a_warning_is_not_repeated():
    routing = Routing(room={})
    routing.store.record(GATES, "warning")
    routing.wait(1000)
    assert routing.story("room") == ["warning"]


def test_a_camera_that_is_out_of_service_sends_no_reminder_until_it_is_back():
    notice = {"until": "2027-01-15 08:20", "by": "maintenance", "reason": "painting"}  # 1,200 s from the start
    routing = Routing({"out_of_service": notice}, room={})
    routing.store.record(GATES, "critical")
    routing.wait(1190)
    assert routing.story("room") == ["critical"]
    routing.wait(20)
    assert routing.story("room") == ["critical", "reminder"]
