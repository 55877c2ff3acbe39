"""Raising the drill that `alerts test` asks for, and telling it what each destination answered."""

from collections.abc import Mapping

from redis import Redis

from crowdgauge.alerts.drill import publish_answers
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import DRILL
from crowdgauge.notifications.channel import Outcome
from crowdgauge.notifications.sender import Sender
from crowdgauge.store import keys
from crowdgauge.store.link import RedisLink


class Drills:
    def __init__(self, link: RedisLink, alerts: AlertStore, senders: Mapping[str, Sender]) -> None:
        self._link, self._alerts, self._senders = link, alerts, senders

    def run(self) -> None:
        """A drill also ends when Redis goes down, since its key can then not be seen to expire."""
        if not self._link.attempt(self._run_if_asked):
            self._alerts.record(DRILL, "ok")

    def _run_if_asked(self, redis: Redis) -> bool:
        if not redis.exists(keys.DRILL):
            return False
        self._alerts.record(DRILL, "critical")
        drill_id = self._alerts.state(DRILL).id or ""
        answers = {name: sender.answer_to_drill(drill_id) for name, sender in self._senders.items()}
        publish_answers(
            redis,
            drill_id,
            {name: (each.outcome is Outcome.TAKEN, each.text) if each else None for name, each in answers.items()},
        )
        return True
