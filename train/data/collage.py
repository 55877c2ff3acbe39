"""A dense crowd made of a site's own people, for a site that has never been seen full."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from counting.sizing import Rgb, Size, resize
from train.data.sample import Sample, load_fitted

CUT = Size(40, 64)  # around a head and shoulders, at input size
HEAD_ROW = 14
MAX_PICTURES = 40


def cut_outs(samples: Sequence[Sample]) -> list[Rgb]:
    return [
        np.asarray(cv2.getRectSubPix(rgb, CUT, (float(x), float(y) + CUT.height / 2 - HEAD_ROW)))
        for rgb, heads in map(load_fitted, samples[:: len(samples) // MAX_PICTURES + 1])
        for x, y in heads
    ]


def collage(people: Sequence[Rgb], size: Size, rng: Generator) -> Rgb:
    """Row behind row, smaller toward the top, each person hiding part of the one behind."""
    near = np.exp(rng.uniform(np.log(0.35), np.log(1.1)))
    far, closeness = near * rng.uniform(0.3, 0.8), rng.uniform(0.35, 0.7)
    oval = cv2.ellipse(np.zeros(CUT[::-1], np.float32), ((CUT.width / 2, CUT.height / 2), (26, 56), 0), (1,), -1)
    oval = cv2.blur(oval, (7, 7))
    margin = 2 * CUT.height
    canvas = resize(people[int(rng.integers(len(people)))], Size(size.width + 2 * margin, size.height + 2 * margin))
    y = 0.0
    while y < size.height:
        scale = far + (near - far) * y / size.height
        shape = Size(round(CUT.width * scale), round(CUT.height * scale))
        share, gap = cv2.resize(oval, shape), closeness * shape.width
        for x in np.arange(-gap * rng.random(), size.width, gap * 1.2):
            left, top = (margin + np.array([x, y]) + rng.normal(0, gap / 4, 2) - np.divide(shape, (2, 4))).astype(int)
            behind = canvas[top : top + shape.height, left : left + shape.width]
            person = resize(people[int(rng.integers(len(people)))], shape)[:, :: rng.choice([-1, 1])]
            behind[:] = cv2.blendLinear(person, behind, share, 1 - share)
        y += gap
    return np.ascontiguousarray(canvas[margin:-margin, margin:-margin])
