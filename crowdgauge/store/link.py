"""Whether a running process may use Redis now. Counting and alerts go on when it may not."""

import contextlib
import logging
import math
import time
from collections.abc import Callable, Iterator

from redis import Redis, RedisError

from counting.errors import InputError
from crowdgauge.metrics import Declarations, Sample
from crowdgauge.store import claims
from crowdgauge.store.claims import LEASE_S, Claim
from crowdgauge.store.connection import Connection

log = logging.getLogger(__name__)

METRICS: Declarations = {"redis_up": ((), "1 while Redis takes writes.")}


class RedisLink:
    def __init__(self, connection: Connection, claim: Callable[[], Claim], coordinates: bool) -> None:
        self.connection = connection
        self.connections = 0  # each new one may find a Redis that has lost data
        self._claim, self._coordinates = claim, coordinates
        self._up: bool | None = None
        self._connected_at = -math.inf

    @property
    def up(self) -> bool:
        return bool(self._up)

    @property
    def shared(self) -> bool:
        """Whether other machines can use it. Those that use the embedded server have one `data_dir` already."""
        return self.connection.embedded is None

    def open(self) -> None:
        """Refuses a database that another site is using. One that is down is tried again by `check`."""
        rival = None
        if self.shared:
            with contextlib.suppress(RedisError, ValueError, TypeError):
                rival = claims.running_rival_in_redis(self.connection.redis, self._claim())
        if rival:
            raise InputError(f"redis: {_in_use_by(rival)}")
        self.check()

    def check(self) -> None:
        """Call each second. It renews our claim, and so learns whether Redis takes writes."""
        redis, claim = self.connection.redis, self._claim()
        try:
            if not self._up:
                self.connection.revive()
                self._connected_at = time.monotonic()
            if rival := self._older_rival(claim):
                self._lost(_in_use_by(rival))
                return
            claims.renew_in_redis(redis, claim)
        except (RedisError, OSError, ValueError, TypeError) as error:
            self._lost(str(error))
            return
        if not self._up:
            if self._up is False:
                log.info("Redis is back")
            self.connections += 1
            self._up = True

    def attempt[Result](self, work: Callable[[Redis], Result]) -> Result | None:
        """None, at once, while Redis is down; and None if it fails during the work."""
        if not self._up:
            return None
        try:
            return work(self.connection.redis)
        except (RedisError, OSError) as error:
            self._lost(str(error))
            return None

    def close(self) -> None:
        self.attempt(lambda redis: claims.release_in_redis(redis, self._claim()))
        self._up = False
        self.connection.close()

    def samples(self) -> Iterator[Sample]:
        yield "redis_up", (), self.up

    def _older_rival(self, claim: Claim) -> Claim | None:
        """Two sites that started while Redis was down meet here. Hundreds of workers cannot look every second."""
        if not self.shared or not (self._coordinates or time.monotonic() - self._connected_at < LEASE_S):
            return None
        rivals = claims.rivals_in_redis(self.connection.redis, claim)
        return next((rival for rival in rivals if rival.started < claim.started), None)

    def _lost(self, cause: str) -> None:
        if self._up is not False:
            log.warning("Redis is not taking writes (%s); counting goes on, and alerts are kept for it", cause)
        self._up = False


def _in_use_by(rival: Claim) -> str:
    return f"this database is in use by another site, {rival}; give each site a database of its own, such as /1"
