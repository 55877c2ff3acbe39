"""Rows as CSV that a spreadsheet opens safely."""

import csv
from collections.abc import Mapping, Sequence
from typing import TextIO

ENCODING = "utf-8-sig"  # without the mark, Excel takes the file for the local code page
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class Sheet:
    def __init__(self, file: TextIO, columns: Sequence[str]) -> None:
        self._writer, self._columns = csv.writer(file), columns
        self._writer.writerow(columns)

    def add(self, row: Mapping[str, object]) -> None:
        self._writer.writerow([_inert(row.get(column)) for column in self._columns])


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
