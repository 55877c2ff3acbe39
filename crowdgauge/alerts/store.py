"""A process's record of the site's alerts: each subject's state, who has seen it, and the events to deliver.

It is in memory, so that counting never waits. `persistence.py` keeps it on disk, and `redis_sync.py` shares it.
"""

import logging
import threading
import uuid
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from counting.errors import InputError
from crowdgauge.alerts import layout as layouts
from crowdgauge.alerts.events import SEVERITY, AlertEvent, EventLevel
from crowdgauge.alerts.layout import Layout
from crowdgauge.alerts.outbox import Outbox, Queues
from crowdgauge.alerts.state import (
    NO_ALERT,
    Acknowledgement,
    AlertState,
    Basis,
    change_event,
    event_id,
    follow_up_event,
)
from crowdgauge.alerts.subjects import Subject
from crowdgauge.alerts.wording import describe
from crowdgauge.clock import SYSTEM_CLOCK, Clock

log = logging.getLogger(__name__)

REDIS = "redis"
MAX_RECENT_EVENTS, MAX_ACKNOWLEDGEMENTS = 1000, 20_000


@dataclass(frozen=True, slots=True)
class Cause:
    """Why a level changed. The fields are an event's."""

    value: float | None = None
    limit: float | None = None
    measure: str | None = None
    reason: str | None = None
    withdrawn: bool = False


class AlertStore:
    def __init__(self, source: str, destinations: Sequence[Outbox] = (), clock: Clock = SYSTEM_CLOCK) -> None:
        self.source = source
        self.for_redis = Outbox(REDIS)
        self.outboxes = [self.for_redis, *destinations]
        self.changed = threading.Event()
        self.site_id = uuid.uuid4().hex
        self.knows_the_past = False  # it has heard from Redis, in this run or an earlier one
        self.layout: Layout = {}  # of the config, and of what has left it while an alert stands
        self._configured: Layout | None = None
        self._states: dict[Subject, AlertState] = {}
        self._recorded: dict[Subject, str] = {}
        self._acknowledgements: dict[str, Acknowledgement] = {}
        self._recent: deque[AlertEvent] = deque(maxlen=MAX_RECENT_EVENTS)
        self._clock, self._lock = clock, threading.RLock()

    def state(self, subject: Subject) -> AlertState:
        return self._states.get(subject, NO_ALERT)

    def states(self) -> dict[Subject, AlertState]:
        return self._states.copy()

    def snapshot(self) -> tuple[dict[Subject, AlertState], dict[Outbox, Queues]]:
        """The states, and the events that wait in each outbox, as of one moment."""
        with self._lock:
            return self.states(), {outbox: outbox.queues() for outbox in self.outboxes}

    def standing(self) -> dict[Subject, AlertState]:
        return {subject: state for subject, state in self.states().items() if state.level != "ok"}

    def acknowledgement(self, alert_id: str | None) -> Acknowledgement | None:
        return self._acknowledgements.get(alert_id or "")

    def acknowledgements(self) -> dict[str, Acknowledgement]:
        return self._acknowledgements.copy()

    def recent_events(self) -> list[AlertEvent]:
        """Those that this process has recorded."""
        return list(self._recent.copy())

    def is_configured(self, subject: Subject) -> bool:
        return self._configured is None or layouts.contains(self._configured, subject)

    def record(self, subject: Subject, level: EventLevel, cause: Cause = Cause(), basis: Basis = Basis()) -> None:  # noqa: B008
        with self._lock:
            before = self.state(subject)
            if level == before.level or not (cause.withdrawn or self.is_configured(subject)):
                return  # another thread was first, or the subject was renamed a moment ago
            seen = self.acknowledgement(before.alert_id)
            event = replace(
                change_event(subject, before, level, self._clock.time(), self.site_id, seen),
                value=None if cause.value is None else round(cause.value, 2),
                limit=cause.limit,
                measure=cause.measure,
                reason=cause.reason,
                withdrawn=cause.withdrawn,
            )
            self._states[subject], self._recorded[subject] = AlertState.after(event, self.source, basis), event.id
            self._post(event)
        log.log(logging.INFO if level == "ok" else logging.WARNING, "%s", describe(event))

    def acknowledge(self, alert_id: str, who: str, note: str | None = None) -> None:
        """The first acknowledgement stands. It changes no level."""
        with self._lock:
            subjects = [subject for subject, state in self.standing().items() if state.alert_id == alert_id]
            if not (subject := next(filter(self.is_configured, subjects), None)):
                raise InputError("That alert has changed or ended.")
            if self.acknowledgement(alert_id):
                return
            id, now = event_id(alert_id, "acknowledgement"), round(self._clock.time(), 3)
            event = follow_up_event(subject, self.state(subject), "acknowledgement", id, now)
            self.learn_acknowledgements({alert_id: Acknowledgement(who, now, note)})
            self._post(event := replace(event, who=who, note=note))
        log.info("%s", describe(event))

    def retire(self, subject: Subject) -> None:
        """Ends, with no event, an alert that goes on under another name."""
        with self._lock:
            state = self.state(subject)
            self._states[subject] = replace(state, level="ok", sequence=state.sequence + 1, withdrawn=True)
        self.changed.set()

    def configure(self, layout: Layout) -> dict[Subject, Subject]:
        """Carries alerts across renames, and returns the new name of each subject that has one.

        The old name keeps its state for now, since another worker may have yet to read the new config.
        """
        with self._lock:
            renamed = dict(layouts.renames(self.layout, layout))
            for old, new in renamed.items():
                theirs, ours = self.state(old), self.state(new)
                if (theirs.time or 0) > (ours.time or 0):
                    self._states[new] = replace(theirs, sequence=max(theirs.sequence, ours.sequence) + 1)
                for outbox in self.outboxes:
                    outbox.rename(old, new)
            self._configured = layout
            self.layout = layouts.with_departed(
                layout, self.layout, lambda subject: subject not in renamed and self.state(subject).level != "ok"
            )
        self.changed.set()
        return renamed

    def learn_site(self, site_id: str) -> None:
        if (self.site_id, self.knows_the_past) != (site_id, True):
            self.site_id, self.knows_the_past = site_id, True
            self.changed.set()

    def learn_states(self, stored: Mapping[Subject, AlertState]) -> None:
        """Takes over what is known better elsewhere, except where our own news has yet to reach Redis."""
        with self._lock:
            unsent = self.for_redis.queues()
            for subject, theirs in stored.items():
                ours = self.state(subject)
                if subject not in unsent and theirs.sequence >= ours.sequence and theirs != ours:
                    self._states[subject] = theirs
                    self.changed.set()

    def learn_acknowledgements(self, stored: Mapping[str, Acknowledgement]) -> None:
        with self._lock:
            if not stored.items() <= self._acknowledgements.items():
                self._acknowledgements |= stored
                for oldest in list(self._acknowledgements)[:-MAX_ACKNOWLEDGEMENTS]:
                    del self._acknowledgements[oldest]
                self.changed.set()

    def is_outdated(self, event: AlertEvent, behind: Sequence[AlertEvent]) -> bool:
        """Whether it would mislead by now, since a later change that another process sent may have arrived first."""
        state = self.state(event.subject)
        if event.kind in ("reminder", "escalation"):
            stands = (state.alert_id, state.level) == (event.alert_id, event.level)
            return not stands or self.acknowledgement(event.alert_id) is not None
        ours = state.id == self._recorded.get(event.subject) or any(later.id == state.id for later in behind)
        if ours or state.sequence <= event.sequence:
            return False
        if event.kind == "acknowledgement":
            return state.level != event.level
        return SEVERITY[event.level] < min(SEVERITY[event.previous], SEVERITY[state.level])

    def _post(self, event: AlertEvent) -> None:
        self._recent.append(event)
        for outbox in self.outboxes:
            if outbox.accepts(event):
                outbox.add(event)
        self.changed.set()
