"""Sign-ins. They outlast a restart, and end at sign-out, with time, or when their token or password changes."""

import hashlib
import logging
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from counting.errors import InputError
from crowdgauge.console.accounts import Account
from crowdgauge.console.database import console_database

log = logging.getLogger(__name__)

IDLE_S = 12 * 3600  # an open page is never idle
LONGEST_S = 30 * 86400  # except for the role that can only watch, which is a wall display's
RENEW_EVERY_S = 600


class _Session(NamedTuple):
    credential: str
    started: float
    used: float


class Sessions:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._unsaved: dict[str, _Session | None] = {}  # a full disk must lock nobody out, nor keep anybody in

    def start(self, account: Account, now: float) -> str:
        """The id, which only the browser keeps."""
        session = secrets.token_urlsafe(32)
        self._store(session, _Session(account.credential(session), now, now), now)
        return session

    def end(self, session: str, now: float) -> None:
        if self._find(session):
            self._store(session, None, now)

    def resume(self, session: str, accounts: Iterable[Account], now: float) -> tuple[Account, bool] | None:
        """Its account as the config has it now, and whether the session was renewed."""
        if not (found := self._find(session)) or now - found.used > IDLE_S:
            return None
        account = next((each for each in accounts if each.credential(session) == found.credential), None)
        if not account or (account.may("operator") and now - found.started > LONGEST_S):
            return None
        if due := now - found.used > RENEW_EVERY_S:
            self._store(session, found._replace(used=now), now)
        return account, due

    def _find(self, session: str) -> _Session | None:
        if (digest := _digest(session)) in self._unsaved:
            return self._unsaved[digest]
        with console_database(self._data_dir) as database:
            query = "SELECT credential, started, used FROM sessions WHERE digest = ?"
            return next((_Session(*row) for row in database.execute(query, (digest,))), None)

    def _store(self, session: str, record: _Session | None, now: float) -> None:
        digest = _digest(session)
        try:
            with console_database(self._data_dir, create=True) as database:
                database.execute("DELETE FROM sessions WHERE digest = ? OR used < ?", (digest, now - IDLE_S))
                if record:
                    database.execute("INSERT INTO sessions VALUES (?, ?, ?, ?)", (digest, *record))
            self._unsaved.pop(digest, None)
        except (InputError, OSError) as error:
            log.warning("a sign-in or sign-out is remembered only until a restart: %s", error)
            self._unsaved[digest] = record


def _digest(session: str) -> str:
    return hashlib.sha256(session.encode()).hexdigest()
