"""What a surveillance camera does to a picture, applied at random to training crops."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from counting.pictures import from_jpeg, to_jpeg
from counting.sizing import Rgb, Size, resize


def damage(rgb: Rgb, rng: Generator) -> Rgb:
    """Light, lens, sensor and codec, in the order in which they act."""
    size = Size(rgb.shape[1], rgb.shape[0])
    rgb = _relight(rgb, rng)
    if rng.random() < 0.3:
        rgb = np.asarray(cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1.6)))
    if rng.random() < 0.6:
        shrink = rng.uniform(0.3, 0.85)
        rgb = resize(rgb, Size(round(size.width * shrink), round(size.height * shrink)))
    if rng.random() < 0.4:
        noise = rng.standard_normal((*rgb.shape[:2], 1), np.float32) * np.exp(rng.uniform(np.log(2), np.log(20)))
        rgb = np.clip(rgb + noise, 0, 255).astype(np.uint8)
    if rng.random() < 0.6:
        rgb = from_jpeg(to_jpeg(rgb, int(rng.integers(25, 85))))
    if rng.random() < 0.12:  # a recorder that enlarges by repeating pixels
        return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_NEAREST_EXACT))
    return resize(rgb, size)


def infrared(rgb: Rgb, rng: Generator) -> Rgb:
    """Grey, from any mix of the colours."""
    return np.asarray(cv2.transform(rgb, np.tile(rng.dirichlet((3, 4, 1.5)), (3, 1))))


def recolour(rgb: Rgb, rng: Generator) -> Rgb:
    """Other colours and tones, so that shapes must tell people from things. Greys stay grey."""
    mix = np.eye(3)[rng.permutation(3)] + rng.normal(0, 0.25, (3, 3))
    mix += (1 - mix.sum(axis=1, keepdims=True)) / 3
    knots = np.linspace(0, 255, 6)
    tones = np.interp(np.arange(256), knots, np.clip(knots + rng.normal(0, 25, 6), 0, 255))
    changed = cv2.LUT(cv2.transform(rgb, mix), tones.astype(np.uint8))
    if rng.random() < 0.4:
        sharper = rng.uniform(0.5, 2)
        changed = cv2.addWeighted(
            changed, 1 + sharper, cv2.GaussianBlur(changed, (0, 0), rng.uniform(1, 4)), -sharper, 0
        )
    return np.asarray(changed)


def shade(rgb: Rgb, rng: Generator) -> Rgb:
    """Part of the picture in shadow, under a tone curve that crushes the blacks."""
    field = smooth_field(rgb, rng)
    lit = np.clip((field + rng.uniform(-1, 0.5)) * rng.choice([1, 4, 30]), 0, 1).astype(np.float32)
    levels = np.linspace(0, 1, 256) ** rng.uniform(0.9, 1.6) * rng.uniform(55, 150) + rng.uniform(0, 18)
    return np.asarray(cv2.blendLinear(rgb, cv2.LUT(rgb, levels.astype(np.uint8)), lit, 1 - lit))


def smooth_field(rgb: Rgb, rng: Generator) -> NDArray[np.float32]:
    """A few random hills over the picture."""
    hills = cv2.resize(rng.standard_normal((3, 3), np.float32), rgb.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return np.asarray(hills)


def _relight(rgb: Rgb, rng: Generator) -> Rgb:
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.uniform(-0.45, 0.6))
    gain = np.exp(rng.uniform(-0.7, 0.3) + rng.normal(0, 0.07, 3))
    haze = rng.uniform(0, 0.15) * rng.integers(2)
    table = np.clip((levels * gain * (1 - haze) + haze) * 255, 0, 255).astype(np.uint8)
    lit = cv2.LUT(rgb, table[:, None, :])
    grey = cv2.cvtColor(cv2.cvtColor(lit, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    saturation = 0.0 if rng.random() < 0.2 else rng.uniform(0.5, 1.4)
    return np.asarray(cv2.addWeighted(lit, saturation, grey, 1 - saturation, 0))
