"""What is drawn on a plan and changes only with the config: walls, areas, and what each camera sees. All in metres."""

import math

import shapely
from pydantic import BaseModel

from counting.geometry.footprints import Footprint
from counting.geometry.polygons import Shape, rings
from crowdgauge.config.places import Places
from crowdgauge.console import plan_images
from crowdgauge.console.overlay import Outline
from crowdgauge.console.wording import sentence

BARE_GRID = (0, 0, 60, 40)
MARGIN_M = 3
UNSCALED_WIDTH_M = 100


class Drawing(BaseModel):
    version: str
    light: bool
    scaled: bool


class PlacedCamera(BaseModel):
    camera: str
    at: tuple[float, float]
    heading: float  # degrees from the x axis toward the y axis
    footprint: list[Outline]  # its outlines and their holes


class PlacedArea(BaseModel):
    area: str
    outline: Outline
    floor_m2: float
    uncovered_m2: float


class PlanLayout(BaseModel):
    plan: str
    bounds: tuple[float, float, float, float]  # left, top, width and height
    drawing: Drawing | None
    walls: list[Outline]
    cameras: list[PlacedCamera]
    areas: list[PlacedArea]
    covered: list[Outline]  # by any camera
    doubts: list[str]


def plan_layout(places: Places, name: str, unscaled_too: bool = False) -> PlanLayout:
    """`unscaled_too` shows a drawing whose scale is yet to be given."""
    plan, footprints = places.plans[name], places.footprints[name]
    areas = {area: list(settings.floor or ()) for area, settings in places.areas.items() if settings.plan == name}
    covered = shapely.union_all([each.shape for each in footprints.values()])
    image = plan_images.describe(plan.image) if plan.image and (plan.width or unscaled_too) else None
    if image:
        width = plan.width or UNSCALED_WIDTH_M
        bounds = 0.0, 0.0, width, width / image.aspect
    else:
        cameras = [shapely.Point(each.view.calibration.camera_xy) for each in footprints.values()]
        drawn = [*(places.outlines[area] for area in areas), *map(shapely.LineString, plan.walls)]
        bounds = _bounds_around([covered, *cameras, *drawn], plan.width)
    own = {f"plans.{name}", *(f"areas.{area}" for area in areas), *(f"cameras.{camera}" for camera in footprints)}
    doubts = [sentence(f"{key.replace('s.', ' ', 1)}: {doubt}") for key, doubt in places.doubts() if key in own]
    if plan.image and plan.image.is_file() and not plan_images.describe(plan.image):
        doubts.append("Its drawing is not a PNG, JPEG or WebP picture, so it is not shown.")
    return PlanLayout(
        plan=name,
        bounds=bounds,
        drawing=image and Drawing(version=image.version, light=image.light, scaled=plan.width is not None),
        walls=[list(wall) for wall in plan.walls],
        cameras=[_placed(camera, each) for camera, each in footprints.items()],
        areas=[
            PlacedArea(
                area=area, outline=floor, floor_m2=places.outlines[area].area, uncovered_m2=places.uncovered[area].area
            )
            for area, floor in areas.items()
        ],
        covered=_outlines(covered),
        doubts=doubts,
    )


def _bounds_around(shapes: list[Shape], least_width_m: float | None) -> tuple[float, float, float, float]:
    if (everything := shapely.GeometryCollection(shapes)).is_empty:
        return (0, 0, least_width_m, least_width_m * 2 / 3) if least_width_m else BARE_GRID
    left, top, right, bottom = (round(side) for side in everything.bounds)
    width = max(right - left + 2 * MARGIN_M, least_width_m or 0)
    return left - MARGIN_M, top - MARGIN_M, width, bottom - top + 2 * MARGIN_M


def _placed(camera: str, footprint: Footprint) -> PlacedCamera:
    calibration = footprint.view.calibration
    ahead_x, ahead_y, _ = calibration.floor_to_picture[2]
    return PlacedCamera(
        camera=camera,
        at=calibration.camera_xy.round(2).tolist(),
        heading=round(math.degrees(math.atan2(ahead_y, ahead_x))),
        footprint=_outlines(footprint.shape),
    )


def _outlines(shape: Shape) -> list[Outline]:
    return [ring.round(2).tolist() for ring in rings(shape)]
