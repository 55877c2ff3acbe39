"""Where each worker serves its metrics, so that Prometheus can follow one that moves."""

import json

from redis import Redis

from crowdgauge.store import keys


def announce(redis: Redis, shard: str, address: str) -> None:
    """The entry never expires: a dead worker stays a target, and so shows as down."""
    redis.hset(keys.WORKERS, shard, json.dumps({"v": 1, "address": address}))


def addresses(redis: Redis, shards: list[str]) -> list[str]:
    return list(dict.fromkeys(json.loads(entry)["address"] for entry in redis.hmget(keys.WORKERS, shards) if entry))
