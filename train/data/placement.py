"""Where a training crop lies in its picture. The pixels are cut elsewhere, on the device."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from counting.sizing import Rgb
from train.data.sample import Points
from train.recipe import Crops

CLUTTER_CELL = 32  # pixels
NESTED, SHRINK, ANCHOR_AREA = 5, 0.75, 1 / 8

Floats = NDArray[np.float64]
Zooms = tuple[float, float]


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    """What placing a crop needs to know of a picture."""

    size_xy: Floats
    heads_xy: Points
    clutter: Floats  # by cell, the chance that a crop `near_clutter` is centred there


@dataclass(frozen=True, slots=True, eq=False)
class Placement:
    """An affine map from a picture to a square crop."""

    centre_xy: Floats  # in the picture
    linear: Floats  # (2, 2)
    side: int
    mirrored: bool = False  # beyond its edges the picture is reflected, and not black
    bicubic: bool = False

    def heads_inside(self, heads_xy: Points) -> Points:
        moved = ((heads_xy - self.centre_xy) @ self.linear.T + self.side / 2).astype(np.float32)
        return np.asarray(moved[((moved >= 0) & (moved < self.side)).all(axis=1)])


def layout_of(rgb: Rgb, heads_xy: Points) -> Layout:
    """Clutter is fine detail away from every head, since that is what passes for a crowd."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    size = np.array(grey.shape[::-1], float)
    cells = np.ceil(size / CLUTTER_CELL).astype(int).tolist()
    detail = cv2.resize(cv2.absdiff(grey, cv2.blur(grey, (9, 9))), cells, interpolation=cv2.INTER_AREA).astype(float)
    occupied = np.zeros(detail.shape, np.uint8)
    columns, rows = (heads_xy // CLUTTER_CELL).astype(int).T
    occupied[rows, columns] = 1
    odds = np.where(cv2.dilate(occupied, np.ones((3, 3), np.uint8)), 0, detail**3) + 1e-6
    return Layout(size, heads_xy, odds / odds.sum())


def place_crop(layout: Layout, crops: Crops, zooms: Zooms, rng: Generator) -> Placement:
    if crops.sliding:
        return _sliding_window(layout.size_xy, crops.size, rng)
    zoom = np.exp(rng.uniform(*np.log(zooms)))
    reach = np.minimum(crops.size / zoom, layout.size_xy) / 2
    centre = np.clip(_centre(layout, crops, reach, rng), reach, layout.size_xy - reach)
    linear = zoom * _distortion(crops, rng)
    return Placement(centre, linear, crops.size, bicubic=crops.bicubic > 0 and rng.random() < crops.bicubic)


def nested_boxes(size_xy: Floats, rng: Generator) -> list[list[int]]:
    """Concentric squares as left, top, right and bottom, largest first: none holds more people than the one before.

    They are those of Liu, van de Weijer and Bagdanov (CVPR 2018).
    """
    anchor = size_xy * (0.5 + ANCHOR_AREA**0.5 * rng.uniform(-0.5, 0.5, 2))
    reaches = np.minimum(anchor, size_xy - anchor).min() * SHRINK ** np.arange(NESTED)
    return [np.concatenate([anchor - reach, anchor + reach]).round().astype(int).tolist() for reach in reaches]


def _sliding_window(size_xy: Floats, side: int, rng: Generator) -> Placement:
    half = side // 2
    positions = np.maximum(np.ceil(size_xy / half).astype(int), 2)
    centre = np.minimum(half * rng.integers(1, positions), size_xy - half)
    return Placement(centre, np.diag([rng.choice([-1.0, 1.0]), 1]), side)


def _centre(layout: Layout, crops: Crops, reach: Floats, rng: Generator) -> Floats:
    if len(layout.heads_xy) and rng.random() < crops.near_head:
        return np.asarray(layout.heads_xy[rng.integers(len(layout.heads_xy))] + rng.uniform(-reach, reach))
    if rng.random() < crops.near_clutter:
        row, column = divmod(rng.choice(layout.clutter.size, p=layout.clutter.ravel()), layout.clutter.shape[1])
        return np.asarray((np.array([column, row]) + 0.5) * CLUTTER_CELL + rng.uniform(-reach, reach) / 2)
    return np.asarray(rng.uniform(0, layout.size_xy))


def _distortion(crops: Crops, rng: Generator) -> Floats:
    """A flip, a stretch, a rotation and a skew, which together keep areas as they are."""
    angle = np.radians(rng.normal(0, crops.tilt_degrees)) if rng.random() < 0.5 else 0
    if rng.random() < crops.any_angle:
        angle = rng.uniform(-np.pi, np.pi)
    stretch = np.exp(rng.uniform(-0.12, 0.12))
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = rotation @ np.diag([rng.choice([-1, 1]) * stretch, 1 / stretch])
    if rng.random() < crops.skew:
        squash = np.exp(rng.uniform(-0.25, 0.12))
        linear = np.array([[1 / squash, rng.normal(0, 0.2)], [0, squash]]) @ linear
    return np.asarray(linear)
