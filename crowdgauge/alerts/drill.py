"""Asking the running site for a drill. Its coordinator raises one while our key exists."""

import json
import time
from collections.abc import Callable, Mapping

from redis import Redis

from counting.errors import InputError
from crowdgauge.alerts.redis_sync import read_states
from crowdgauge.alerts.state import NO_ALERT, AlertState
from crowdgauge.alerts.subjects import DRILL
from crowdgauge.store import keys

ANSWER_WITHIN_S = 8
DESTINATIONS_ANSWER_WITHIN_S = 40

Answers = Mapping[str, tuple[bool, str] | None]  # whether each destination took it, and what it said; None until then


def start_drill(redis: Redis, seconds: int) -> AlertState | None:
    """The alert that was raised, or None if none was. The key expires, so nothing can leave a drill running."""
    if redis.exists(keys.DRILL):
        raise InputError(f"a drill is already running; it ends in {max(redis.ttl(keys.DRILL), 0)} s")
    if not _await_level(redis, "ok"):  # or the end of the last drill would pass for the start of this one
        return None
    redis.set(keys.DRILL, 1, ex=ANSWER_WITHIN_S + seconds)
    if raised := _await_level(redis, "critical"):
        redis.expire(keys.DRILL, seconds)
    else:
        redis.delete(keys.DRILL)  # a site that started later would raise it with nobody expecting it
    return raised


def publish_answers(redis: Redis, drill_id: str, answers: Answers) -> None:
    redis.set(keys.DRILL_ANSWERS, json.dumps({"v": 1, "id": drill_id, "answers": answers}), ex=600)


def await_answers(redis: Redis, drill_id: str | None) -> Answers:
    def read() -> Answers | None:
        stored = json.loads(redis.get(keys.DRILL_ANSWERS) or "{}")
        return stored["answers"] if stored.get("id") == drill_id else None

    complete = _poll(read, lambda found: found is not None and all(found.values()), DESTINATIONS_ANSWER_WITHIN_S)
    return complete or read() or {}


def _await_level(redis: Redis, level: str) -> AlertState | None:
    def read() -> AlertState:
        return read_states(redis, [DRILL]).get(DRILL, NO_ALERT)

    return _poll(read, lambda state: state.level == level, ANSWER_WITHIN_S)


def _poll[Found](read: Callable[[], Found], wanted: Callable[[Found], bool], seconds: float) -> Found | None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if wanted(found := read()):
            return found
        time.sleep(0.1)
    return None
