"""The routes that a viewer may use."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Response
from pydantic_core import to_json

from counting.errors import InputError
from crowdgauge.alerts.redis_sync import read_acknowledgements
from crowdgauge.alerts.subjects import DRILL
from crowdgauge.console.access import Access, Role
from crowdgauge.console.interfaces import ConsoleParts
from crowdgauge.console.overlay import outlines
from crowdgauge.coordinator.roster import worst_first
from crowdgauge.store.readings import recent_readings

TILE_WIDTH = 640


def watching_routes(parts: ConsoleParts, access: Access) -> APIRouter:
    routes = APIRouter(dependencies=[Depends(access.viewer)])
    config, alerts = parts.config, parts.alerts

    @routes.get("/site")
    def site(role: Role = Depends(access.viewer)) -> Response:  # noqa: B008
        cameras = parts.statuses()
        rows = worst_first(cameras)
        standing = (zone.alert_id for *_, zone in rows if zone.level != "ok")
        seen = {id: acknowledgement for id in standing if (acknowledgement := alerts.acknowledgement(id))}
        state = {
            "name": config.site.name,
            "time": time.time(),
            "admin": role == "admin",
            "editable": role == "admin" and config.editable_path is not None,
            "redis_up": parts.redis.up,
            "config_error": config.error,
            "overloaded": parts.overloaded(),
            "drill": alerts.state(DRILL).level != "ok",
            "cameras": cameras,
            "labels": role == "admin" and parts.retraining is not None and config.file is not None,
            "order": [(camera.camera, name) for camera, name, _ in rows],
            "acknowledged": seen,
            "truth": parts.truth() if parts.truth else None,
        }
        return Response(to_json(state), media_type="application/json")

    @routes.get("/picture")
    def picture(camera: str, heat: bool = True, tile: bool = False) -> Response:
        jpeg = parts.cameras.picture(camera, heat, TILE_WIDTH if tile else None)
        return Response(jpeg, media_type="image/jpeg") if jpeg else Response(status_code=204)

    @routes.get("/outlines")
    def camera_outlines(camera: str) -> dict[str, Any]:
        if not (settings := config.site.cameras.get(camera)):
            raise HTTPException(404, "There is no such camera.")
        return outlines(settings)

    @routes.get("/history")
    def camera_history(camera: str, seconds: Annotated[float, Query(gt=0, le=86400)] = 600) -> Response:
        events = parts.events.recent(camera, 30)
        seen = parts.redis.attempt(lambda redis: read_acknowledgements(redis, [event.id for event in events]))
        readings = parts.redis.attempt(lambda redis: recent_readings(redis, camera, seconds))
        past = {"readings": readings or [], "events": [event.to_json() for event in events], "acknowledged": seen or {}}
        return Response(to_json(past), media_type="application/json")

    @routes.post("/acknowledge", status_code=204)
    def acknowledge(id: Annotated[str, Body()], who: Annotated[str, Body(max_length=100, pattern=r"\S")]) -> None:
        try:
            alerts.acknowledge(id, who.strip())
        except InputError as error:
            raise HTTPException(409, str(error)) from None

    return routes
