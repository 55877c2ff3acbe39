"""A site's kept frames and their labels, in one SQLite file, so that no crash or full disk leaves half a change."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields
from pathlib import Path

import numpy as np

from counting.bundle import checksum
from counting.errors import InputError
from counting.pictures import from_jpeg
from counting.sizing import Rgb, fit
from crowdgauge.store.sqlite import transaction
from train.data.sample import Points, as_points
from train.teacher.runtime import teacher_bundle

FORMAT = 2
SCHEMA = """
CREATE TABLE IF NOT EXISTS frames (
    id TEXT PRIMARY KEY, camera TEXT, time REAL, held_out INTEGER, input_pixels INTEGER, bytes INTEGER,
    people REAL, alerting INTEGER, doubt REAL, labelled REAL, heads TEXT, look BLOB
);
CREATE INDEX IF NOT EXISTS by_camera ON frames (camera);
CREATE TABLE IF NOT EXISTS pictures (id TEXT PRIMARY KEY REFERENCES frames ON DELETE CASCADE, jpeg BLOB);
CREATE TABLE IF NOT EXISTS model_labels (
    id TEXT PRIMARY KEY REFERENCES frames ON DELETE CASCADE, teacher TEXT, heads TEXT
);
CREATE TABLE IF NOT EXISTS skipped (id TEXT PRIMARY KEY REFERENCES frames ON DELETE CASCADE);
CREATE TABLE IF NOT EXISTS earlier_labels (id TEXT REFERENCES frames ON DELETE CASCADE, heads TEXT);
CREATE TABLE IF NOT EXISTS exchanged_labels (id TEXT PRIMARY KEY REFERENCES frames ON DELETE CASCADE, labelled REAL);
CREATE TABLE IF NOT EXISTS deleted (id TEXT PRIMARY KEY);
"""


@dataclass(frozen=True, slots=True)
class KeptFrame:
    id: str
    camera: str
    time: float
    held_out: bool  # settled when it is first kept, and never changed
    input_pixels: int
    bytes: int
    people: float = 0  # as the model counted then
    alerting: bool = False
    doubt: float = 0
    labelled: float | None = None  # when a person last confirmed its heads


KEPT_COLUMNS = ", ".join(field.name for field in fields(KeptFrame))


def at_input_size(frame: KeptFrame, jpeg: bytes) -> Rgb:
    return fit(from_jpeg(jpeg), frame.input_pixels)


def frame_id(jpeg: bytes) -> str:
    return checksum(jpeg)[:20]


class LabelChangedError(InputError):
    """Someone else has labelled the frame since it was opened."""


class FrameStore:
    """Any thread or process may use it. Reading one that does not exist creates nothing."""

    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / "frames.sqlite"

    def add(self, frame: KeptFrame, jpeg: bytes, look: bytes | None = None, heads_xy: Points | None = None) -> None:
        """A frame that is already there keeps its record, and takes only the label."""
        with self._open(create=True) as database:
            row = (*astuple(frame), None, look)
            database.execute(f"INSERT OR IGNORE INTO frames VALUES ({', '.join('?' * len(row))})", row)
            database.execute("INSERT OR IGNORE INTO pictures VALUES (?, ?)", (frame.id, jpeg))
            if heads_xy is not None:
                _label(database, frame.id, heads_xy)

    def label(self, id: str, heads_xy: Points) -> bool:
        """False if the frame is gone."""
        with self._open() as database:
            return _label(database, id, heads_xy)

    def confirm(self, id: str, heads_xy: Points, labelled: float | None) -> bool:
        """As `label`, but only if the frame's label is still the one of the time `labelled`."""
        with self._open() as database:
            database.execute("BEGIN IMMEDIATE")
            if database.execute("SELECT 1 FROM frames WHERE id = ? AND labelled IS NOT ?", (id, labelled)).fetchone():
                raise LabelChangedError("Someone else has labelled this frame meanwhile.")
            return _label(database, id, heads_xy)

    def earlier_labels(self, id: str) -> list[Points]:
        """Those that a correction has replaced."""
        rows = self._rows("SELECT heads FROM earlier_labels WHERE id = ?", id)
        return [as_points(json.loads(heads)) for (heads,) in rows]

    def mark_exchanged(self, ids: Iterable[str]) -> None:
        """These frames' present labels have gone out to another tool, or came from one."""
        query = "INSERT OR REPLACE INTO exchanged_labels SELECT id, labelled FROM frames WHERE id = ?"
        with self._open() as database:
            database.executemany(query, ((id,) for id in ids))

    def exchanged(self) -> set[str]:
        return {id for (id,) in self._rows("SELECT id FROM frames JOIN exchanged_labels USING (id, labelled)")}

    def skip(self, id: str) -> None:
        with self._open() as database:
            database.execute("INSERT OR IGNORE INTO skipped SELECT id FROM frames WHERE id = ?", (id,))

    def skipped(self) -> set[str]:
        return {id for (id,) in self._rows("SELECT id FROM skipped JOIN frames USING (id) WHERE heads IS NULL")}

    def model_label(self, id: str, heads_xy: Points) -> None:
        """The teacher's. It is kept apart from a person's label, and keeps no frame from being evicted."""
        with self._open() as database:
            row = (teacher_bundle().version, _as_json(heads_xy), id)
            database.execute("INSERT OR REPLACE INTO model_labels SELECT id, ?, ? FROM frames WHERE id = ?", row)

    def model_labels(self, id: str | None = None) -> dict[str, Points]:
        """Of every frame, or of one. Those of an earlier teacher are left out."""
        query = "SELECT id, heads FROM model_labels WHERE teacher = ?1 AND ?2 IN ('', id) ORDER BY id"
        return {id: as_points(json.loads(heads)) for id, heads in self._rows(query, teacher_bundle().version, id or "")}

    def picture(self, frame: KeptFrame) -> Rgb | None:
        """At the size at which its camera was counted. None if it has been deleted meanwhile."""
        return at_input_size(frame, jpeg) if (jpeg := self.jpeg(frame.id)) else None

    def frames(self) -> list[KeptFrame]:
        """Oldest first."""
        return [KeptFrame(*row) for row in self._rows(f"SELECT {KEPT_COLUMNS} FROM frames ORDER BY time, rowid")]

    def frame(self, id: str) -> tuple[KeptFrame, Points | None] | None:
        """One frame, with its label if it has one."""
        for *row, heads in self._rows(f"SELECT {KEPT_COLUMNS}, heads FROM frames WHERE id = ?", id):
            return KeptFrame(*row), None if heads is None else as_points(json.loads(heads))
        return None

    def labels(self) -> dict[str, Points]:
        rows = self._rows("SELECT id, heads FROM frames WHERE heads IS NOT NULL ORDER BY id")
        return {id: as_points(json.loads(heads)) for id, heads in rows}

    def looks(self, camera: str) -> list[bytes]:
        return [look for (look,) in self._rows("SELECT look FROM frames WHERE camera = ? AND look NOT NULL", camera)]

    def jpeg(self, id: str) -> bytes | None:
        return next((jpeg for (jpeg,) in self._rows("SELECT jpeg FROM pictures WHERE id = ?", id)), None)

    def evict(self, ids: Iterable[str]) -> None:
        """Passes over a labelled frame, even one that was labelled a moment ago."""
        with self._open() as database:
            database.executemany("DELETE FROM frames WHERE id = ? AND heads IS NULL", ((id,) for id in ids))

    def delete(self, id: str) -> None:
        """Its id, a checksum, is remembered, so that no import brings the picture back."""
        with self._open() as database:
            database.execute("INSERT OR IGNORE INTO deleted SELECT id FROM frames WHERE id = ?", (id,))
            database.execute("DELETE FROM frames WHERE id = ?", (id,))

    def deleted(self) -> set[str]:
        return {id for (id,) in self._rows("SELECT id FROM deleted")}

    def _rows(self, query: str, *values: str) -> list[sqlite3.Row]:
        with self._open() as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _open(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        with transaction(self.path, SCHEMA, FORMAT, create) as database:
            database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
            yield database


def _as_json(heads_xy: Points) -> str:
    return json.dumps(np.round(heads_xy.astype(float), 1).tolist())


def _label(database: sqlite3.Connection, id: str, heads_xy: Points) -> bool:
    heads = _as_json(heads_xy)
    database.execute("INSERT INTO earlier_labels SELECT id, heads FROM frames WHERE id = ? AND heads != ?", (id, heads))
    changed = "labelled = CASE WHEN heads IS ?1 THEN labelled ELSE ?2 END"
    return bool(
        database.execute(f"UPDATE frames SET {changed}, heads = ?1 WHERE id = ?3", (heads, time.time(), id)).rowcount
    )
