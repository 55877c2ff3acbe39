"""A pinhole camera in the hall. The world is in metres: x across, y along, z up."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class PinholeCamera:
    position: tuple[float, float, float]
    looks_at: tuple[float, float]  # on the floor
    field_of_view_degrees: float = 65
    size: tuple[int, int] = (1024, 576)

    @cached_property
    def focal_px(self) -> float:
        return self.size[0] / 2 / math.tan(math.radians(self.field_of_view_degrees) / 2)

    @cached_property
    def axes(self) -> Floats:
        """Rows: the picture's right, its down, and the line of sight."""
        forward = np.subtract((*self.looks_at, 0), self.position).astype(float)
        right = np.cross(forward, (0, 0, 1))
        axes = np.array([right, np.cross(forward, right), forward])
        return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))

    def project(self, world: ArrayLike) -> tuple[Floats, Floats]:
        """Pixel positions (..., 2) and depths (...) of world points (..., 3)."""
        seen = np.subtract(world, self.position) @ self.axes.T
        depth = seen[..., 2]
        return seen[..., :2] * (self.focal_px / np.maximum(depth, 1e-3))[..., None] + np.divide(self.size, 2), depth

    def rays(self) -> NDArray[np.float32]:
        """The direction of every pixel, as (3, height, width)."""
        x, y = ((np.arange(side, dtype=np.float32) + 0.5 - side / 2) / self.focal_px for side in self.size)
        right, down, forward = self.axes.astype(np.float32)[..., None, None]
        return np.asarray(right * x + down * y[:, None] + forward, np.float32)
