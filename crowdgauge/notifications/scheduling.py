"""Which of a destination's waiting events to send next. It is given the time.

Order is kept for each subject alone, so that no subject holds up another. Crowd alerts go before camera events.
"""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crowdgauge.alerts.events import SEVERITY, AlertEvent
from crowdgauge.alerts.outbox import Outbox, Queues
from crowdgauge.alerts.subjects import CameraSubject, Subject
from crowdgauge.notifications.channel import Outcome

FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 10
GATHER_S = 1.5  # a recorder's cameras are found offline within about a second of each other
MIN_BURST, MAX_BURST = 4, 200
# How long an event that keeps failing may hold up a later one of its subject: a more severe one, and any other.
PATIENCE_BEFORE_WORSE_S, PATIENCE_S = 10, 300

Events = tuple[AlertEvent, ...]


@dataclass(frozen=True, slots=True)
class Retry:
    failing_since: float
    delay_s: float
    due: float
    newest_id: str  # a newer event is worth an attempt at once
    overtake: bool = False  # the next attempt offers the newest event in place of the oldest


class DeliverySchedule:
    def __init__(self, outbox: Outbox, is_outdated: Callable[[AlertEvent, Sequence[AlertEvent]], bool]) -> None:
        self._outbox, self._is_outdated = outbox, is_outdated
        self._sending: set[Subject] = set()
        self._retries: dict[Subject, Retry] = {}
        self._gathering_since, self._burst_size = math.inf, MAX_BURST
        self._lock = threading.Lock()

    def take(self, now: float) -> Events:
        """The events of one message, or none. Each call that gives some needs a call to `settle`."""
        with self._lock:
            due = self._due(now)
            crowds = [queue for subject, queue in due.items() if not isinstance(subject, CameraSubject)]
            events = self._most_urgent(crowds) if crowds else self._camera_events(list(due.values()), now)
            self._sending.update(event.subject for event in events)
            return events

    def settle(self, events: Events, outcome: Outcome, now: float) -> None:
        with self._lock:
            queues = self._outbox.queues()
            for event in events:
                self._sending.discard(event.subject)
                queue = queues.get(event.subject, ())
                if event not in queue:  # its subject has been renamed
                    continue
                if outcome is Outcome.TAKEN:
                    self._retries.pop(event.subject, None)
                    self._outbox.remove(queue[: queue.index(event)], given_up=True)
                    self._outbox.remove([event])
                else:
                    self._retry_later(event, queue, outcome, now)
            if len(events) > 1 and outcome is Outcome.REFUSED:  # it may be too large
                self._burst_size = len(events) // 2
            elif not self._retries:
                self._burst_size = MAX_BURST

    def _due(self, now: float) -> Queues:
        queues, due = self._outbox.queues(), {}
        self._retries = {subject: retry for subject, retry in self._retries.items() if subject in queues}
        for subject, queue in queues.items():
            retry = self._retries.get(subject)
            if subject in self._sending or (retry and now < retry.due and queue[-1].id == retry.newest_id):
                continue
            if self._is_outdated(queue[0], queue):
                self._outbox.remove(queue[:1])
                self._outbox.news.set()
            else:
                due[subject] = queue
        return due

    def _most_urgent(self, queues: list[Events]) -> Events:
        """What has not been tried goes before what has failed, and a change before a reminder."""

        def urgency(queue: Events) -> tuple[int, bool, bool, float]:
            retry = self._retries.get(queue[0].subject)
            return (
                SEVERITY[queue[-1].level],
                queue[-1].kind == "change",
                not retry,
                -(retry.due if retry else queue[0].time),
            )

        return (self._offer(max(queues, key=urgency)),)

    def _camera_events(self, queues: list[Events], now: float) -> Events:
        """One message at a time, so that the other senders stay free for a crowd."""
        if any(isinstance(subject, CameraSubject) for subject in self._sending):
            return ()
        self._gathering_since = min(self._gathering_since, now) if queues else math.inf
        if now - self._gathering_since < GATHER_S:
            return ()
        offers = sorted(map(self._offer, queues), key=lambda event: event.subject in self._retries)
        alike = [event for event in offers if event.level == offers[0].level]
        return tuple(alike[: self._burst_size] if len(alike) >= MIN_BURST else alike[:1])

    def _offer(self, queue: Events) -> AlertEvent:
        retry = self._retries.get(queue[0].subject)
        return _newest_change(queue) if retry and retry.overtake else queue[0]

    def _retry_later(self, failed: AlertEvent, queue: Events, outcome: Outcome, now: float) -> None:
        """An event is given up only when the destination takes a later one of its subject, or may have had it."""
        before, newest = self._retries.get(failed.subject), _newest_change(queue)
        since = before.failing_since if before and outcome is not Outcome.UNREACHABLE else now
        worse = SEVERITY[newest.level] > SEVERITY[failed.level]
        overdue = now - since >= (PATIENCE_BEFORE_WORSE_S if worse else PATIENCE_S)
        if outcome is Outcome.UNANSWERED and len(queue) > 1 and failed == queue[0] and (worse or overdue):
            self._outbox.remove([failed])
            self._retries.pop(failed.subject, None)
            return
        overtake = overdue and failed == queue[0] and failed != newest
        delay_s = min(2 * before.delay_s, LONGEST_RETRY_S) if before else FIRST_RETRY_S
        self._retries[failed.subject] = Retry(
            since, delay_s, now if overtake else now + delay_s, queue[-1].id, overtake
        )


def _newest_change(queue: Events) -> AlertEvent:
    return next((event for event in reversed(queue) if event.kind == "change"), queue[0])
