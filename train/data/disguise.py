"""Changes against two short cuts: that a head is a dark blob, and that near a crowd anything is a head."""

import cv2
import numpy as np
from numpy.random import Generator

from counting.sizing import Rgb
from train.data.damage import smooth_field
from train.data.sample import Points
from train.data.targets import adaptive_sigma

HAIR = np.array([[190, 160, 110], [140, 100, 60], [175, 172, 168], [205, 160, 135], [225, 225, 225]])
DARK = 110  # grey levels; anything lighter is not taken for hair


def recolour_hair(rgb: Rgb, heads_xy: Points, rng: Generator) -> Rgb:
    """Fair hair, bald heads and hats on a third of the people, and the same stains where nobody is."""
    chosen = rng.random(len(heads_xy)) < 1 / 3
    decoys = rng.uniform(0, len(rgb), (2 + chosen.sum() // 3, 2))
    radii = np.append(1.1 * adaptive_sigma(heads_xy, 2.5, 9)[chosen], rng.uniform(3, 9, len(decoys)))
    colour, cover = np.zeros(rgb.shape, np.uint8), np.zeros(rgb.shape[:2], np.uint8)
    for (x, y), radius in zip(np.vstack([heads_xy[chosen], decoys]), radii, strict=True):
        tint = HAIR[rng.integers(len(HAIR))] if rng.random() < 0.7 else rng.uniform(20, 230, 3)
        centre = (round(x), round(y - 0.3 * radius))
        cv2.circle(colour, centre, round(radius) + 3, (tint * rng.uniform(0.6, 1)).tolist(), -1)
        cv2.circle(cover, centre, round(radius), 255, -1)
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    share = cv2.blur(cover, (4, 4)) / np.float32(255) * np.clip(1.3 * (1 - grey / DARK), 0, 1)
    return np.asarray(cv2.add(rgb, (colour * share[..., None]).astype(np.uint8)))


def hide_behind(rgb: Rgb, heads_xy: Points, scenery: Rgb, rng: Generator) -> tuple[Rgb, Points]:
    """Part of the crop gives way to a picture of nobody, along a wavy edge."""
    field = smooth_field(rgb, rng)
    hidden = field > np.quantile(field[::8, ::8], rng.uniform(0.55, 0.8))
    share = cv2.blur(hidden.astype(np.float32), (5, 5))
    columns, rows = heads_xy.astype(int).T
    return np.asarray(cv2.blendLinear(rgb, scenery, 1 - share, share)), heads_xy[~hidden[rows, columns]]


def stripes(side: int, rng: Generator) -> Rgb:
    """A shutter, a grille or an escalator. At some spacings, stripes beat with the network's stride and look packed."""
    y, x = np.mgrid[:side, :side].astype(np.float32) / side
    pattern = np.ones((side, side), np.float32)
    for _ in range(rng.choice([1, 1, 2])):
        angle = rng.integers(2) * np.pi / 2 + rng.normal(0, rng.choice([0.15, 1]))
        across = (x * np.cos(angle) + y * np.sin(angle)) / (1 + rng.uniform(0, 0.3) * y + rng.uniform(0, 0.1) * x)
        wave = np.sin(2 * np.pi * side * across / np.exp(rng.uniform(np.log(2), np.log(12))))
        pattern *= np.clip(0.5 + wave * rng.choice([0.5, 1.5]), 0, 1)
    dark, light = rng.uniform(10, 130), rng.uniform(110, 240)
    return np.asarray(np.clip((dark + (light - dark) * pattern)[..., None] * rng.normal(1, 0.06, 3), 0, 255), np.uint8)
