"""The floor that a camera can measure, and how well it sees each piece of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely

from counting.geometry.calibration import HEAD_HEIGHT_M, Calibration
from counting.geometry.floor_cells import CELL_M, Window
from counting.geometry.polygons import Floats, Polygon, Shape, clip, region
from counting.geometry.zones import LARGEST_CELL_M2

MAX_REACH_M = 150  # from the camera, along either axis of the plan
SEAM_M = 4.0  # a camera's weight grows over this distance from the edge of its footprint
WALL_MOUNT_M = 1.0
FINEST_CELL_M2 = 0.01  # a closer view than this counts no better


@dataclass(frozen=True, eq=False)
class FieldOfView:
    """Where people stand whose heads are in the picture, and near enough to be measured."""

    calibration: Calibration
    map_cells: int  # in a density map

    @cached_property
    def in_picture(self) -> Shape:
        to_floor = np.linalg.inv(self._to_picture)
        farthest = (LARGEST_CELL_M2 / self._cell_m2_at_unit_depth) ** (1 / 3)
        return clip(shapely.box(0, 0, 1, 1), to_floor[2] - (0, 0, 1 / farthest))

    @cached_property
    def on_floor(self) -> Shape:
        return self.to_floor(self.in_picture)

    @cached_property
    def window(self) -> Window:
        return Window.around(self.on_floor)

    def to_floor(self, in_picture: Shape) -> Shape:
        middle = self.calibration.camera_xy
        seen = shapely.transform(in_picture & self.in_picture, self.calibration.head_positions)
        return shapely.make_valid(seen) & shapely.box(*middle - MAX_REACH_M, *middle + MAX_REACH_M)

    def cell_m2(self, floor_xy: Floats) -> Floats:
        """The floor under one cell of the density map. It grows with distance, and as the view gets flatter."""
        depth = (floor_xy * self._to_picture[2, :2]).sum(axis=-1) + self._to_picture[2, 2]
        return np.asarray(self._cell_m2_at_unit_depth * depth.clip(min=0) ** 3)

    @cached_property
    def _to_picture(self) -> Floats:
        return self.calibration.plane_to_picture(HEAD_HEIGHT_M)

    @cached_property
    def _cell_m2_at_unit_depth(self) -> float:
        return 1 / float(abs(np.linalg.det(self._to_picture)) * self.map_cells)


@dataclass(frozen=True, eq=False)
class Footprint:
    """A field of view, less what is masked or behind walls. Its arrays have the shape of the view's window."""

    view: FieldOfView
    shape: Shape

    @cached_property
    def share(self) -> Floats:
        return self.view.window.coverage(self.shape)

    @cached_property
    def cell_m2(self) -> Floats:
        return self.view.cell_m2(self.view.window.centres())

    @cached_property
    def inside_m(self) -> Floats:
        """How far each cell is from the edge."""
        whole = np.pad(self.share > 0.99, 1).astype(np.uint8)
        cells = cv2.distanceTransform(whole, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
        return np.asarray(cells * CELL_M, float)

    @cached_property
    def weight(self) -> Floats:
        """It falls to nothing at the edge, so that no seam is sharp enough to double or lose a misplaced person."""
        taper = np.minimum(self.inside_m / SEAM_M, 1) + 0.002 * self.share
        return np.asarray(taper / (self.cell_m2 + FINEST_CELL_M2))


def footprint(view: FieldOfView, masks: Sequence[Polygon], walls: Sequence[Polygon], in_front: Floats) -> Footprint:
    """`in_front` is a point that the camera surely sees. It says on which side of its own wall a camera hangs."""
    shape = (
        view.to_floor(view.in_picture - shapely.union_all([region(mask) for mask in masks])) if masks else view.on_floor
    )
    if walls and not shape.is_empty:
        ahead = in_front - view.calibration.camera_xy
        eye = view.calibration.camera_xy + ahead * WALL_MOUNT_M / max(math.hypot(*ahead), WALL_MOUNT_M)
        sight = (shape | shapely.Point(eye)).convex_hull
        segments = np.vstack([np.stack([wall[:-1], wall[1:]], axis=1) for wall in walls], dtype=float)
        shape -= _shadows(segments[shapely.intersects(sight, shapely.linestrings(segments))], eye)
    return Footprint(view, shape)


def _shadows(segments: Floats, eye: Floats) -> Shape:
    ends = (segments - eye) @ (1, 1j)
    rays = np.exp(1j * np.angle(ends))
    beyond = np.column_stack([rays, np.exp(1j * np.angle(rays.sum(axis=1)))]) * (4 * MAX_REACH_M + np.abs(ends).sum())
    corners = np.column_stack([ends, beyond])
    hulls = np.asarray(shapely.convex_hull(shapely.multipoints(np.dstack([corners.real, corners.imag]) + eye)))
    return shapely.union_all(hulls[shapely.area(hulls) > 0])
