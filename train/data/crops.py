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

CACHED_PICTURES = 1500  # 3.5 GB at the standard size; larger sets stream from disk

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
    centre, linear = _window(size, crops, rng) if crops.sliding else _warp(size, heads_xy, crops, zooms, rng)
    shift = crops.size / 2 - linear @ centre
    heads = (heads_xy @ linear.T + shift).astype(np.float32)
    to_pixel_centres = shift + linear @ [0.5, 0.5] - 0.5
    crop = cv2.warpAffine(rgb, np.column_stack([linear, to_pixel_centres]), (crops.size, crops.size))
    return np.asarray(crop), heads[((heads >= 0) & (heads < crops.size)).all(axis=1)]


def _window(size: NDArray[Any], crops: Crops, rng: Generator) -> tuple[NDArray[Any], NDArray[Any]]:
    half = crops.size // 2
    centre = np.minimum(half * rng.integers(1, np.maximum(-(-size // half), 2)), size - half)
    return centre, np.diag([rng.choice([-1.0, 1.0]), 1])


def _warp(
    size: NDArray[Any], heads_xy: Points, crops: Crops, zooms: Zooms, rng: Generator
) -> tuple[NDArray[Any], NDArray[Any]]:
    zoom = np.exp(rng.uniform(*np.log(zooms)))
    reach = np.minimum(crops.size / zoom, size) / 2
    if len(heads_xy) and rng.random() < crops.near_head:
        centre = heads_xy[rng.integers(len(heads_xy))] + rng.uniform(-reach, reach)
    else:
        centre = rng.uniform(0, size)
    centre = np.clip(centre, reach, size - reach)

    angle = np.radians(rng.normal(0, crops.tilt_degrees)) * rng.integers(2)
    stretch = np.exp(rng.uniform(-0.12, 0.12))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return centre, zoom * turn * [rng.choice([-1, 1]) * stretch, 1 / stretch]
