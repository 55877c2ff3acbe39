"""One back-off for all the channels that share a recorder and a login, so that a wrong password locks no account."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ingest.address import Login, Origin
from ingest.errors import Fault, SourceError, status_error

LOGIN_RETRIES_S = (60, 600, 1800)  # cameras lock an account after about five bad logins in half an hour
RECENT_S = 10
MAX_TURN_S = 6  # a channel that never answers must not hold up the others


class LoginBackoff:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._refusals, self._retry_at = 0, -math.inf
        self._accepted_at = -math.inf
        self._first_refused_at: dict[str, float] = {}  # by stream

    def check(self, now: float) -> None:
        if now < self._retry_at:
            raise SourceError(Fault.LOGIN, str(status_error(401)), retry_after_s=self._retry_at - now)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Channels try the login one at a time, unless it has just been accepted."""
        locked = not self._just_accepted() and self._turn.acquire(timeout=MAX_TURN_S)
        if locked and self._just_accepted():
            self._turn.release()
            locked = False
        try:
            self.check(time.monotonic())
            yield
        finally:
            if locked:
                self._turn.release()

    def accepted(self, stream: str, now: float) -> None:
        self._refusals, self._retry_at, self._accepted_at = 0, -math.inf, now
        self._first_refused_at.pop(stream, None)

    def refused(self, stream: str, now: float) -> None:
        """If other channels take the login, the account only lacks the right to this one, and they need not wait."""
        first_refused_at = self._first_refused_at.setdefault(stream, now)
        if self._accepted_at < first_refused_at - RECENT_S:
            self._retry_at = now + login_delay_s(self._refusals)
            self._refusals += 1

    def _just_accepted(self) -> bool:
        return time.monotonic() - self._accepted_at < RECENT_S


def login_delay_s(earlier_refusals: int) -> float:
    return LOGIN_RETRIES_S[min(earlier_refusals, len(LOGIN_RETRIES_S) - 1)]


_backoffs: dict[tuple[Origin, Login], LoginBackoff] = {}


def backoff_for(origin: Origin, login: Login) -> LoginBackoff:
    """The port is part of the key, since a router may forward each of its ports to another device."""
    return _backoffs.setdefault((origin, login), LoginBackoff())
