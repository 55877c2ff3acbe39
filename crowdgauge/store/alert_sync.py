"""Bringing a worker's ledger and Redis into agreement."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict
from pathlib import Path

from redis import Redis

from crowdgauge.store import keys
from crowdgauge.store.keys import Place
from crowdgauge.store.ledger import NOTHING_STANDING, REDIS, Event, Ledger, Standing, place_of

APPLY_EVENTS = Path(__file__).with_name("apply_events.lua").read_text()
EVENTS_PER_CALL = 100


def send_events(redis: Redis, ledger: Ledger, history: int) -> None:
    pending = ledger.pending(REDIS)
    for start in range(0, len(pending), EVENTS_PER_CALL):
        events = pending[start : start + EVENTS_PER_CALL]
        states = (Standing(e["level"], e["sequence"], e["id"], e["time"], ledger.source) for e in events)
        _apply(redis, history, zip(map(place_of, events), states, events, strict=True))
        ledger.delivered(REDIS, events)


def reconcile(redis: Redis, ledger: Ledger, places: Collection[Place] | None = None) -> None:
    """Learn what other workers did, and restore what Redis forgot: at these places, or everywhere."""
    ledger.adopt(stored := read_standing(redis, places))
    standing = ledger.all_standing() if places is None else {place: ledger.standing(place) for place in places}
    unsent = {place_of(event) for event in ledger.pending(REDIS)}  # read second, so that it covers all of `standing`
    forgotten = [
        (place, ours, None)
        for place, ours in standing.items()
        if place not in unsent and ours.sequence > stored.get(place, NOTHING_STANDING).sequence
    ]
    if forgotten:
        _apply(redis, 0, forgotten)


def read_standing(redis: Redis, places: Collection[Place] | None = None) -> dict[Place, Standing]:
    states: dict[Place, bytes | str | None]
    if places is None:
        states = {keys.place(field): state for field, state in redis.hgetall(keys.ALERT_STATE).items()}
    else:
        states = dict(zip(places, redis.hmget(keys.ALERT_STATE, list(map(keys.field, places))), strict=True))
    return {place: Standing(**json.loads(state)) for place, state in states.items() if state}


def _apply(redis: Redis, history: int, changes: Iterable[tuple[Place, Standing, Event | None]]) -> None:
    arguments = [
        text
        for place, state, event in changes
        for text in (keys.field(place), json.dumps(asdict(state)), json.dumps(event) if event else "")
    ]
    redis.eval(APPLY_EVENTS, 3, keys.ALERT_STATE, keys.ALERTS, keys.CAMERA_ALERTS, keys.DELIVERED, history, *arguments)
