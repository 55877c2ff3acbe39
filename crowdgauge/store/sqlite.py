"""Our SQLite files. Each is private, says which version of its format it has, and changes in whole transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from counting.errors import InputError

BUSY_TIMEOUT_S = 15


@contextmanager
def transaction(path: Path, schema: str, version: int, create: bool) -> Iterator[sqlite3.Connection]:
    """Without `create`, a file that does not exist reads as empty. `schema` brings an older file up to `version`."""
    if create and not path.exists():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
    stored = create or (path.exists() and path.stat().st_size > 0)
    try:
        with closing(sqlite3.connect(path if stored else ":memory:", timeout=BUSY_TIMEOUT_S)) as database:
            [found] = database.execute("PRAGMA user_version").fetchone()
            if found > version:
                raise InputError(f"{path}: a newer crowdgauge wrote it")
            if found < version:
                database.executescript(
                    f"PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE; {schema} PRAGMA user_version = {version}; COMMIT;"
                )
            with database:
                yield database
    except sqlite3.Error as error:
        raise InputError(f"{path}: {error}") from error
