"""A line whose crossings are counted."""

import math
from collections.abc import Mapping
from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, model_validator

from counting.geometry.calibration import NEAREST_DEPTH, Calibration
from counting.geometry.zones import ZoneGrid
from counting.motion.lines import Line, points_along, seen_share
from counting.motion.peaks import Points
from counting.motion.plane import HeadPlane, points_of
from counting.schema import Strict
from crowdgauge.config.values import Metres, Relative, problem

MAX_LINES = 20
MIN_FPS = 0.25


def _two_points(given: object) -> object:
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise ValueError("a line has two points, as in [[0, 4], [6, 4]]")
    return given


def _apart[Ends: tuple[tuple[float, float], ...]](ends: Ends) -> Ends:
    if math.dist(*ends) < 1e-3:
        raise ValueError("its two points are the same")
    return ends


PictureEnds = Annotated[tuple[tuple[Relative, Relative], ...], BeforeValidator(_two_points), AfterValidator(_apart)]
FloorEnds = Annotated[tuple[tuple[Metres, Metres], ...], BeforeValidator(_two_points), AfterValidator(_apart)]


class LineConfig(Strict):
    picture: PictureEnds | None = None
    floor: FloorEnds | None = None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.picture is None) == (self.floor is None):
            raise ValueError('give either "picture", from 0 to 1, or "floor", in metres')
        return self

    def in_picture(self, calibration: Calibration | None) -> list[tuple[float, float]]:
        """Its two ends. A floor line is cut off where it passes behind the lens."""
        if not (self.floor and calibration):
            return list(self.picture or ())
        along = points_along(Line(*points_of(self.floor).tolist()))
        x, y, depth = calibration.floor_to_picture @ [along.real, along.imag, np.ones(len(along))]
        ahead = np.flatnonzero(depth > NEAREST_DEPTH)
        return [(round(x[end] / depth[end], 4), round(y[end] / depth[end], 4)) for end in (*ahead[:1], *ahead[-1:])]

    def on(self, plane: HeadPlane) -> Line | None:
        """None if no crossing of it could be seen."""
        if self.floor and not plane.calibrated:
            return None
        ends = points_of(self.floor) if self.floor else plane.from_picture(_seen_part(self.picture or (), plane))
        line = Line(*ends.tolist()) if np.isfinite(ends).all() and ends[0] != ends[1] else None
        return line if line and seen_share(line, plane) else None


def check_lines(lines: Mapping[str, LineConfig], fps: str | float, grid: ZoneGrid) -> None:
    """A line that can never count would read as nobody passing."""
    if not isinstance(fps, str) and fps < MIN_FPS:
        raise problem(f"lines need at least {MIN_FPS} counts a second", "fps")
    plane = HeadPlane(grid)
    for name, line in lines.items():
        if line.floor and not plane.calibrated:
            raise problem('a floor line needs the camera\'s "calibration"', "lines", name, "floor")
        if not line.on(plane):
            raise problem("none of it can be seen: it is out of the picture, masked or too far away", "lines", name)


def _seen_part(ends: tuple[tuple[float, float], ...], plane: HeadPlane) -> Points:
    """A line in the picture may run up to the horizon, where the floor has no end."""
    along = points_along(Line(*points_of(ends).tolist()))
    seen = along[plane.sees(plane.from_picture(along))]
    return seen[[0, -1]] if len(seen) else np.full(2, np.nan, complex)
