"""How the crowd in front of one camera, or in one area, moves now."""

from fastapi import APIRouter
from pydantic import BaseModel

from counting.motion.arrows import Arrow
from crowdgauge.console.interfaces import ConsoleParts
from crowdgauge.console.responses import RefusalError, Route
from crowdgauge.store.movement import LineStatus
from crowdgauge.store.status import MOTION_FIELDS, ZoneStatus


class ZoneMovement(BaseModel):
    name: str
    speed: float | None
    direction: float | None
    flow: float | None
    counterflow: float | None
    pressure: float | None
    stalled: float | None


class LineView(BaseModel):
    name: str
    status: LineStatus


class MovementView(BaseModel):
    zones: list[ZoneMovement]
    lines: list[LineView]
    arrows: list[Arrow]


def movement_routes(parts: ConsoleParts) -> APIRouter:
    routes = APIRouter(route_class=Route)

    @routes.get("/movement")
    def movement(camera: str) -> MovementView:
        if not (status := next((each for each in parts.statuses() if each.camera == camera), None)):
            raise RefusalError(404, "There is no such camera.")
        zones = [_movement_of(name, zone) for name, zone in status.zones.items()]
        lines = [LineView(name=name, status=line) for name, line in status.lines.items()]
        return MovementView(zones=zones, lines=lines, arrows=status.arrows)

    @routes.get("/area/movement")
    def area_movement(area: str) -> ZoneMovement:
        if not (status := next((each for each in parts.areas.areas() if each.area == area), None)):
            raise RefusalError(404, "There is no such area.")
        return _movement_of(area, status)

    return routes


def _movement_of(name: str, status: ZoneStatus) -> ZoneMovement:
    return ZoneMovement(name=name, **{field: getattr(status, field) for field in MOTION_FIELDS})
