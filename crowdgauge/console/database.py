"""The console's own file: who is signed in, and who did what."""

import sqlite3
from contextlib import AbstractContextManager
from pathlib import Path

from crowdgauge.store.sqlite import transaction

FORMAT = 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS sessions (digest TEXT PRIMARY KEY, credential TEXT, started REAL, used REAL);
CREATE TABLE IF NOT EXISTS activity (
    id INTEGER PRIMARY KEY, time REAL, who TEXT, action TEXT, subject TEXT, changes TEXT
);
"""


def console_database(data_dir: Path, create: bool = False) -> AbstractContextManager[sqlite3.Connection]:
    return transaction(data_dir / "console.sqlite", SCHEMA, FORMAT, create)
