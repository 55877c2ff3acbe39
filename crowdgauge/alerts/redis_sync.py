"""Bringing an alert store and Redis into agreement."""

import json
import math
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from redis import Redis

from crowdgauge.alerts.events import AlertEvent
from crowdgauge.alerts.state import ACKNOWLEDGEMENT, NO_ALERT, Acknowledgement, AlertState
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import Subject, parse_subject, subject_key
from crowdgauge.store import keys
from crowdgauge.store.link import RedisLink

APPLY_EVENTS = Path(__file__).with_name("apply_events.lua").read_text()
EVENTS_PER_CALL = 100
RECONCILE_EVERY_S = 1


class AlertSync:
    """`own_subjects` is None for a process that follows every subject. Hundreds of workers cannot all do that."""

    def __init__(
        self, link: RedisLink, store: AlertStore, history: int, own_subjects: Callable[[], Collection[Subject]] | None
    ) -> None:
        self._link, self._store, self._history, self._own_subjects = link, store, history, own_subjects
        self._reconciled_at = -math.inf
        self._complete_for: object = None

    def run(self) -> None:
        self._link.attempt(self._run)

    def _run(self, redis: Redis) -> None:
        store, circumstances = self._store, (self._link.connections, self._store.layout)
        send_events(redis, store, self._history)
        if circumstances != self._complete_for:
            reconcile(redis, store)
        elif time.monotonic() - self._reconciled_at < RECONCILE_EVERY_S:
            return
        elif self._own_subjects:
            waiting = (subject for outbox in store.outboxes for subject in outbox.queues())
            reconcile(redis, store, {*self._own_subjects(), *waiting})
        else:
            reconcile(redis, store)
        self._reconciled_at, self._complete_for = time.monotonic(), circumstances


def send_events(redis: Redis, store: AlertStore, history: int) -> None:
    pending = store.for_redis.pending()
    for start in range(0, len(pending), EVENTS_PER_CALL):
        events = pending[start : start + EVENTS_PER_CALL]
        _apply(redis, history, ((event.subject, _state_after(event, store), event) for event in events))
        store.for_redis.remove(events)


def reconcile(redis: Redis, store: AlertStore, subjects: Collection[Subject] | None = None) -> None:
    """Learn what other processes did, and restore what Redis forgot: of these subjects, or of all."""
    stored, stored_acknowledgements = refresh(redis, store, subjects)
    states, queues = store.snapshot()
    ours = {subject: state for subject, state in states.items() if subjects is None or subject in subjects}
    forgotten = [
        (subject, state, None)
        for subject, state in ours.items()
        if subject not in queues[store.for_redis] and state.sequence > stored.get(subject, NO_ALERT).sequence
    ]
    if forgotten:
        _apply(redis, 0, forgotten)
    for id in _standing_ids(ours.values()) - stored_acknowledgements.keys():
        if acknowledgement := store.acknowledgement(id):
            redis.hsetnx(keys.ACKNOWLEDGEMENTS, id, ACKNOWLEDGEMENT.dump_json(acknowledgement))
    site_id = redis.get(keys.SITE_ID) or redis.set(keys.SITE_ID, store.site_id, nx=True, get=True)
    store.learn_site(site_id.decode() if isinstance(site_id, bytes) else store.site_id)


def refresh(
    redis: Redis, store: AlertStore, subjects: Collection[Subject] | None = None
) -> tuple[dict[Subject, AlertState], dict[str, Acknowledgement]]:
    """Learn what Redis holds, and return it."""
    store.learn_states(states := read_states(redis, subjects))
    store.learn_acknowledgements(acknowledgements := read_acknowledgements(redis, _standing_ids(states.values())))
    return states, acknowledgements


def read_states(redis: Redis, subjects: Collection[Subject] | None = None) -> dict[Subject, AlertState]:
    states: dict[Subject, bytes | str | None] = {}
    if subjects is None:
        states = {parse_subject(key): state for key, state in redis.hgetall(keys.ALERT_STATE).items()}
    elif subjects:
        states = dict(zip(subjects, redis.hmget(keys.ALERT_STATE, list(map(subject_key, subjects))), strict=True))
    return {subject: AlertState.loads(state) for subject, state in states.items() if state}


def read_acknowledgements(redis: Redis, alert_ids: Collection[str]) -> dict[str, Acknowledgement]:
    found = redis.hmget(keys.ACKNOWLEDGEMENTS, list(alert_ids)) if alert_ids else []
    return {id: ACKNOWLEDGEMENT.validate_json(entry) for id, entry in zip(alert_ids, found, strict=True) if entry}


def _standing_ids(states: Iterable[AlertState]) -> set[str]:
    return {state.alert_id for state in states if state.level != "ok" and state.alert_id}


def _state_after(event: AlertEvent, store: AlertStore) -> AlertState:
    newest = store.state(event.subject)
    return newest if newest.id == event.id else AlertState.after(event, store.source)


def _apply(redis: Redis, history: int, changes: Iterable[tuple[Subject, AlertState, AlertEvent | None]]) -> None:
    arguments = [
        text
        for subject, state, event in changes
        for text in (subject_key(subject), state.dumps(), json.dumps(event.to_json()) if event else "")
    ]
    names = keys.ALERT_STATE, keys.ALERTS, keys.CAMERA_ALERTS, keys.FOLLOW_UPS, keys.ACKNOWLEDGEMENTS
    redis.eval(APPLY_EVENTS, len(names), *names, keys.DELIVERED, history, *arguments)
