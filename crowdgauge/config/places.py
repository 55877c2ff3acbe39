"""How a site's plans, areas and cameras relate: who sees which floor, and what each sum is made of."""

import graphlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from counting.geometry.footprints import FieldOfView, Footprint, footprint
from counting.geometry.polygons import Polygon, Shape, region
from counting.sizing import input_size
from crowdgauge.config.areas import AreaConfig, PlanConfig
from crowdgauge.config.camera import NOMINAL_STRIDE, CalibrationConfig, CameraConfig
from crowdgauge.config.values import problem

MIN_SEEN_M2 = 0.25  # of an area, for a camera to have a part in it
# Outlines that were drawn edge to edge overlap by a little: a strip of this width is let pass.
SLIP_M, SLIP_IN_PICTURE = 0.2, 0.005


class Part(NamedTuple):
    """Of a sum: an area on a plan, or a camera's zone."""

    camera: str | None
    name: str

    def __str__(self) -> str:
        return f'zone "{self.name}" of camera "{self.camera}"' if self.camera else f'area "{self.name}"'


@dataclass(frozen=True)
class Places:
    plans: Mapping[str, PlanConfig]
    areas: Mapping[str, AreaConfig]
    cameras: Mapping[str, CameraConfig]

    def check(self) -> None:
        for name, camera in self.cameras.items():
            if plan := plan_of(camera):
                _check_known(plan, self.plans, "plan", "cameras", name, "calibration", "plan")
        for name, area in self.areas.items():
            if area.plan:
                _check_known(area.plan, self.plans, "plan", "areas", name, "plan")
            for part in area.areas:
                _check_known(part, self.areas, "area", "areas", name, "areas")
            for owner, zones in area.zones.items():
                _check_known(owner, self.cameras, "camera", "areas", name, "zones")
                for zone in zones:
                    _check_known(zone, self.cameras[owner].shapes, "zone", "areas", name, "zones", owner)
        for name in (name for name in self.parts if not self.areas[name].floor):
            self._check_sum(name)

    @cached_property
    def parts(self) -> dict[str, list[Part]]:
        """What each area comes down to. A sum is listed after the areas in it."""
        try:
            order = list(graphlib.TopologicalSorter({n: area.areas for n, area in self.areas.items()}).static_order())
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            raise problem(f"it is a part of itself: {' > '.join(circle)}", "areas", circle[0], "areas") from None
        parts: dict[str, list[Part]] = {}
        for name in order:
            area, seen = self.areas[name], set[Part]()
            zones = [Part(camera, zone) for camera, zones in area.zones.items() for zone in zones]
            parts[name] = [Part(None, name)] if area.floor else [p for each in area.areas for p in parts[each]] + zones
            for part in parts[name]:
                if part in seen:
                    raise problem(f"{part} is in it twice, and its people would be counted twice", "areas", name)
                seen.add(part)
        return parts

    @cached_property
    def summed_cameras(self) -> frozenset[str]:
        return frozenset(camera for area in self.areas.values() for camera in area.zones)

    @cached_property
    def footprints(self) -> dict[str, dict[str, Footprint]]:
        """By plan, and then by camera."""
        footprints: dict[str, dict[str, Footprint]] = {name: {} for name in self.plans}
        for name, camera in self.cameras.items():
            if camera.calibration and (plan := camera.calibration.plan):
                walls = self.plans[plan].walls
                footprints[plan][name] = _footprint(camera.calibration, camera.input_pixels, camera.masks, walls)
        return footprints

    @cached_property
    def outlines(self) -> dict[str, Shape]:
        """Of the areas that are a piece of a plan."""
        return {name: region(area.floor) for name, area in self.areas.items() if area.floor}

    @cached_property
    def area_cameras(self) -> dict[str, list[str]]:
        """The cameras that see some of each area."""
        cameras: dict[str, list[str]] = {}
        for name, parts in self.parts.items():
            if plan := self.areas[name].plan:
                shapes = np.array([each.shape for each in self.footprints[plan].values()], object)
                seen_m2 = shapely.area(shapely.intersection(shapes, self.outlines[name]))
                cameras[name] = [
                    each for each, m2 in zip(self.footprints[plan], seen_m2, strict=True) if m2 >= MIN_SEEN_M2
                ]
            else:
                by_part = ([part.camera] if part.camera else cameras[part.name] for part in parts)
                cameras[name] = list(dict.fromkeys(camera for each in by_part for camera in each))
        return cameras

    @cached_property
    def motion_cameras(self) -> frozenset[str]:
        """Those that see an area with a limit on motion."""
        moving = (name for name, area in self.areas.items() if area.alerts.need_motion)
        return frozenset(camera for name in moving for camera in self.area_cameras[name])

    @cached_property
    def uncovered(self) -> dict[str, Shape]:
        """Of each area on a plan, the floor that no camera ever sees."""
        uncovered = {}
        for name, outline in self.outlines.items():
            footprints = self.footprints[self.areas[name].plan or ""]
            uncovered[name] = outline - shapely.union_all(
                [shapely.Polygon(), *(footprints[camera].shape for camera in self.area_cameras[name])]
            )
        return uncovered

    def floor_m2(self, part: Part) -> float | None:
        """None for the zone of a camera with no calibration."""
        return self.cameras[part.camera].extents[part.name].area_m2 if part.camera else self.outlines[part.name].area

    def doubts(self) -> Iterator[tuple[str, str]]:
        """What is allowed, but probably not meant, and the key that it is about."""
        for name, plan in self.plans.items():
            if plan.image and not plan.image.is_file():
                yield f"plans.{name}", f"there is no file {plan.image}"
            elif plan.image and not plan.width:
                yield f"plans.{name}", 'its image is not shown until "width" gives its scale'
            for camera, seen in self.footprints[name].items():
                if doubt := self._doubt_about(camera, seen, name):
                    yield f"cameras.{camera}", doubt
        for name, area in self.areas.items():
            yield from ((f"areas.{name}", f"it {doubt}") for doubt in area.alerts.doubts(area.kind))
        for name, uncovered in self.uncovered.items():
            if not self.area_cameras[name]:
                yield f"areas.{name}", "no camera sees any of it, so it stays unknown and can raise no alert"
            elif (share := uncovered.area / self.outlines[name].area) >= 0.005:
                yield (
                    f"areas.{name}",
                    f"no camera sees {uncovered.area:.0f} m² of it ({share:.0%}); people there are not counted",
                )

    def _doubt_about(self, camera: str, seen: Footprint, plan: str) -> str | None:
        mirrored = [
            np.linalg.det(each.view.calibration.floor_to_picture) < 0
            for each in (seen, *self.footprints[plan].values())[:2]
        ]
        if self.plans[plan].image and mirrored[0]:
            return "its points are a mirror image of the plan, on which x runs to the right and y downward"
        if not self.plans[plan].image and mirrored[0] != mirrored[1]:
            return f'its points are a mirror image of those of "{next(iter(self.footprints[plan]))}", on the same plan'
        if seen.shape.area < 0.1 * seen.view.on_floor.area:
            return f"walls and masks leave it only {seen.shape.area:.0f} m² of the plan"
        return None

    def _check_sum(self, name: str) -> None:
        parts = self.parts[name]
        uncalibrated = next((part for part in parts if part.camera and not self.cameras[part.camera].calibration), None)
        if uncalibrated and (measure := self.areas[name].alerts.need_calibration):
            raise problem(f"a {measure} limit needs a calibration, which {uncalibrated} lacks", "areas", name, "alerts")
        by_space: dict[tuple[str, float], dict[Part, Shape]] = {}
        for part in parts:
            for space, slip, shape in self._whereabouts(part):
                by_space.setdefault((space, slip), {})[part] = shape
        for (_, slip), shapes in by_space.items():
            drawn, which = np.array(list(shapes.values()), object), list(shapes)
            for one, other in shapely.STRtree(drawn).query(drawn, "intersects").T:
                if one < other and not (drawn[one] & drawn[other]).buffer(-slip / 2).is_empty:
                    message = f"{which[one]} and {which[other]} overlap, so people there would be counted twice"
                    raise problem(message, "areas", name)

    def _whereabouts(self, part: Part) -> Iterator[tuple[str, float, Shape]]:
        """Its outline on a plan and in a picture, as far as these are known."""
        if not part.camera:
            yield self.areas[part.name].plan or "", SLIP_M, self.outlines[part.name]
            return
        camera = self.cameras[part.camera]
        zone, calibration = camera.shapes[part.name], camera.calibration
        corners = calibration.solve().outline(zone.outline) if calibration and zone.on_floor else zone.outline
        in_picture = (region(corners) & shapely.box(0, 0, 1, 1)) - shapely.union_all(
            [shapely.Polygon(), *map(region, camera.masks)]
        )
        yield part.camera, SLIP_IN_PICTURE, in_picture
        if plan := plan_of(camera):
            seen = self.footprints[plan][part.camera]
            yield plan, SLIP_M, seen.view.to_floor(in_picture) & seen.shape


def plan_of(camera: CameraConfig) -> str | None:
    return camera.calibration.plan if camera.calibration else None


def field_of_view(calibration: CalibrationConfig, input_pixels: int) -> FieldOfView:
    size = input_size(*calibration.size, input_pixels)
    return FieldOfView(calibration.solve(), size.width * size.height // NOMINAL_STRIDE**2)


@lru_cache(2048)  # a reload works out only those that changed
def _footprint(
    calibration: CalibrationConfig, input_pixels: int, masks: tuple[Polygon, ...], walls: tuple[Polygon, ...]
) -> Footprint:
    marked = np.mean([point.floor for point in calibration.points], axis=0)
    return footprint(field_of_view(calibration, input_pixels), masks, walls, marked)


def _check_known(name: str, known: Mapping[str, object], what: str, *within: str) -> None:
    if name not in known:
        hint = "".join(f'; did you mean "{close}"?' for close in get_close_matches(name, list(known), 1))
        raise problem(f'there is no {what} "{name}"{hint}', *within)
