"""The order in which one destination gets its events, with the time given."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdgauge.alerts.outbox import Outbox
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import CameraSubject, ZoneSubject
from crowdgauge.clock import ManualClock
from crowdgauge.notifications.channel import Message, Outcome
from crowdgauge.notifications.scheduling import GATHER_S, MAX_BURST, DeliverySchedule

GATES, STAIRS = ZoneSubject("gates", "all"), ZoneSubject("stairs", "all")


class Destination:
    def __init__(self):
        self.clock, self.outbox = ManualClock(1_800_000_000), Outbox("webhook")
        self.store = AlertStore("test", [self.outbox], self.clock)
        self.schedule = DeliverySchedule(self.outbox, self.store.is_outdated)
        self.messages = []

    @property
    def events(self):
        return [event for message in self.messages for event in message]

    def take(self):
        return self.schedule.take(self.clock.seconds)

    def run(self, seconds, answer=lambda _: Outcome.TAKEN):
        for _ in range(2 * seconds):
            self.clock.seconds += 0.5
            while events := self.take():
                self.schedule.settle(events, outcome := answer(events), self.clock.seconds)
                if outcome is not Outcome.TAKEN:
                    break
                self.messages.append(events)

    def blind(self, cameras):
        for number in range(cameras):
            self.store.record(CameraSubject(f"camera-{number}"), "unknown")


@pytest.fixture
def destination():
    return Destination()


def test_a_critical_goes_before_500_camera_events_and_a_warning(destination):
    destination.blind(500)
    destination.store.record(STAIRS, "warning")
    destination.store.record(GATES, "critical")
    destination.run(3)
    assert [(event.subject, event.level) for event in destination.events[:2]] == [
        (GATES, "critical"),
        (STAIRS, "warning"),
    ]
    assert [len(message) for message in destination.messages[2:]] == [MAX_BURST, MAX_BURST, 100]


def test_a_critical_does_not_wait_for_a_burst_that_is_being_sent(destination):
    destination.blind(500)
    destination.take()
    destination.clock.seconds += GATHER_S
    assert len(destination.take()) == MAX_BURST and not destination.take()
    destination.store.record(GATES, "critical")
    assert [event.subject for event in destination.take()] == [GATES]


def test_a_burst_is_one_message_that_lists_every_camera(destination):
    destination.blind(150)
    destination.run(3)
    [events] = destination.messages
    body = Message(events, "https://crowd.example").to_json()
    assert body["text"].startswith("150 cameras: UNKNOWN\n") and "and 130 more" in body["text"]
    assert {event["camera"] for event in body["events"]} == {f"camera-{number}" for number in range(150)}


def test_a_burst_that_is_refused_for_its_size_is_split(destination):
    destination.blind(150)
    destination.run(60, lambda events: Outcome.REFUSED if len(events) > 40 else Outcome.TAKEN)
    assert len(destination.events) == 150


def test_an_alert_that_is_refused_for_an_hour_is_still_sent(destination):
    destination.store.record(GATES, "critical")
    destination.run(3600, lambda _: Outcome.REFUSED)
    destination.run(10)
    assert [event.level for event in destination.events] == ["critical"]


@pytest.mark.parametrize("failure", [Outcome.REFUSED, Outcome.UNANSWERED])
def test_a_warning_that_always_fails_does_not_keep_the_critical_back(destination, failure):
    destination.store.record(GATES, "warning")
    destination.store.record(GATES, "critical")
    destination.run(20, lambda events: failure if events[0].level == "warning" else Outcome.TAKEN)
    assert [event.level for event in destination.events] == ["critical"] and not len(destination.outbox)


def test_a_zone_that_is_refused_holds_up_no_other(destination):
    destination.store.record(GATES, "critical")
    destination.store.record(STAIRS, "warning")
    destination.run(2, lambda events: Outcome.REFUSED if events[0].subject == GATES else Outcome.TAKEN)
    assert [event.subject for event in destination.events] == [STAIRS]


def test_a_destination_that_was_unreachable_gets_every_event_in_order(destination):
    for level in ("warning", "critical", "ok", "warning"):
        destination.store.record(GATES, level)
        destination.run(600, lambda _: Outcome.UNREACHABLE)
    destination.run(15)
    assert [event.level for event in destination.events] == ["warning", "critical", "ok", "warning"]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([GATES, STAIRS]),
            st.sampled_from(["ok", "warning", "critical"]),
            st.sampled_from(list(Outcome)),
            st.sampled_from([0, 1, 12, 320]),
        ),
        max_size=12,
    )
)
def test_whatever_fails_each_zones_events_keep_their_order_and_the_last_arrives(story):
    destination = Destination()
    for subject, level, outcome, seconds in story:
        destination.store.record(subject, level)
        destination.run(seconds, lambda _, outcome=outcome: outcome)
    destination.run(30)
    for subject, state in destination.store.states().items():
        numbers = [event.sequence for event in destination.events if event.subject == subject]
        assert numbers == sorted(set(numbers)) and numbers[-1] == state.sequence
    assert not len(destination.outbox)
