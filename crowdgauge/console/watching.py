"""The routes that a viewer may use."""

import contextlib
import time
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Response
from pydantic_core import to_json
from redis import RedisError

from crowdgauge.console.access import Access, Role
from crowdgauge.console.overlay import outlines
from crowdgauge.monitor.questions import PICTURE
from crowdgauge.monitor.roster import worst_first
from crowdgauge.monitor.service import Monitor
from crowdgauge.store import history

Truth = Callable[[], Mapping[str, int]]  # true counts by camera, which only the simulator knows


def watching_routes(monitor: Monitor, access: Access, truth: Truth | None) -> APIRouter:
    routes = APIRouter(dependencies=[Depends(access.viewer)])
    redis = monitor.connection.redis

    @routes.get("/site")
    def site(role: Role = Depends(access.viewer)) -> Response:  # noqa: B008
        cameras = monitor.site_statuses()
        rows = worst_first(cameras)
        seen: dict[str, Any] = {}
        if monitor.publisher.up:
            with contextlib.suppress(RedisError):
                seen = history.acknowledgements(redis, [z.alert_id for *_, z in rows if z.alert_id and z.level != "ok"])
        state = {
            "name": monitor.worker.site.name,
            "time": time.time(),
            "admin": role == "admin",
            "editable": role == "admin" and bool(monitor.config and monitor.config.editable),
            "redis_up": bool(monitor.publisher.up),
            "config_error": monitor.config_error,
            "overloaded": any(watch.throttled for watch in monitor.worker.cameras.values()),
            "cameras": cameras,
            "labels": role == "admin" and monitor.worker.shard.keeper and monitor.config is not None,
            "order": [(camera.camera, name) for camera, name, _ in rows],
            "acknowledged": seen,
            "truth": truth() if truth else None,
        }
        return Response(to_json(state), media_type="application/json")

    @routes.get("/picture")
    def picture(camera: str, heat: bool = True, tile: bool = False) -> Response:
        jpeg = monitor.ask(camera, PICTURE, heat=heat, tile=tile)
        return Response(jpeg, media_type="image/jpeg") if jpeg else Response(status_code=204)

    @routes.get("/outlines")
    def camera_outlines(camera: str) -> dict[str, Any]:
        if not (config := monitor.worker.site.cameras.get(camera)):
            raise HTTPException(404, "There is no such camera.")
        return outlines(config)

    @routes.get("/history")
    def camera_history(camera: str, seconds: Annotated[float, Query(gt=0, le=86400)] = 600) -> Response:
        events = history.recent_events(redis, camera, 30)
        seen = history.acknowledgements(redis, [event["id"] for event in events])
        past = {"readings": history.recent_readings(redis, camera, seconds), "events": events, "acknowledged": seen}
        return Response(to_json(past), media_type="application/json")

    @routes.post("/acknowledge", status_code=204)
    def acknowledge(id: Annotated[str, Body()], who: Annotated[str, Body(max_length=100, pattern=r"\S")]) -> None:
        if not any(standing.id == id and standing.level != "ok" for standing in monitor.ledger.all_standing().values()):
            raise HTTPException(409, "That alert has changed or ended.")
        history.acknowledge(redis, id, who.strip())

    return routes
