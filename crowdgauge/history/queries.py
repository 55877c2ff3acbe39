"""Stored figures as the rows that `history` and the HTTP API give."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import tzinfo
from typing import Any

from counting.errors import InputError
from crowdgauge.history import times
from crowdgauge.history.blocks import MINUTE_S, SeriesReader
from crowdgauge.history.database import Database, note
from crowdgauge.history.figures import DIRECTIONS, LEVELS
from crowdgauge.history.incidents import Incident
from crowdgauge.history.limit_log import limits_by_step
from crowdgauge.history.places import Place, stored_places
from crowdgauge.history.retention import DETAIL_FROM
from crowdgauge.history.series import Edges, Series, as_list

MOTION_DIGITS = {"flow": 1, "counterflow": 2, "pressure": 4, "stalled": 2}
SHEET_COLUMNS = (
    *("time", "camera", "zone", "area", "line", "max", "mean", "measured_share", "at_least", "density"),
    *("peak_density", "peak_density_at_least", "level", "warning_limit", "critical_limit"),
    *("seconds_over_warning", "seconds_over_critical", "speed", "lowest_speed"),
    *(column for name in MOTION_DIGITS for column in (name, f"max_{name}")),
    *DIRECTIONS,
)
INCIDENT_COLUMNS = (
    *("began", "ended", "camera", "zone", "area", "level"),
    *("all_clear", "acknowledged", "acknowledged_by", "reason", "id"),
)

Row = dict[str, Any]


def chosen_places(database: Database, names: Mapping[str, str | None], start: float = 0) -> list[Place]:
    """Those with these names, which are by kind, unless they were removed before `start`."""
    wanted = {kind: name for kind, name in names.items() if name is not None}
    places = [place for place in stored_places(database).values() if wanted.items() <= place.names.items()]
    if wanted and not places:
        raise InputError("the history has no " + " with ".join(f'{kind} "{name}"' for kind, name in wanted.items()))
    return [place for place in places if place.removed is None or place.removed >= start]


def has_detail(database: Database, start: float) -> bool:
    return bool(start >= note(database, DETAIL_FROM, 0))


def checked_edges(database: Database, start: float, end: float, step_s: int, timezone: tzinfo | None) -> Edges:
    """10 s figures that have been removed must not be taken for a time when nothing was measured."""
    if step_s % MINUTE_S and not has_detail(database, start):
        since = times.iso(note(database, DETAIL_FROM), timezone)
        raise InputError(f"10 s figures are kept from {since} on; before that, a step is whole minutes")
    return times.step_edges(start, end, step_s, timezone)


def history_rows(database: Database, places: Sequence[Place], edges: Edges) -> Iterator[Row]:
    """Place by place, with a row for every step."""
    reader = SeriesReader(database, edges, [place.id for place in places])
    for place in places:
        if place.kind != "camera":
            columns = _columns(reader.read(place.id)) | {"limits": limits_by_step(database, place.id, edges)}
            keys, names = tuple(columns), place.names
            for time, values in zip(edges[:-1].tolist(), zip(*columns.values(), strict=True), strict=True):
                yield {"time": time, **names, **dict(zip(keys, values, strict=True))}


def sheet_rows(rows: Iterable[Row], timezone: tzinfo | None) -> Iterator[Row]:
    """With the site's time, and each level's limits in one cell."""
    shown: dict[int, str] = {}
    for row in rows:
        if (time := shown.get(row["time"])) is None:
            time = shown[row["time"]] = times.iso(row["time"], timezone)
        yield row | {"time": time} | {f"{level}_limit": limit_text(each) for level, each in row["limits"].items()}


def incident_row(incident: Incident, place: Place, timezone: tzinfo | None) -> Row:
    row: Row = asdict(incident) | place.names
    return row | {key: times.iso(int(row[key]), timezone) for key in ("began", "ended", "acknowledged") if row[key]}


def limit_text(by_measure: Mapping[str, float]) -> str:
    return ", ".join(f"{measure} {value:g}" for measure, value in by_measure.items())


def _columns(series: Series) -> dict[str, list[Any]]:
    levels = as_list(series.maximum("level"))
    people = series.highest_known("people")
    return {
        "max": as_list(series.maximum("people")),
        "mean": as_list(series.mean("people")),
        "measured_share": as_list(series.measured_share, 3),
        "at_least": as_list(people),
        "density": as_list(series.mean("density")),
        "peak_density": as_list(series.maximum("peak_density")),
        "peak_density_at_least": as_list(series.highest_known("peak_density")),
        "level": [None if level is None else LEVELS[int(level)] for level in levels],
        **{f"seconds_over_{level}": as_list(series.seconds(f"over_{level}") + 0 * people, 1) for level in LEVELS[1:]},
        "speed": as_list(series.mean("speed")),
        "lowest_speed": as_list(series.lowest_speed),
        **{name: as_list(series.mean(name), digits) for name, digits in MOTION_DIGITS.items()},
        **{f"max_{name}": as_list(series.maximum(name), digits) for name, digits in MOTION_DIGITS.items()},
        **{direction: as_list(series.crossings(direction)) for direction in DIRECTIONS},
    }
