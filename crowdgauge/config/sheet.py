"""The rows of a CSV file as a spreadsheet saves it, under headings that may be spelled in several ways."""

import csv
import io
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from counting.errors import InputError
from crowdgauge.config.document import read_bytes

TITLE_ROWS = 20
DELIMITERS = ",;\t|"
BLANKS = ("", "-", "–", "—", "n/a", "#n/a", "null")  # noqa: RUF001

Row = dict[str, str]


@dataclass(frozen=True, slots=True)
class Sheet:
    rows: list[tuple[int, Row]]  # each with its line number, and without its empty cells
    ignored: list[str]  # headings


def read_sheet(
    path: Path,
    headings: Mapping[str, Collection[str]],
    is_header: Callable[[set[str]], bool],
    verbatim: Collection[str] = (),
) -> Sheet | None:
    """None if no row passes for the header. `verbatim` columns keep a value such as "-", which elsewhere is empty."""
    for table in _tables(path):
        for position, (line, header) in enumerate(table[:TITLE_ROWS]):
            columns = _columns(header, headings)
            if not is_header(set(filter(None, columns))):
                continue
            if twice := [column for column in columns if column and columns.count(column) > 1]:
                raise InputError(f"{path}:{line}: two columns could be the {twice[0]}; rename one")
            rows = []
            for number, cells in table[position + 1 :]:
                if any(cells[len(columns) :]):
                    advice = "put quotes around a value that holds the separator"
                    raise InputError(f"{path}:{number}: more cells than headings; {advice}")
                if cells != header:
                    named = ((column, cell) for column, cell in zip(columns, cells, strict=False) if column and cell)
                    rows.append((number, {k: cell for k, cell in named if k in verbatim or cell.lower() not in BLANKS}))
            return Sheet(rows, [cell for cell, column in zip(header, columns, strict=True) if cell and not column])
    return None


def _tables(path: Path) -> list[list[tuple[int, list[str]]]]:
    """The rows that are not empty, as each delimiter would split them."""
    try:
        text = read_bytes(path).decode("utf-8-sig")
        readers = (csv.reader(io.StringIO(text, newline=""), delimiter=d, skipinitialspace=True) for d in DELIMITERS)
        return [
            [(reader.line_num, cells) for row in reader if any(cells := [cell.strip() for cell in row])]
            for reader in readers
        ]
    except UnicodeDecodeError, csv.Error:
        raise InputError(f'{path}: not a CSV file in UTF-8; save it as "CSV UTF-8"') from None


def _columns(header: list[str], headings: Mapping[str, Collection[str]]) -> list[str | None]:
    """A heading that ends in "?" is vague, as "Address" beside "IP" is, and gives way to a clearer one."""
    words = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
    meanings = {name: column for column, names in headings.items() for name in names}
    clear = [meanings.get(word) for word in words]
    vague = [meanings.get(f"{word}?") for word in words]
    return [column or (None if guess in clear else guess) for column, guess in zip(clear, vague, strict=True)]
