"""The routes that show a site as it is now, and acknowledge its alerts."""

import time
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel

from counting.errors import InputError
from crowdgauge.alerts.events import EventLevel, Kind
from crowdgauge.alerts.subjects import DRILL
from crowdgauge.alerts.wording import describe
from crowdgauge.console.access import Operator, Viewer
from crowdgauge.console.accounts import LOCAL
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.interfaces import ConsoleParts
from crowdgauge.console.overlay import Outlines, outlines
from crowdgauge.console.responses import RefusalError, Route
from crowdgauge.console.series import Readings, as_series
from crowdgauge.console.shared_views import SharedViews
from crowdgauge.console.site_state import ConfigRevision, SignedIn, SiteState, area_views, camera_views
from crowdgauge.store.readings import recent_readings

EVENTS_SHOWN = 30


class EventView(BaseModel):
    time: float
    zone: str | None
    kind: Kind
    level: EventLevel
    all_clear: bool
    text: str


def watching_routes(parts: ConsoleParts, activity: ActivityLog) -> APIRouter:
    routes = APIRouter(route_class=Route)
    config, alerts, revision = parts.config, parts.alerts, ConfigRevision()
    cameras = SharedViews(lambda: camera_views(config.site, parts.statuses(), alerts, (parts.truth or dict)()))
    config.on_change(lambda _: cameras.expire())

    @routes.get("/site")
    def site_state(account: Viewer) -> SiteState:
        site = config.site
        return SiteState(
            name=site.name,
            time=time.time(),
            timezone=site.timezone.key if site.timezone else None,
            user=SignedIn(name=account.name, role=account.role, named=account.named, signed_in=account != LOCAL),
            editable=account.may("admin") and config.editable_path is not None,
            keeps_frames=parts.retraining is not None and config.file is not None,
            config_revision=revision.of(site),
            config_error=config.error,
            redis_up=parts.redis.up,
            overloaded=parts.overloaded(),
            drill=alerts.state(DRILL).level != "ok",
            simulated=parts.truth is not None,
            cameras=cameras.get(),
            plans=list(site.plans),
            areas=area_views(site, parts.areas.areas() if site.areas else [], alerts),
        )

    @routes.get("/picture")
    def picture(camera: str, heat: bool = True, width: Annotated[int | None, Query(ge=16)] = None) -> Response:
        jpeg = parts.cameras.picture(camera, heat, width)
        return Response(jpeg, media_type="image/jpeg") if jpeg else Response(status_code=204)

    @routes.get("/outlines")
    def camera_outlines(camera: str) -> Outlines:
        if not (settings := config.site.cameras.get(camera)):
            raise RefusalError(404, "There is no such camera.")
        return outlines(settings, settings.measures_motion or camera in config.site.places.motion_cameras)

    @routes.get("/readings")
    def readings(camera: str, seconds: Annotated[float, Query(gt=0, le=3600)] = 600) -> Readings:
        if (found := parts.redis.attempt(lambda redis: recent_readings(redis, camera, seconds))) is None:
            raise RefusalError(503, "Redis is down.")
        return as_series(found)

    @routes.get("/events")
    def events(camera: str | None = None, area: str | None = None) -> list[EventView]:
        return [
            EventView(
                time=event.time,
                zone=getattr(event.subject, "zone", area),
                kind=event.kind,
                level=event.level,
                all_clear=event.all_clear,
                text=describe(event).removeprefix(f"{camera} / ").removeprefix(f"{camera or area}: "),
            )
            for event in parts.events.recent(camera, EVENTS_SHOWN, area)
        ]

    @routes.post("/acknowledge", status_code=204)
    def acknowledge(
        account: Operator,
        id: Annotated[str, Body()],
        who: Annotated[str, Body(max_length=70)] = "",
        note: Annotated[str, Body(max_length=500)] = "",
    ) -> None:
        if not account.named and not who.strip():
            raise RefusalError(400, "Give your name.")
        if earlier := alerts.acknowledgement(id):
            raise RefusalError(409, f"{earlier.who} has acknowledged it already.")
        signature, note = account.signature(_one_line(who)), _one_line(note)
        try:
            alerts.acknowledge(id, signature, note or None)
        except InputError as error:
            raise RefusalError(409, str(error)) from None
        cameras.expire()
        for subject, state in alerts.standing().items():
            if state.alert_id == id:
                activity.record(
                    signature, f"acknowledged a {state.level} alert at", str(subject), after={"note": note or None}
                )

    return routes


def _one_line(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
