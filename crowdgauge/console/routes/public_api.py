"""The read-only API for other systems. Its names and fields are documented, and stay as they are."""

import io
import itertools
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import BaseModel

from crowdgauge.config.live import LiveConfig
from crowdgauge.config.site import Site
from crowdgauge.console.responses import RefusalError
from crowdgauge.history import queries, sheets, times
from crowdgauge.history.database import FILE, Database, reading
from crowdgauge.history.incidents import Incident, IncidentFilter, events_between, incidents_between
from crowdgauge.history.places import Place, stored_places
from crowdgauge.history.report import make_report
from crowdgauge.history.series import Edges
from crowdgauge.store.areas import AREA_FIELDS, AreaStatus
from crowdgauge.store.readings import ZONE_FIELDS
from crowdgauge.store.status import CameraStatus, ZoneStatus

MAX_ROWS, ROWS_AT_ONCE = 1_000_000, 20_000
MAX_PAGE = 10_000

Format = Literal["json", "csv"]
PageSize = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]


class PlaceView(BaseModel):
    id: int
    kind: Literal["camera", "zone", "line", "area"]
    camera: str | None
    zone: str | None
    area: str | None
    line: str | None
    added: float
    removed: float | None


class IncidentView(BaseModel):
    id: str
    place: PlaceView
    level: str
    began: float
    ended: float | None
    all_clear: bool
    acknowledged: float | None
    acknowledged_by: str | None
    reason: str | None

    @classmethod
    def of(cls, incident: Incident, place: Place) -> IncidentView:
        return cls.model_validate(asdict(incident) | {"place": asdict(place)})


class Incidents(BaseModel):
    incidents: list[IncidentView]
    next_offset: int | None


@dataclass
class Span:
    start: Annotated[str | None, Query(alias="from")] = None
    end: Annotated[str | None, Query(alias="to")] = None

    def seconds(self, site: Site, usual_s: float) -> tuple[float, float]:
        return times.parse_range(self.start, self.end, usual_s, site.timezone, time.time())


@dataclass
class Names:
    camera: str | None = None
    zone: str | None = None
    area: str | None = None
    line: str | None = None

    def place_ids(self, database: Database) -> list[int] | None:
        """None for all."""
        return (
            [place.id for place in queries.chosen_places(database, asdict(self))]
            if any(asdict(self).values())
            else None
        )


When = Annotated[Span, Depends()]
Where = Annotated[Names, Depends()]


@contextmanager
def site_history(site: Site) -> Iterator[Database]:
    if not (site.data_dir / FILE).exists():
        why = "The coordinator keeps the history; use its console." if site.history.enabled else "The history is off."
        raise RefusalError(404, why)
    with reading(site.data_dir) as database:
        yield database


def public_routes(
    config: LiveConfig, statuses: Callable[[], list[CameraStatus]], areas: Callable[[], list[AreaStatus]]
) -> APIRouter:
    routes = APIRouter(prefix="/v1")

    @routes.get("/status")
    def status() -> dict[str, Any]:
        cameras = statuses()
        return {
            "site": config.site.name,
            "time": round(time.time(), 3),
            "cameras": [
                {"camera": each.camera, "up": each.reason is None, "reason": each.reason, "detail": each.detail}
                for each in cameras
            ],
            "zones": [
                {"camera": each.camera, "zone": name} | _status_json(zone, ZONE_FIELDS)
                for each in cameras
                for name, zone in each.zones.items()
            ],
            "areas": [{"area": each.area} | _status_json(each, AREA_FIELDS) for each in areas()],
        }

    @routes.get("/places")
    def places() -> list[PlaceView]:
        with site_history(config.site) as database:
            return [PlaceView(**asdict(place)) for place in stored_places(database).values()]

    @routes.get("/history")
    def history(when: When, where: Where, step: str = "1m", format: Format = "json") -> Response:
        site = config.site
        start, end = when.seconds(site, times.DAY_S)
        with site_history(site) as database:
            chosen = [each for each in queries.chosen_places(database, asdict(where), start) if each.kind != "camera"]
            edges = queries.checked_edges(database, start, end, times.parse_step("step", step), site.timezone)
        if (count := len(chosen) * (len(edges) - 1)) > MAX_ROWS:
            raise RefusalError(400, f"That is {count:,} rows, and one request may have {MAX_ROWS:,}. Ask for less.")
        batches = _batches(site, chosen, edges)
        if format == "json":
            return StreamingResponse(_as_json(batches), media_type="application/json")
        rows = (queries.sheet_rows(batch, site.timezone) for batch in batches)
        return _csv_download("history.csv", queries.SHEET_COLUMNS, rows)

    @routes.get("/events")
    def events(when: When, where: Where, limit: PageSize = 1000, offset: Offset = 0) -> dict[str, Any]:
        start, end = when.seconds(config.site, times.DAY_S)
        with site_history(config.site) as database:
            found = events_between(database, start, end, where.place_ids(database), limit + 1, offset)
        return {
            "events": [event.to_json() for event in found[:limit]],
            "next_offset": offset + limit if found[limit:] else None,
        }

    @routes.get("/incidents", response_model=Incidents)
    def incidents(
        when: When,
        where: Where,
        level: Literal["warning", "critical", "unknown"] | None = None,
        acknowledged: bool | None = None,
        limit: PageSize = 1000,
        offset: Offset = 0,
        format: Format = "json",
    ) -> Incidents | Response:
        start, end = when.seconds(config.site, times.WEEK_S)
        with site_history(config.site) as database:
            only, known = IncidentFilter(where.place_ids(database), level, acknowledged), stored_places(database)
            found = incidents_between(database, start, end, only, -1 if format == "csv" else limit + 1, offset)
        if format == "csv":
            rows = [queries.incident_row(each, known[each.place], config.site.timezone) for each in found]
            return _csv_download("alerts.csv", queries.INCIDENT_COLUMNS, [rows])
        views = [IncidentView.of(incident, known[incident.place]) for incident in found[:limit]]
        return Incidents(incidents=views, next_offset=offset + limit if found[limit:] else None)

    @routes.get("/report")
    def report(when: When) -> Response:
        with site_history(config.site) as database:
            made = make_report(database, config.site, *when.seconds(config.site, times.WEEK_S))
        return HTMLResponse(made.html, headers=_download("crowd-report.html"))

    return routes


def _status_json(zone: ZoneStatus, fields: Sequence[str]) -> dict[str, Any]:
    """`state` is "ok" only where that is measured."""
    state = "unknown" if zone.level == "ok" and not (zone.measured and zone.level_known) else zone.level
    figures = {key: getattr(zone, key) for key in fields}
    return {"state": state, "measured": zone.measured, "since": zone.since, **figures}


def _batches(site: Site, places: list[Place], edges: Edges) -> Iterator[list[queries.Row]]:
    """Each is read by itself, so that a slow client holds neither the file nor much memory."""
    places_at_once = max(ROWS_AT_ONCE // len(edges), 1)
    for first, step in itertools.product(range(0, len(places), places_at_once), range(0, len(edges) - 1, ROWS_AT_ONCE)):
        with reading(site.data_dir) as database:
            some, within = places[first : first + places_at_once], edges[step : step + ROWS_AT_ONCE + 1]
            rows = list(queries.history_rows(database, some, within))
        yield rows


def _as_json(batches: Iterator[list[queries.Row]]) -> Iterator[bytes]:
    yield b"["
    for number, rows in enumerate(batches):
        yield (b"," if number else b"") + ",".join(map(json.dumps, rows)).encode()
    yield b"]"


def _csv_download(name: str, columns: Sequence[str], batches: Iterable[Iterable[queries.Row]]) -> Response:
    def chunks() -> Iterator[bytes]:
        sheet = sheets.Sheet(text := io.StringIO(), columns)
        yield text.getvalue().encode(sheets.ENCODING)
        for rows in batches:
            text.seek(0)
            text.truncate()
            for row in rows:
                sheet.add(row)
            yield text.getvalue().encode()

    return StreamingResponse(chunks(), headers=_download(name), media_type="text/csv")


def _download(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
