"""Repeating a critical alert that nobody has acknowledged, and passing it on to further destinations."""

from dataclasses import replace

from crowdgauge.alerts.events import Kind
from crowdgauge.alerts.state import AlertState, event_id, follow_up_event
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import DRILL, Subject, ZoneSubject
from crowdgauge.clock import Clock
from crowdgauge.config.destinations import Destination
from crowdgauge.config.site import Site


class Reminders:
    def __init__(self, alerts: AlertStore, clock: Clock) -> None:
        self._alerts, self._clock = alerts, clock
        self._raised_at: dict[str | None, float] = {}  # on the monotonic clock, which nobody can set back
        self._sent: dict[tuple[str | None, str], int] = {}  # the last number, for each alert and destination

    def send_due(self, site: Site) -> None:
        monotonic, now = self._clock.monotonic(), self._clock.time()
        waiting = {
            subject: state for subject, state in self._alerts.standing().items() if self._waits(subject, state, site)
        }
        self._raised_at = {
            state.alert_id: self._raised_at.get(state.alert_id, monotonic - max(now - (state.time or now), 0))
            for state in waiting.values()
        }
        self._sent = {key: number for key, number in self._sent.items() if key[0] in self._raised_at}
        destinations = site.destinations
        for outbox in (outbox for outbox in self._alerts.outboxes if outbox.name in destinations):
            destination, queues = destinations[outbox.name], outbox.queues()
            for subject, state in waiting.items():
                waited_s, key = monotonic - self._raised_at[state.alert_id], (state.alert_id, outbox.name)
                number = reminders_due(destination, waited_s)
                if number <= self._sent.get(key, 0) or subject in queues:  # one that is failing needs no more to send
                    continue
                kind: Kind = "escalation" if destination.after and key not in self._sent else "reminder"
                event = follow_up_event(subject, state, kind, event_id(*key, number), now)
                if outbox.accepts(event := replace(event, unacknowledged_seconds=round(waited_s, 1))):
                    outbox.add(event)
                    self._sent[key] = number

    def _waits(self, subject: Subject, state: AlertState, site: Site) -> bool:
        if state.level != "critical" or subject == DRILL or self._alerts.acknowledgement(state.alert_id):
            return False
        if isinstance(subject, ZoneSubject) and subject.camera in site.cameras:
            return self._alerts.is_configured(subject) and not site.out_of_service(subject.camera, self._clock.time())
        return self._alerts.is_configured(subject)


def reminders_due(destination: Destination, waited_s: float) -> int:
    """How many it should have had by now. For a destination with `after`, the first is the escalation."""
    first_s = destination.after or destination.repeat
    if first_s is None or waited_s < first_s:
        return 0
    return 1 + (int((waited_s - first_s) // destination.repeat) if destination.repeat else 0)
