"""A site's keys in Redis as lines of JSON. Redis's own dumps do not open across its versions and Valkey's."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from redis import Redis

from crowdgauge.store import keys, maps

OURS = "crowdgauge:*"
OF_RUNNING_PROCESSES = (keys.CLAIMS, keys.WORKERS, keys.RPC, keys.DRILL, keys.DRILL_ANSWERS, maps.key(""))
SHORTEST_LIFE_S = 120  # a status or a live map that is put back would pass for a fresh one
ENTRIES_AT_ONCE = 1000
BYTES_AS_TEXT = "latin-1"


def dump(redis: Redis) -> Iterator[bytes]:
    """Each line is a command that puts a part back."""
    for key in sorted(set(redis.scan_iter(OURS, 1000))):
        life_s = redis.ttl(key)
        if 0 <= life_s < SHORTEST_LIFE_S or key.decode(BYTES_AS_TEXT).startswith(OF_RUNNING_PROCESSES):
            continue
        for command in (*_commands(redis, key), *([[b"EXPIRE", key, b"%d" % life_s]] if life_s > 0 else [])):
            yield json.dumps([part.decode(BYTES_AS_TEXT) for part in command]).encode() + b"\n"


def parse(line: bytes) -> list[bytes]:
    command = [part.encode(BYTES_AS_TEXT) for part in json.loads(line)]
    if command[0] not in (b"SET", b"HSET", b"XADD", b"EXPIRE") or not command[1].startswith(OURS[:-1].encode()):
        raise ValueError("not a command that a backup holds")
    return command


def replace_with(redis: Redis, lines: Iterable[bytes]) -> None:
    """Keys of other programs in the same database are left alone."""
    with redis.pipeline(transaction=False) as pipeline:
        for key in redis.scan_iter(OURS, 1000):
            pipeline.unlink(key)
        for line in lines:
            pipeline.execute_command(*parse(line))
            if len(pipeline) >= ENTRIES_AT_ONCE:
                pipeline.execute()
        pipeline.execute()


def _commands(redis: Any, key: bytes) -> Iterator[list[bytes]]:
    kind = redis.type(key)
    if kind == b"string" and (value := redis.get(key)) is not None:
        yield [b"SET", key, value]
    elif kind == b"hash":
        yield from ([b"HSET", key, field, value] for field, value in redis.hscan_iter(key))
    elif kind == b"stream":
        after = b"-"
        while entries := redis.xrange(key, after, count=ENTRIES_AT_ONCE):
            yield from (
                [b"XADD", key, id, *(part for pair in fields.items() for part in pair)] for id, fields in entries
            )
            after = b"(" + entries[-1][0] if len(entries) == ENTRIES_AT_ONCE else b"+"
