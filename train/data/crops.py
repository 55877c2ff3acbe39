"""Crops of a labelled picture, with its heads."""

from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from counting.pictures import read_picture
from counting.sizing import Rgb, fit
from train.data.sample import Points, Sample
from train.recipe import Crops

CACHED_PICTURES = 3500  # 8 GB at the standard size; larger sets stream from disk
CLUTTER_CELL = 32  # pixels

Zooms = tuple[float, float]


@lru_cache(CACHED_PICTURES)
def load_fitted(sample: Sample) -> tuple[Rgb, Points]:
    """The picture and its heads at the size at which it would be served."""
    original = read_picture(sample.picture)
    rgb = fit(original, sample.input_pixels)
    size = np.array(rgb.shape[1::-1], np.float32)
    return rgb, np.clip(sample.heads_xy * size / original.shape[1::-1], 0, size - 0.01).astype(np.float32)


def random_crop(rgb: Rgb, heads_xy: Points, crops: Crops, zooms: Zooms, rng: Generator) -> tuple[Rgb, Points]:
    size = np.array(rgb.shape[1::-1])
    centre, linear = _window(size, crops, rng) if crops.sliding else _warp(rgb, heads_xy, crops, zooms, rng)
    shift = crops.size / 2 - linear @ centre
    heads = (heads_xy @ linear.T + shift).astype(np.float32)
    to_pixel_centres = shift + linear @ [0.5, 0.5] - 0.5
    crop = cv2.warpAffine(rgb, np.column_stack([linear, to_pixel_centres]), (crops.size, crops.size))
    return np.asarray(crop), heads[((heads >= 0) & (heads < crops.size)).all(axis=1)]


def _window(size: NDArray[Any], crops: Crops, rng: Generator) -> tuple[NDArray[Any], NDArray[Any]]:
    half = crops.size // 2
    centre = np.minimum(half * rng.integers(1, np.maximum(-(-size // half), 2)), size - half)
    return centre, np.diag([rng.choice([-1.0, 1.0]), 1])


def _warp(rgb: Rgb, heads_xy: Points, crops: Crops, zooms: Zooms, rng: Generator) -> tuple[NDArray[Any], NDArray[Any]]:
    size = np.array(rgb.shape[1::-1])
    zoom = np.exp(rng.uniform(*np.log(zooms)))
    reach = np.minimum(crops.size / zoom, size) / 2
    if len(heads_xy) and rng.random() < crops.near_head:
        centre = heads_xy[rng.integers(len(heads_xy))] + rng.uniform(-reach, reach)
    elif crops.near_clutter and rng.random() < crops.near_clutter:
        centre = _clutter(rgb, heads_xy, rng) + rng.uniform(-reach, reach) / 2
    else:
        centre = rng.uniform(0, size)
    centre = np.clip(centre, reach, size - reach)

    angle = np.radians(rng.normal(0, crops.tilt_degrees)) * rng.integers(2)
    stretch = np.exp(rng.uniform(-0.12, 0.12))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = zoom * turn * [rng.choice([-1, 1]) * stretch, 1 / stretch]
    if crops.skew and rng.random() < crops.skew:
        squash = np.exp(rng.uniform(-0.25, 0.12))
        linear = np.array([[1 / squash, rng.normal(0, 0.2)], [0, squash]]) @ linear
    return centre, linear


def _clutter(rgb: Rgb, heads_xy: Points, rng: Generator) -> NDArray[Any]:
    """A point away from every head, the likelier the more fine detail surrounds it: that is what passes for a crowd."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    cells = (-(-grey.shape[1] // CLUTTER_CELL), -(-grey.shape[0] // CLUTTER_CELL))
    detail = cv2.resize(cv2.absdiff(grey, cv2.blur(grey, (9, 9))), cells, interpolation=cv2.INTER_AREA).astype(float)
    taken = np.zeros(detail.shape, np.uint8)
    taken[tuple((heads_xy // CLUTTER_CELL).astype(int).T[::-1])] = 1
    odds = np.where(cv2.dilate(taken, np.ones((3, 3), np.uint8)), 0, detail**3).ravel() + 1e-6
    row, column = divmod(rng.choice(len(odds), p=odds / odds.sum()), cells[0])
    return np.asarray((np.array([column, row]) + 0.5) * CLUTTER_CELL)
