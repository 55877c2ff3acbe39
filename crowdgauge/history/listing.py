"""Stored figures as text for a terminal."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo
from itertools import groupby

from crowdgauge.history import times
from crowdgauge.history.queries import Row

ZONE_COLUMNS = {"max": "max", "mean": "mean", "at_least": "at least", "peak_density": "peak /m²", "level": "level"}
LINE_COLUMNS = {"forward": "forward", "backward": "backward"}


def listing(rows: Iterable[Row], timezone: tzinfo | None) -> Iterator[str]:
    """A table for each place, in which a run of steps with no figures takes one line."""
    for (camera, zone, area, line), own in groupby(
        rows, lambda row: (row["camera"], row["zone"], row["area"], row["line"])
    ):
        columns = (
            LINE_COLUMNS if line else {key: name for key, name in ZONE_COLUMNS.items() if area or key != "at_least"}
        )
        yield " / ".join(filter(None, (camera, zone, area, line))) + "\n"
        yield f"  {'time':25}" + "".join(f"{name:>10}" for name in (*columns.values(), "measured")) + "\n"
        for measured, run in groupby(own, lambda row: row["at_least"] is not None or row["forward"] is not None):
            for row in run if measured else [next(run)]:
                cells = "".join(f"{_cell(row[key]):>10}" for key in columns) + f"{row['measured_share']:10.0%}"
                yield f"  {times.iso(row['time'], timezone)}{cells if measured else '  not measured from here'}\n"


def _cell(value: float | str | None) -> str:
    return f"{value:.1f}" if isinstance(value, float) else value or "-"
