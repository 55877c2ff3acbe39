"""The history's SQLite file. The coordinator writes it, and any process may read it meanwhile."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crowdgauge.store.sqlite import transaction

FILE, FORMAT = "history.sqlite", 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS places (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, camera INTEGER NOT NULL, name TEXT NOT NULL, identity TEXT NOT NULL,
    added REAL NOT NULL, removed REAL);
CREATE TABLE IF NOT EXISTS names (kind TEXT, camera INTEGER, name TEXT, place INTEGER,
    PRIMARY KEY (kind, camera, name));
CREATE TABLE IF NOT EXISTS limits (place INTEGER, time INTEGER, json TEXT, PRIMARY KEY (place, time)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS journal (first INTEGER NOT NULL, last INTEGER NOT NULL, figures BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS blocks (place INTEGER, step INTEGER, start INTEGER, figures BLOB NOT NULL,
    PRIMARY KEY (place, step, start));
CREATE INDEX IF NOT EXISTS blocks_by_age ON blocks (step, start);
CREATE TABLE IF NOT EXISTS events (
    id TEXT PRIMARY KEY, time REAL NOT NULL, place INTEGER, incident TEXT, json TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS events_by_time ON events (time);
CREATE INDEX IF NOT EXISTS events_by_incident ON events (incident);
CREATE TABLE IF NOT EXISTS incidents (
    id TEXT PRIMARY KEY, place INTEGER NOT NULL, level TEXT NOT NULL, began REAL NOT NULL, ended REAL,
    all_clear INTEGER NOT NULL, acknowledged REAL, acknowledged_by TEXT, reason TEXT);
CREATE INDEX IF NOT EXISTS incidents_by_start ON incidents (began);
CREATE INDEX IF NOT EXISTS incidents_by_end ON incidents (ended);
CREATE TABLE IF NOT EXISTS scenes (incident TEXT, camera INTEGER, outline BLOB, zones TEXT NOT NULL,
    PRIMARY KEY (incident, camera));
CREATE TABLE IF NOT EXISTS maps (camera INTEGER, time INTEGER, picture BLOB NOT NULL, PRIMARY KEY (camera, time));
CREATE INDEX IF NOT EXISTS maps_by_age ON maps (time);
CREATE TABLE IF NOT EXISTS stills (camera INTEGER, time INTEGER, picture BLOB NOT NULL, PRIMARY KEY (camera, time));
CREATE INDEX IF NOT EXISTS stills_by_age ON stills (time);
"""

Database = sqlite3.Connection


@contextmanager
def reading(data_dir: Path) -> Iterator[Database]:
    """All that is read in the block is of one moment. A site with no history reads as empty."""
    with transaction(data_dir / FILE, SCHEMA, FORMAT, create=False) as database:
        database.execute("BEGIN")
        yield database


@contextmanager
def writing(data_dir: Path) -> Iterator[Database]:
    """All that is written in the block is stored, or none of it."""
    with transaction(data_dir / FILE, SCHEMA, FORMAT, create=True) as database:
        database.execute("PRAGMA journal_mode = WAL")  # so that a long report or a backup holds up no write
        database.execute("BEGIN IMMEDIATE")
        yield database


def hold_open(data_dir: Path) -> Database:
    """While any connection is open, SQLite keeps its side files. Without them, a full disk would stop all reading."""
    database = sqlite3.connect(data_dir / FILE, timeout=0.2, check_same_thread=False)
    database.execute("PRAGMA user_version").fetchall()
    return database


def note(database: Database, name: str, default: Any = None) -> Any:
    row = database.execute("SELECT json FROM notes WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else default


def set_note(database: Database, name: str, value: object) -> None:
    database.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))


def size_bytes(database: Database) -> int:
    pages, free, page_bytes = database.execute(
        "SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()
    return int((pages - free) * page_bytes)
