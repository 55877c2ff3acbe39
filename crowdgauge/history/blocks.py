"""Where figures lie. New ones are appended to a journal, which is folded into compressed blocks now and then.

A block has one place's figures for 1,440 steps: four hours of 10 s, or a day of minutes. So a year is 365 rows, and
a write every few seconds touches one.
"""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crowdgauge.history.database import Database
from crowdgauge.history.figures import COLUMNS, Figures, Floats, grouped, merge_into, no_figures, pack, unpack
from crowdgauge.history.series import Edges, Series

DETAIL_S, MINUTE_S = 10, 60
BLOCK_STEPS = 1440
SLOT_BITS = 32
JOURNAL_ROWS_AT_ONCE = 250


class Entries(NamedTuple):
    """Figures of any places and times, sorted by their keys."""

    keys: NDArray[np.int64]  # the place in the upper half, and the number of the 10 s slot in the lower
    figures: Figures

    @classmethod
    def of(cls, places: NDArray[np.int64], slots: NDArray[np.int64], figures: Figures | Floats) -> Entries:
        keys = places << SLOT_BITS | slots
        order = keys.argsort()
        return cls(*grouped(keys[order], figures[:, order]))

    @property
    def places(self) -> NDArray[np.int64]:
        return self.keys >> SLOT_BITS

    @property
    def slots(self) -> NDArray[np.int64]:
        return self.keys & ((1 << SLOT_BITS) - 1)

    def of_place(self, place: int) -> Entries:
        first, last = self.keys.searchsorted([place << SLOT_BITS, (place + 1) << SLOT_BITS])
        return Entries(self.keys[first:last], self.figures[:, first:last])


def append_to_journal(database: Database, entries: Entries) -> None:
    slots = entries.slots
    packed = pack(np.vstack([entries.places, slots, entries.figures]))
    times = int(slots.min()) * DETAIL_S, int(slots.max()) * DETAIL_S
    database.execute("INSERT INTO journal VALUES (?, ?, ?)", (*times, packed))


def fold_journal(database: Database) -> None:
    query = "SELECT rowid, figures FROM journal ORDER BY rowid LIMIT ?"
    while rows := database.execute(query, (JOURNAL_ROWS_AT_ONCE,)).fetchall():
        merge_into_blocks(database, _joined([_columns(packed) for _, packed in rows]))
        database.execute("DELETE FROM journal WHERE rowid <= ?", (rows[-1][0],))


def merge_into_blocks(database: Database, entries: Entries) -> None:
    for place in np.unique(entries.places).tolist():
        own = entries.of_place(place)
        for step_s in (DETAIL_S, MINUTE_S):
            blocks, steps = np.divmod(own.slots * DETAIL_S // step_s, BLOCK_STEPS)
            for block in np.unique(blocks).tolist():
                key, within = (
                    (place, step_s, block * BLOCK_STEPS * step_s),
                    slice(*blocks.searchsorted([block, block + 1])),
                )
                stored = database.execute(
                    "SELECT figures FROM blocks WHERE (place, step, start) = (?, ?, ?)", key
                ).fetchone()
                figures = unpack(stored[0]) if stored else no_figures(BLOCK_STEPS)
                merge_into(figures, steps[within], own.figures[:, within])
                if figures.any():
                    database.execute("REPLACE INTO blocks VALUES (?, ?, ?, ?)", (*key, pack(figures)))


class SeriesReader:
    """Reads any of `places` between the same edges. Whole minutes are read from the one-minute figures."""

    def __init__(self, database: Database, edges: Edges, places: Collection[int]) -> None:
        self._database, self._edges, self._places = database, edges, list(places)
        self._start, self._end = int(edges[0]), int(edges[-1])
        self._step_s = DETAIL_S if (edges % MINUTE_S).any() else MINUTE_S

    def read(self, place: int) -> Series:
        figures = no_figures(len(self._edges) - 1)
        for times, stored in self._parts(place):
            within = slice(*times.searchsorted([self._start, self._end]))
            merge_into(figures, self._edges.searchsorted(times[within], "right") - 1, stored[:, within])
        return Series(self._edges, figures)

    def _parts(self, place: int) -> Iterator[tuple[Edges, Figures]]:
        offsets = np.arange(BLOCK_STEPS) * self._step_s
        for start, packed in self._database.execute(
            "SELECT start, figures FROM blocks WHERE place = ? AND step = ? AND start > ? AND start < ?",
            (place, self._step_s, self._start - BLOCK_STEPS * self._step_s, self._end),
        ):
            yield start + offsets, unpack(packed)
        if self._journal:
            own = self._journal.of_place(place)
            yield own.slots * DETAIL_S, own.figures

    @cached_property
    def _journal(self) -> Entries | None:
        query = "SELECT figures FROM journal WHERE last >= ? AND first < ?"
        rows = (_columns(packed) for [packed] in self._database.execute(query, (self._start, self._end)))
        wanted = [columns[:, own] for columns in rows if (own := np.isin(columns[0], self._places)).any()]
        return _joined(wanted) if wanted else None


def read_series(database: Database, place: int, edges: Edges) -> Series:
    return SeriesReader(database, edges, [place]).read(place)


def _columns(journal_row: bytes) -> Figures:
    """The places and the slots, and then the figures."""
    return unpack(journal_row, 2 + len(COLUMNS))


def _joined(journal_rows: list[Figures]) -> Entries:
    columns = np.hstack(journal_rows)
    return Entries.of(columns[0], columns[1], columns[2:])
