"""One destination: its outbox, its channel, and the tasks that move events from one to the other."""

import logging
import time
from collections.abc import Callable

from crowdgauge.alerts.outbox import Outbox
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import DRILL
from crowdgauge.notifications.channel import Answer, Channel, Message, Outcome
from crowdgauge.notifications.scheduling import DeliverySchedule
from crowdgauge.tasks import Task

log = logging.getLogger(__name__)

MESSAGES_AT_ONCE = 4
PAUSE_S = 0.25


class Sender:
    def __init__(self, outbox: Outbox, channel: Channel, store: AlertStore, console_url: Callable[[], str]) -> None:
        self.outbox, self.channel = outbox, channel
        self._schedule, self._console_url = DeliverySchedule(outbox, store.is_outdated), console_url
        self._drill_answer: tuple[str | None, Answer] | None = None
        self._failing = False

    def tasks(self) -> list[Task]:
        return [Task(f"sending to {self.outbox.name}", self.send_due, PAUSE_S, self.outbox.news)] * MESSAGES_AT_ONCE

    def answer_to_drill(self, drill_id: str) -> Answer | None:
        return answered[1] if (answered := self._drill_answer) and answered[0] == drill_id else None

    def send_due(self) -> None:
        """Until one fails, so that a destination that is down is not asked for every subject in a rush."""
        while events := self._schedule.take(time.monotonic()):
            answer = Answer(Outcome.REFUSED, "the message could not be made")
            try:
                answer = self.channel.send(Message(events, self._console_url()))
            finally:
                self._schedule.settle(events, answer.outcome, time.monotonic())
            if events[0].subject == DRILL:
                self._note_drill(events[0].id, answer)
            self._report(answer)
            if answer.outcome is not Outcome.TAKEN:
                return

    def _note_drill(self, event_id: str, answer: Answer) -> None:
        """A drill that waits behind an earlier one, which fails, has the same answer."""
        waiting = self.outbox.queues().get(DRILL, ())
        failed = answer.outcome is not Outcome.TAKEN and waiting
        self._drill_answer = waiting[-1].id if failed else event_id, answer

    def _report(self, answer: Answer) -> None:
        failing = answer.outcome is not Outcome.TAKEN
        if failing and not self._failing:
            log.warning("%s failed (%s); trying again until it works", self.outbox.name, answer.text)
        elif self._failing and not failing:
            log.info("%s takes events again", self.outbox.name)
        self._failing = failing
