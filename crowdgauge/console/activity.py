"""The log of who changed or acknowledged what. Its callers give it no secret."""

import json
import logging
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from counting.errors import InputError
from crowdgauge.console.database import console_database

log = logging.getLogger(__name__)

MAX_ENTRIES = 100_000
PAGE = 100


class Change(BaseModel):
    key: str
    before: str | None
    after: str | None


class Entry(BaseModel):
    id: int
    time: float
    who: str
    action: str
    subject: str
    changes: list[Change]


class Activity(BaseModel):
    entries: list[Entry]
    older: int | None  # what to give as `before`, for the next page


CHANGES = TypeAdapter(list[Change])


class ActivityLog:
    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir

    def record(self, who: str, action: str, subject: str = "", before: Any = None, after: Any = None) -> None:
        """What was done stands even if it cannot be recorded here; the process's log has it too."""
        changes = CHANGES.dump_json(list(_differences("", before, after))).decode()
        log.info("%s", " ".join(filter(None, [who, action, subject])))
        try:
            with console_database(self._data_dir, create=True) as database:
                row = (time.time(), who, action, subject, changes)
                newest = database.execute("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
                database.execute("DELETE FROM activity WHERE id <= ? - ?", (newest, MAX_ENTRIES))
        except (InputError, OSError) as error:
            log.error("the activity log cannot be written (%s); the changes were %s", error, changes)

    def page(self, search: str = "", before: int | None = None) -> Activity:
        query = """SELECT * FROM activity WHERE (?1 IS NULL OR id < ?1)
            AND instr(lower(who || ' ' || action || ' ' || subject), lower(?2)) ORDER BY id DESC LIMIT ?3"""
        entries = self._entries(query, before, search.strip(), PAGE + 1)
        return Activity(entries=entries[:PAGE], older=entries[PAGE - 1].id if len(entries) > PAGE else None)

    def between(self, start: float, end: float) -> list[Entry]:
        """Oldest first."""
        return self._entries("SELECT * FROM activity WHERE time BETWEEN ? AND ? ORDER BY id", start, end)

    def _entries(self, query: str, *values: object) -> list[Entry]:
        with console_database(self._data_dir) as database:
            rows = database.execute(query, values).fetchall()
        return [
            Entry(id=id, time=at, who=who, action=action, subject=subject, changes=CHANGES.validate_json(changes))
            for id, at, who, action, subject, changes in rows
        ]


def _differences(key: str, before: Any, after: Any) -> Iterator[Change]:
    if isinstance(before, dict | None) and isinstance(after, dict | None):
        before, after = before or {}, after or {}
        for name in before | after:
            yield from _differences(f"{key}.{name}" if key else name, before.get(name), after.get(name))
    elif before != after:
        yield Change(key=key, before=_shown(before), after=_shown(after))


def _shown(value: Any) -> str | None:
    if isinstance(value, float):
        return f"{value:.15g}"
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False).replace('"', "")
