"""The report on a span of time, as one HTML file that needs no other."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial

import numpy as np

from crowdgauge.config.site import Site
from crowdgauge.history import times
from crowdgauge.history.blocks import DETAIL_S, MINUTE_S, SeriesReader
from crowdgauge.history.database import Database, note
from crowdgauge.history.figures import DIRECTIONS, GRADES, LEVELS, Floats
from crowdgauge.history.incidents import Incident, incidents_between
from crowdgauge.history.limit_log import limit_changes
from crowdgauge.history.places import Place, stored_places
from crowdgauge.history.queries import MOTION_DIGITS, has_detail, limit_text
from crowdgauge.history.retention import MINUTES_FROM
from crowdgauge.history.series import Series, as_list
from crowdgauge.templates import render

SIMULATED_UNTIL = "simulated until"  # a note
MAX_STEPS, MAX_DETAILED_S = 20_160, 6 * 3600
MAX_LISTED = 500
SPARK_STEPS, SPARK_HEIGHT = 168, 30


@dataclass(frozen=True, slots=True)
class Peak:
    value: float
    time: int
    lower_bound: bool


@dataclass(frozen=True, slots=True)
class PlaceReport:
    place: Place
    people: Peak | None
    density: Peak | None
    movement: dict[str, float | None]  # the worst of each measure; empty where movement is not measured
    limits: dict[str, list[str]]  # by level, each that was in force
    over_s: dict[str, float]  # by level
    grade_s: list[float]
    crossings: list[float]
    measured_s: float
    blind_s: float
    alerts: int
    spark: str  # an SVG path of its peaks
    blind_spark: str


@dataclass(frozen=True, slots=True)
class Report:
    title: str
    summary: str  # in plain text, for a message
    html: str


def make_report(database: Database, site: Site, start: float, end: float, from_zero: bool = False) -> Report:
    """`from_zero` gives times as seconds from the start, for recordings whose date is not known."""
    short = end - start <= MAX_DETAILED_S and has_detail(database, start)
    step_s = DETAIL_S if short else MINUTE_S * int(np.ceil((end - start) / MINUTE_S / MAX_STEPS))
    edges = times.step_edges(start, end, DETAIL_S if short else MINUTE_S, site.timezone)
    edges = np.append(edges[: -1 : 1 if short else step_s // MINUTE_S], edges[-1])
    places = stored_places(database)
    reader = SeriesReader(database, edges, places)
    incidents = incidents_between(database, start, end)[::-1]
    alerts = [incident for incident in incidents if incident.level != "unknown"]
    counts, kept_from = Counter(incident.place for incident in alerts), note(database, MINUTES_FROM, 0)
    rows = [
        _place_report(database, place, reader.read(place.id), max(start, kept_from), end, counts[place.id])
        for place in places.values()
        if place.kind != "camera" and (place.removed is None or place.removed > start)
    ]
    waits = [incident.acknowledged - incident.began for incident in alerts if incident.acknowledged]
    measured_s, blind_s = sum(row.measured_s for row in rows), sum(row.blind_s for row in rows)
    totals = {
        "alerts": len(alerts),
        "critical": sum(incident.level == "critical" for incident in alerts),
        "unacknowledged": len(alerts) - len(waits),
        "median_wait_s": statistics.median(waits) if waits else None,
        "longest_wait_s": max(waits, default=None),
        "blind_share": blind_s / (measured_s + blind_s) if measured_s + blind_s else None,
    }
    when = partial(_elapsed, start) if from_zero else partial(_clock_time, site.timezone, short)
    span = f"{when(start)} to {when(end)}"
    if not from_zero:
        span = " to ".join(f"{times.local(each, site.timezone):%a %-d %b %Y, %H:%M}" for each in (start, end))
    title, simulated = f"{site.name}: crowd report, {span}", start < note(database, SIMULATED_UNTIL, 0)
    first_kept = max(kept_from, min((place.added for place in places.values()), default=0))
    html = render(
        "report.html",
        title=title,
        name=site.name,
        span=span,
        timezone=None if from_zero else site.timezone or f"{times.local(end, None):%Z}",
        simulated=simulated,
        begins=first_kept if first_kept > start + MINUTE_S else None,
        totals=totals,
        rows=sorted((row for row in rows if not row.place.line), key=_worst_first),
        lines=[row for row in rows if row.place.line],
        alerts=_listed(alerts),
        outages=_listed([incident for incident in incidents if incident.level == "unknown"]),
        places=places,
        end=end,
        when=when,
        duration=duration,
        grades=GRADES,
        spark_size=(min(SPARK_STEPS, len(edges) - 1), SPARK_HEIGHT),
    )
    return Report(title, render("report.txt", totals=totals, duration=duration, simulated=simulated), html)


def duration(seconds: float) -> str:
    if seconds < 89.5:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 120 else f"{minutes // 60} h {minutes % 60} min"


def _place_report(
    database: Database, place: Place, series: Series, start: float, end: float, alerts: int
) -> PlaceReport:
    since, until = max(start, place.added), min(end, place.removed or end)
    watched_s = np.diff(series.edges.clip(since, max(since, until)))
    blind_s = np.maximum(watched_s - series.measured_s, 0)
    limits = [each for _, each in limit_changes(database, place.id, start, end)]
    people = series.highest_known("people")
    return PlaceReport(
        place,
        _peak(series, "people"),
        _peak(series, "peak_density"),
        _movement(series),
        {level: list(dict.fromkeys(limit_text(each[level]) for each in limits if level in each)) for level in LEVELS},
        {level: float(series.seconds(f"over_{level}").sum()) for level in LEVELS[1:]},
        [float(series.seconds(grade).sum()) for grade in GRADES],
        [float(np.nansum(series.crossings(direction))) for direction in DIRECTIONS] if place.line else [],
        float(series.measured_s.sum()),
        float(blind_s.sum()),
        alerts,
        *_sparks(people),
    )


def _peak(series: Series, field: str) -> Peak | None:
    known = series.highest_known(field)
    if np.isnan(known).all():
        return None
    at = int(np.nanargmax(known))
    return Peak(float(known[at]), int(series.times[at]), bool(known[at] != series.maximum(field)[at]))


def _movement(series: Series) -> dict[str, float | None]:
    if not any(series.seconds(name).any() for name in ("speed", *MOTION_DIGITS)):
        return {}
    worst = [np.fmin.reduce(series.lowest_speed), *(np.fmax.reduce(series.maximum(name)) for name in MOTION_DIGITS)]
    return dict(zip(("speed", *MOTION_DIGITS), as_list(np.array(worst), 3), strict=True))


def _sparks(people: Floats) -> tuple[str, str]:
    """Bars as high as each stretch's peak, and bars where nothing was measured."""
    count = min(SPARK_STEPS, len(people))
    peaks = np.fmax.reduceat(people, np.arange(count) * len(people) // count)
    heights = np.nan_to_num(peaks * SPARK_HEIGHT / max(np.fmax.reduce(peaks, initial=0), 1)).round()

    def bars(tops: Floats) -> str:
        changes = np.flatnonzero(np.diff(tops, prepend=0))
        steps = "".join(f"H{x}V{SPARK_HEIGHT - top:.0f}" for x, top in zip(changes, tops[changes], strict=True))
        return f"M0 {SPARK_HEIGHT}{steps}H{count}V{SPARK_HEIGHT}z"

    return bars(heights), bars(np.isnan(peaks) * float(SPARK_HEIGHT))


def _worst_first(row: PlaceReport) -> tuple[float, ...]:
    peaks = (peak.value if peak else -1 for peak in (row.density, row.people))
    return tuple(-each for each in (row.over_s["critical"], row.over_s["warning"], *peaks))


def _listed(incidents: Sequence[Incident]) -> tuple[list[Incident], int]:
    """The gravest in order of time, and how many others there are."""
    gravest = sorted(incidents, key=lambda each: (each.level != "critical", each.began - (each.ended or np.inf)))
    return sorted(gravest[:MAX_LISTED], key=lambda each: each.began), len(gravest[MAX_LISTED:])


def _clock_time(timezone: tzinfo | None, with_seconds: bool, seconds: float) -> str:
    return f"{times.local(seconds, timezone):%a %-d %b %H:%M{':%S' if with_seconds else ''}}"


def _elapsed(start: float, seconds: float) -> str:
    minutes, rest = divmod(max(round(seconds - start), 0), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
