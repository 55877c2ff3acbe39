"""Changes against two short cuts: that a head is a dark blob on a light shirt, and that any fine detail is a crowd."""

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


def coats(rgb: Rgb, rng: Generator) -> Rgb:
    """Winter clothes and hoods: in patches, whatever differs from the floor takes one colour and loses its contrast.

    The labels play no part, so the change does not give away where the heads are.
    """
    floor = np.median(rgb[::8, ::8], axis=(0, 1))
    unlike = cv2.transform(cv2.absdiff(rgb, (*floor, 0)), np.full((1, 3), 1 / 3)).astype(np.float32)
    unlike = cv2.morphologyEx(unlike, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))  # or edges keep a halo
    patches = np.clip(2 * smooth_field(rgb, rng, 6) + 1.5, 0, 1)
    share = cv2.blur(np.clip(unlike / rng.uniform(20, 45) - 0.4, 0, 1) * patches, (3, 3))
    colour = rng.uniform(5, 45 if rng.random() < 0.8 else 170) * rng.uniform(0.75, 1.25, 3)
    coat = cv2.transform(rgb, np.column_stack([rng.uniform(0.1, 0.35) * np.eye(3), colour]))
    return np.asarray(cv2.blendLinear(coat, rgb, share, 1 - share))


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


def foliage(side: int, rng: Generator) -> Rgb:
    """Sprays of needles or leaves against the light, lighter toward the front."""
    half = side // 2  # drawing is slow, so one quarter is mirrored
    canvas = np.full((half, half, 3), np.clip(rng.uniform(60, 250) * rng.normal(1, 0.05, 3), 0, 255), np.uint8)
    tint, leaf = rng.uniform((0.6, 0.8, 0.4), (1.1, 1.1, 0.8)), np.exp(rng.uniform(np.log(3), np.log(16)))
    width, sprays = int(rng.choice([1, 1, 2, 3])), int(rng.uniform(0.005, 0.014) * half**2 / np.sqrt(leaf)) + 1
    for depth in np.linspace(0.3, 1, sprays):
        heading, reach = rng.uniform(0, 2 * np.pi), rng.uniform(15, 70)
        roots = complex(*rng.uniform(0, half, 2)) + reach * np.exp(1j * heading) * (rng.random(24) - 0.5)
        roots += rng.normal(0, 12 / leaf, 48).view(complex)
        tips = roots + leaf * np.exp(1j * (heading + rng.choice([-0.7, 0.7], 24) + rng.normal(0, 2 / leaf, 24)))
        lines = np.column_stack([roots, tips]).view(float).reshape(-1, 2, 2).astype(np.int32)
        cv2.polylines(canvas, list(lines), False, (tint * depth * rng.uniform(20, 170)).tolist(), width, cv2.LINE_AA)
    return np.asarray(cv2.copyMakeBorder(canvas, 0, half, 0, half, cv2.BORDER_REFLECT))
