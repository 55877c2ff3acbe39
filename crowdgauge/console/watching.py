"""The routes that a viewer may use."""

import contextlib
import time
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Response
from pydantic_core import to_json
from redis import RedisError

from counting.heatmap import heat_picture
from counting.pictures import to_jpeg
from counting.sizing import Size, resize
from crowdgauge.console.access import Access, Role
from crowdgauge.console.overlay import outlines
from crowdgauge.monitor.roster import worst_first
from crowdgauge.monitor.service import Monitor
from crowdgauge.store import history

Truth = Callable[[], Mapping[str, int]]  # true counts by camera, which only the simulator knows

TILE_WIDTH = 640
PICTURE_LASTS_S = 45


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
            "editable": role == "admin" and monitor.config_path is not None,
            "redis_up": bool(monitor.publisher.up),
            "config_error": monitor.config_error,
            "overloaded": any(watch.throttled for watch in monitor.worker.cameras.values()),
            "cameras": cameras,
            "own": list(monitor.worker.cameras),
            "order": [(camera.camera, name) for camera, name, _ in rows],
            "acknowledged": seen,
            "truth": truth() if truth else None,
        }
        return Response(to_json(state), media_type="application/json")

    @routes.get("/picture")
    def picture(camera: str, heat: bool = True, tile: bool = False) -> Response:
        """The frame that was last counted, from memory. The camera is asked for nothing more."""
        watch = monitor.worker.cameras.get(camera)
        if (
            not watch
            or not (seen := watch.latest)
            or watch.feed.problem
            or time.monotonic() - seen.frame.received > PICTURE_LASTS_S
        ):
            return Response(status_code=204)
        width, height = seen.frame.source_size
        shown = min(TILE_WIDTH if tile else width, seen.frame.rgb.shape[1])
        rgb = resize(seen.frame.rgb, Size(shown, max(1, round(shown * height / width))), smooth=False)
        return Response(to_jpeg(heat_picture(rgb, seen.density) if heat else rgb, 80), media_type="image/jpeg")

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
