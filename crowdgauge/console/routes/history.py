"""The routes of the history page, of an incident's review, and of the help with choosing limits."""

import math
import time
from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel

from crowdgauge.alerts.wording import describe
from crowdgauge.config.limits import Alerts
from crowdgauge.config.live import LiveConfig
from crowdgauge.console.access import Admin, Viewer
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.responses import RefusalError, Route
from crowdgauge.console.routes.public_api import IncidentView, PlaceView, When, Where, site_history
from crowdgauge.history import charts, playback, times
from crowdgauge.history.database import Database, note
from crowdgauge.history.footage import SETTLED_AFTER_S, window
from crowdgauge.history.incidents import Incident, events_of, incident_by_id
from crowdgauge.history.places import Place, stored_places
from crowdgauge.history.report import SIMULATED_UNTIL
from crowdgauge.history.trial import Trial, try_limits

Number = Annotated[int, Query(ge=0, lt=2**63)]


class HistoryIndex(BaseModel):
    places: list[PlaceView]
    simulated_until: float | None


class Happening(BaseModel):
    time: float
    kind: str  # an event's, or "set-up"
    level: str | None
    all_clear: bool = False
    text: str


class Review(BaseModel):
    incident: IncidentView
    start: float
    end: float
    settled: bool  # nothing more will be added
    charted: int  # the place; for a camera that could not see, its whole picture
    cameras: list[PlaceView]
    happenings: list[Happening]
    simulated: bool


def history_routes(config: LiveConfig, activity: ActivityLog) -> APIRouter:
    routes = APIRouter(route_class=Route, prefix="/history")

    def stills_from() -> float:
        kept_s = config.site.history.stills
        return time.time() - kept_s if kept_s else math.inf

    @routes.get("/places")
    def places() -> HistoryIndex:
        with site_history(config.site) as database:
            views = [PlaceView(**asdict(place)) for place in stored_places(database).values()]
            return HistoryIndex(places=views, simulated_until=note(database, SIMULATED_UNTIL))

    @routes.get("/chart")
    def chart(place: Number, when: When) -> charts.Chart:
        site = config.site
        with site_history(site) as database:
            return charts.chart(database, _place(database, place), *when.seconds(site, times.DAY_S), site.timezone)

    @routes.get("/week")
    def week(place: Number, when: When, measure: charts.Charted = "people") -> charts.WeekTable:
        site = config.site
        start, end = when.seconds(site, 4 * times.WEEK_S)
        with site_history(site) as database:
            start = max(min(start, end - 4 * times.WEEK_S), 0)
            return charts.week_table(database, _place(database, place), measure, start, end, site.timezone)

    @routes.get("/incident")
    def incident(account: Viewer, id: str) -> Review:
        with site_history(config.site) as database:
            found, known = _incident(database, id), stored_places(database)
            events, cameras = events_of(database, id), playback.filmed_by(database, found)
            simulated = found.began < note(database, SIMULATED_UNTIL, 0)
        start, end = window(found, time.time())
        happenings = [
            Happening(
                time=event.time,
                kind=event.kind,
                level=event.level,
                all_clear=event.all_clear,
                text=describe(event).removeprefix(f"{event.subject}: "),
            )
            for event in events
        ]
        for entry in activity.between(start, end) if account.may("admin") else ():
            if entry.changes and not entry.action.startswith("acknowledged"):
                text = f"{entry.who} {entry.action} {entry.subject}"
                happenings.append(Happening(time=entry.time, kind="set-up", level=None, text=text))
        return Review(
            incident=IncidentView.of(found, known[found.place]),
            start=start,
            end=end,
            settled=time.time() > end + SETTLED_AFTER_S,
            charted=_charted(known[found.place], known.values()),
            cameras=[PlaceView(**asdict(known[camera])) for camera in cameras],
            happenings=sorted(happenings, key=lambda each: each.time),
            simulated=simulated,
        )

    @routes.get("/footage")
    def footage(id: str, camera: Number) -> playback.CameraFootage:
        with site_history(config.site) as database:
            return playback.camera_footage(database, _incident(database, id), camera, time.time(), stills_from())

    @routes.get("/still")
    def still(camera: Number, at: Number) -> Response:
        with site_history(config.site) as database:
            if at < stills_from() or not (jpeg := playback.still(database, camera, at)):
                raise RefusalError(404, "There is no such picture.")
        return Response(jpeg, media_type="image/jpeg")

    @routes.post("/trial")
    def trial(_: Admin, where: Where, alerts: Annotated[Alerts, Body()]) -> Trial:
        with site_history(config.site) as database:
            named = [place for place in stored_places(database).values() if place.names == asdict(where)]
            if not named:
                return Trial(measured_share=0, peaks=[], firings=[])
            return try_limits(database, named[0].id, alerts, time.time(), config.site.timezone)

    return routes


def _charted(place: Place, known: Iterable[Place]) -> int:
    zones = (each.id for each in known if place.kind == "camera" and each.camera == place.camera and each.zone)
    return next(zones, place.id)


def _place(database: Database, id: int) -> Place:
    if not (place := stored_places(database).get(id)):
        raise RefusalError(404, "The history has no such place.")
    return place


def _incident(database: Database, id: str) -> Incident:
    if not (incident := incident_by_id(database, id)):
        raise RefusalError(404, "The history has no such incident. It may be older than what is kept.")
    return incident
