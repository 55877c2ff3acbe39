"""Asking the running site for a drill. The worker of shard 0 raises it while our key exists."""

import time

from redis import Redis

from counting.errors import InputError
from crowdgauge.store import keys
from crowdgauge.store.alert_sync import read_standing
from crowdgauge.store.ledger import DRILL_PLACE, NOTHING_STANDING, Standing

ANSWER_WITHIN_S = 8


def start_drill(redis: Redis, seconds: int) -> Standing | None:
    """The alert that a worker raised, or None if none did. The key expires, so nothing can leave a drill running."""
    if redis.exists(keys.DRILL):
        raise InputError(f"a drill is already running; it ends in {max(redis.ttl(keys.DRILL), 0)} s")
    if not _await_level(redis, "ok"):  # or the end of the last drill would pass for the start of this one
        return None
    redis.set(keys.DRILL, 1, ex=ANSWER_WITHIN_S + seconds)
    if raised := _await_level(redis, "critical"):
        redis.expire(keys.DRILL, seconds)
    else:
        redis.delete(keys.DRILL)  # a worker that started later would raise it with nobody expecting it
    return raised


def _await_level(redis: Redis, level: str) -> Standing | None:
    deadline = time.monotonic() + ANSWER_WITHIN_S
    while time.monotonic() < deadline:
        if (standing := read_standing(redis).get(DRILL_PLACE, NOTHING_STANDING)).level == level:
            return standing
        time.sleep(0.1)
    return None
