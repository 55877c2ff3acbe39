"""The routes of the site map, and of an area's page."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from crowdgauge.console import plan_images
from crowdgauge.console.interfaces import ConsoleParts
from crowdgauge.console.plan_layout import PlanLayout, plan_layout
from crowdgauge.console.responses import RefusalError, Route
from crowdgauge.console.series import Readings, as_series
from crowdgauge.store.areas import FloorMap, recent_area_readings

NO_SUCH_PLAN = "There is no such plan."


def site_map_routes(parts: ConsoleParts) -> APIRouter:
    routes, config = APIRouter(route_class=Route), parts.config

    @routes.get("/plan")
    def layout(plan: str, unscaled_too: bool = False) -> PlanLayout:
        if plan not in (site := config.site).plans:
            raise RefusalError(404, NO_SUCH_PLAN)
        return plan_layout(site.places, plan, unscaled_too)

    @routes.get("/plan/drawing")
    def drawing(plan: str) -> Response:
        settings = config.site.plans.get(plan)
        if not (settings and settings.image and (image := plan_images.describe(settings.image))):
            raise RefusalError(404, "This plan has no drawing.")
        return FileResponse(settings.image, media_type=image.media_type)

    @routes.get("/plan/floor")
    def floor(plan: str) -> FloorMap:
        if not (found := parts.areas.floor_map(plan)):
            raise RefusalError(503, "The coordinator does not report on this plan.")
        return found

    @routes.get("/area/readings")
    def readings(area: str, seconds: Annotated[float, Query(gt=0, le=3600)] = 600) -> Readings:
        """As the two zones "measured" and "at least"; the second has values only while the area is partly blind."""
        if (found := parts.redis.attempt(lambda redis: recent_area_readings(redis, area, seconds))) is None:
            raise RefusalError(503, "Redis is down.")
        for reading in found:
            partly = reading["people"] is None and reading["coverage"] > 0
            bound = {"people": reading["people_at_least"], "peak_density": reading["peak_density_at_least"]}
            reading["zones"] = {"measured": dict(reading), "at least": bound if partly else {}}
        return as_series(found)

    return routes
