"""Training batches: random crops of labelled pictures."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from counting.pictures import read_picture
from counting.sizing import Rgb, fit
from train.data.damage import damage
from train.data.datasets import read_dataset
from train.data.sample import Points, Sample
from train.data.targets import density_target
from train.recipe import Crops, Recipe, Source

CACHED_PICTURES = 1500  # 3.5 GB at the standard size; larger sets stream from disk


class Batch(NamedTuple):
    rgb: Rgb  # (crop, height, width, 3)
    density: NDArray[np.float32]  # (crop, rows, columns)
    weight: NDArray[np.float32]  # (crop,)


class Batches:
    """Batch n depends on the seed and n alone, so a resumed run sees what an unbroken one would."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self.samples = [read_dataset(source.path, source.split) for source in recipe.data]
        shares = np.array([source.share for source in recipe.data])
        self._shares = shares / shares.sum()

    def __getitem__(self, step: int) -> Batch:
        recipe, crops = self._recipe, self._recipe.crops
        rng = np.random.default_rng([recipe.seed, step])
        # Evenly spaced draws give every batch the same mix, which steadies batch normalisation.
        draws = (np.arange(recipe.batch) + rng.random()) / recipe.batch
        rows = []
        for index in np.searchsorted(np.cumsum(self._shares)[:-1], draws):
            source, samples = recipe.data[index], self.samples[index]
            rgb, heads = random_crop(*load_fitted(samples[rng.integers(len(samples))]), crops, source, rng)
            if rng.random() < crops.damage:
                rgb = damage(rgb, rng)
            target = density_target(heads, crops.size, recipe.network.stride, crops.sigma)
            rows.append((rgb, target, np.float32(source.weight)))
        return Batch(*map(np.stack, zip(*rows, strict=True)))


@lru_cache(CACHED_PICTURES)
def load_fitted(sample: Sample) -> tuple[Rgb, Points]:
    """The picture and its heads at the size at which it would be served."""
    original = read_picture(sample.picture)
    rgb = fit(original)
    size = np.array(rgb.shape[1::-1], np.float32)
    return rgb, np.clip(sample.heads_xy * size / original.shape[1::-1], 0, size - 0.01).astype(np.float32)


def random_crop(rgb: Rgb, heads_xy: Points, crops: Crops, source: Source, rng: Generator) -> tuple[Rgb, Points]:
    size = np.array(rgb.shape[1::-1])
    zoom = np.exp(rng.uniform(*np.log(source.zoom)))
    reach = np.minimum(crops.size / zoom, size) / 2
    if len(heads_xy) and rng.random() < crops.near_head:
        centre = heads_xy[rng.integers(len(heads_xy))] + rng.uniform(-reach, reach)
    else:
        centre = rng.uniform(0, size)
    centre = np.clip(centre, reach, size - reach)

    angle = np.radians(rng.normal(0, crops.tilt_degrees)) * rng.integers(2)
    stretch = np.exp(rng.uniform(-0.12, 0.12))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = zoom * turn * [rng.choice([-1, 1]) * stretch, 1 / stretch]
    shift = crops.size / 2 - linear @ centre
    heads = (heads_xy @ linear.T + shift).astype(np.float32)

    to_pixel_centres = shift + linear @ [0.5, 0.5] - 0.5
    crop = cv2.warpAffine(rgb, np.column_stack([linear, to_pixel_centres]), (crops.size, crops.size))
    return np.asarray(crop), heads[((heads >= 0) & (heads < crops.size)).all(axis=1)]
