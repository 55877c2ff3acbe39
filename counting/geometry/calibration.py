"""A camera's geometry, solved from points marked on the floor."""

import itertools
import math
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike

from counting.errors import InputError
from counting.geometry.camera_fit import CameraFit
from counting.geometry.polygons import Floats, Shape, clip, region

HEAD_HEIGHT_M = 1.65
LOWEST_CAMERA_M = 2.1
ASPECT_TOLERANCE = 0.03
WORST_FIT = 0.02  # of the picture's width
PLAN_ERROR_M, PLAN_HEIGHT_ERROR = 0.12, 0.03
WORST_SURPRISE = 3  # a point that was clicked on a plan may be this many times its expected error off
HEIGHT_TOLERANCE, WORST_HEIGHT_RATIO = 0.15, 1.5  # beyond the first a height is doubted, and beyond the second refused
THINNEST_TRIANGLE = 0.01  # its area, over the square of its longest side
NEAREST_DEPTH = 0.02  # as a share of the marked points' depth


@dataclass(frozen=True, slots=True, eq=False)
class Calibration:
    size: tuple[int, int]
    height_m: float
    floor_to_picture: Floats  # a homography to 0..1 coordinates, whose third output is positive in front of the lens
    camera_xy: Floats  # the floor beneath the camera
    implied_height_m: float  # what the points alone suggest

    def suits(self, width: int, height: int) -> bool:
        return abs(math.log(width / height * self.size[1] / self.size[0])) <= ASPECT_TOLERANCE

    @property
    def height_agrees(self) -> bool:
        return abs(self.implied_height_m / self.height_m - 1) <= HEIGHT_TOLERANCE

    def plane_to_picture(self, above_floor_m: float) -> Floats:
        """The ray through a raised point meets the floor further out from the camera, by similar triangles."""
        spread = self.height_m / (self.height_m - above_floor_m)
        x, y = self.camera_xy * (1 - spread)
        return np.asarray(self.floor_to_picture @ [[spread, 0, x], [0, spread, y], [0, 0, 1]])

    def outline(self, floor_xy: ArrayLike, above_floor_m: float = HEAD_HEIGHT_M) -> Floats:
        """A floor polygon, line or point, raised, in picture coordinates. What lies behind the lens is cut off."""
        to_picture, corners = self.plane_to_picture(above_floor_m), np.asarray(floor_xy, float)
        in_front = to_picture[2] - (0, 0, NEAREST_DEPTH)
        depths = _homogeneous(corners) @ in_front
        if (depths <= 0).all():
            return np.zeros((0, 2))
        if (depths <= 0).any():
            corners = _as_one_outline(
                clip(region(corners) if corners[2:].size else shapely.LineString(corners), in_front)
            )
        seen = _homogeneous(corners) @ to_picture.T
        return seen[:, :2] / seen[:, 2:]

    def head_positions(self, picture_xy: ArrayLike) -> Floats:
        """Where people stand whose heads are at these points; NaN at and above the horizon."""
        ground = _homogeneous(picture_xy) @ np.linalg.inv(self.plane_to_picture(HEAD_HEIGHT_M)).T
        return ground[..., :2] / np.where(ground[..., 2:] > 1e-9, ground[..., 2:], np.nan)


def calibrate(
    size: tuple[int, int], height_m: float, picture_xy: ArrayLike, floor_xy: ArrayLike, from_plan: bool = False
) -> Calibration:
    """`from_plan` says that the floor points were clicked on a drawing, and not measured."""
    picture, floor = np.asarray(picture_xy, float), np.asarray(floor_xy, float)
    if height_m < LOWEST_CAMERA_M:
        raise InputError(f"a camera below {LOWEST_CAMERA_M} m sees heads edge-on, so it cannot measure areas")
    if not any(
        _spread(picture[list(four)].tolist()) and _spread(floor[list(four)].tolist())
        for four in itertools.combinations(range(len(floor)), 4)
    ):
        raise InputError("the points are degenerate: mark four of which no three lie on one line")
    centre = floor.mean(axis=0)  # survey coordinates are large, and OpenCV fits in single precision
    homography, _ = cv2.findHomography(floor - centre, picture)
    depth = np.zeros(1) if homography is None else _homogeneous(floor - centre) @ homography[2]
    if not (depth > 0).all():
        raise InputError("no camera sees the points in this order: are two of them swapped?")

    on_sensor = (picture - 0.5) * (1, size[1] / size[0])
    from_sensor = np.array([[1, 0, 0.5], [0, size[0] / size[1], 0.5], [0, 0, 1]])
    fit = CameraFit(on_sensor, floor - centre, np.linalg.solve(from_sensor, homography), height_m)
    misses, implied_height_m = fit.misses, float(fit.camera.position[2])
    if from_plan:
        fit.allow_for_floor_error(PLAN_ERROR_M, PLAN_HEIGHT_ERROR)
    if misses.max() > WORST_FIT and not (from_plan and fit.surprises.max() < WORST_SURPRISE):
        raise InputError(
            f"the points do not fit one camera {height_m:g} m up: point {misses.argmax() + 1} is off by "
            f"{misses.max() * size[0]:.0f} pixels; check the floor distances, the height and the size"
        )
    if abs(math.log(implied_height_m / height_m)) > math.log(WORST_HEIGHT_RATIO):
        raise InputError(
            f"the points put the camera about {implied_height_m:.1f} m up, not {height_m:g} m; are both in metres?"
        )
    if from_plan:  # a free homography would follow every slip of the hand, and magnify it beyond the points
        homography = from_sensor @ fit.camera.floor_to_sensor
    uncentre = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, 1]])
    return Calibration(size, height_m, homography @ uncentre, fit.camera.position[:2] + centre, implied_height_m)


def _spread(four: list[list[float]]) -> bool:
    def is_thin(a: complex, b: complex, c: complex) -> bool:
        area = abs(((b - a).conjugate() * (c - a)).imag) / 2
        return area <= THINNEST_TRIANGLE * max(abs(b - a), abs(c - b), abs(a - c)) ** 2

    return not any(is_thin(*three) for three in itertools.combinations([complex(*point) for point in four], 3))


def _as_one_outline(shape: Shape) -> Floats:
    """Its pieces and holes are joined by lines that go out and back, and so enclose nothing."""
    if shapely.get_dimensions(shape) < 2:
        return np.asarray(shapely.get_coordinates(shape))
    closed = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape.normalize()))]
    return np.vstack([*closed, *(ring[:1] for ring in closed[-2:0:-1])]) if closed else np.zeros((0, 2))


def _homogeneous(xy: ArrayLike) -> Floats:
    points = np.asarray(xy, float)
    return np.concatenate([points, np.ones((*points.shape[:-1], 1))], axis=-1)
