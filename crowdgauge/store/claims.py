"""Keeping a second site out of a running site's `data_dir` and Redis database, where it could end real alerts."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter
from redis import Redis

from counting.errors import InputError
from counting.files import write_atomically
from crowdgauge.store import keys

LEASE_S = 8
WAIT_FOR_PREDECESSOR_S = 3


@dataclass(frozen=True, slots=True)
class Claim:
    """Who a running process is. It holds no secret."""

    process: str  # unique
    host: str
    config: str | None  # the file's path; None for cameras that were given as arguments
    shard: str
    sharded: bool
    settings: str  # a checksum of the cameras, their limits and the destinations
    cameras: frozenset[str]  # a sample of their checksums, chosen so that similar sites choose the same
    started: float
    expires: float = 0  # on Redis's clock
    v: int = 1

    def same_site_as(self, other: Claim) -> bool:
        """Copies of one config are one site. So are two editions of it, while a change reaches the workers in turn."""
        if self.settings == other.settings:
            return True
        same_path = self.config is not None and self.config == other.config
        if same_path and self.host == other.host:
            return True
        sibling_shards = self.sharded and other.sharded and self.shard != other.shard
        cameras_in_common = not self.cameras.isdisjoint(other.cameras) or not (self.cameras and other.cameras)
        return (same_path or sibling_shards) and cameras_in_common

    def __str__(self) -> str:
        return f"{self.config or 'crowdgauge run URL'} on {self.host}"


CLAIM = TypeAdapter(Claim)


class DataDirClaims:
    """A running process holds its shard's lock, and keeps its claim beside it."""

    def __init__(self, data_dir: Path) -> None:
        self._data_dir, self._folder = data_dir, data_dir / "running"

    @contextlib.contextmanager
    def held_by(self, claim: Claim) -> Iterator[None]:
        own = self._lock(claim.shard)
        with FileLock(self._folder / "starting.lock"):
            for path in self._folder.glob("*.json"):
                other = CLAIM.validate_json(path.read_bytes())
                if not claim.same_site_as(other) and self._is_running(other.shard):
                    raise InputError(
                        f"data_dir: {self._data_dir} is in use by another site, {other}; "
                        'give this config a "data_dir" of its own'
                    )
            try:
                own.acquire(WAIT_FOR_PREDECESSOR_S)
            except Timeout:
                raise InputError(
                    f"data_dir: {self._data_dir} is in use, since this site is running already; "
                    "stop it, or give each worker its own --shard"
                ) from None
            self.update(claim)
        try:
            yield
        finally:
            own.release()

    def update(self, claim: Claim) -> None:
        with contextlib.suppress(OSError):  # a full disk must not keep the cameras from being watched
            write_atomically(self._folder / f"{claim.shard}.json", CLAIM.dump_json(claim))

    @contextlib.contextmanager
    def vacant(self, shard: str) -> Iterator[bool]:
        """True if that shard is not running here, and then it cannot start until the block ends."""
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(self._lock(shard).acquire(timeout=0.2))
            except Timeout:
                yield False
            else:
                yield True

    def _is_running(self, shard: str) -> bool:
        with self.vacant(shard) as vacant:
            return not vacant

    def _lock(self, shard: str) -> FileLock:
        return FileLock(self._folder / f"{shard}.lock", thread_local=False)


def renew_in_redis(redis: Redis, claim: Claim) -> None:
    redis.hset(keys.CLAIMS, claim.process, CLAIM.dump_json(replace(claim, expires=_now(redis) + LEASE_S)))


def release_in_redis(redis: Redis, claim: Claim) -> None:
    redis.hdel(keys.CLAIMS, claim.process)


def rivals_in_redis(redis: Redis, claim: Claim) -> list[Claim]:
    """The claims of other sites that have not expired."""
    now, claims = _now(redis), [CLAIM.validate_json(stored) for stored in redis.hvals(keys.CLAIMS)]
    if expired := [other.process for other in claims if other.expires < now]:
        redis.hdel(keys.CLAIMS, *expired)
    return [
        other
        for other in claims
        if other.expires >= now and other.process != claim.process and not claim.same_site_as(other)
    ]


def running_rival_in_redis(redis: Redis, claim: Claim) -> Claim | None:
    """A claim may outlive its process, so this waits until each is either renewed or has expired."""
    first_seen, deadline = rivals_in_redis(redis, claim), time.monotonic() + LEASE_S + 1
    while time.monotonic() < deadline and (rivals := rivals_in_redis(redis, claim)):
        if renewed := [rival for rival in rivals if rival not in first_seen]:
            return renewed[0]
        time.sleep(0.2)
    return None


def _now(redis: Redis) -> float:
    seconds, microseconds = redis.time()
    return float(seconds + microseconds / 1e6)
