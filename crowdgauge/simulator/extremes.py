"""The scenes that a site seldom shows, and that its counter must not forget: a crush, and nobody."""

from collections.abc import Iterator

import cv2
import numpy as np

from counting.sizing import Rgb, Size, resize
from crowdgauge.simulator.dataset import expose, random_pinhole
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.renderer import Renderer, View
from crowdgauge.simulator.walking import Walkers

PEOPLE = (400, 1200)
DISTANT = Size(640, 384)


def extremes(halls: int, seed: int) -> Iterator[tuple[View, View]]:
    """Each hall packed, and empty."""
    rng = np.random.default_rng(seed)
    for _ in range(halls):
        pinhole = random_pinhole(rng, heights_m=(5, 10), tilts_degrees=(18, 40))
        renderer, walkers = Renderer(Hall(rng), pinhole), Walkers(int(rng.uniform(*PEOPLE)), rng)
        walkers.gather(pinhole.looks_at, 0.7, 4, at_once=True)
        light = int(rng.integers(24)), int(rng.integers(2))
        packed, empty = (renderer.paint(each.advance(1)) for each in (walkers, Walkers(0, rng)))
        yield (
            View(expose(packed.rgb, *light, rng), packed.heads_xy, packed.people_mask),
            View(expose(empty.rgb, *light, rng), empty.heads_xy, empty.people_mask),
        )


def from_afar(rgb: Rgb, scale: float, grey: bool = False) -> Rgb:
    """A hall made so small that heads are a few pixels wide, and repeated. It is to be counted at this size.

    A real crush of thousands looks like this, and a network forgets it sooner than a near one.
    """
    small = resize(rgb, Size(round(scale * rgb.shape[1]), round(scale * rgb.shape[0])))
    if grey:
        small = np.asarray(cv2.cvtColor(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB))
    rows, columns = np.arange(DISTANT.height) % small.shape[0], np.arange(DISTANT.width) % small.shape[1]
    return np.asarray(small[np.ix_(rows, columns)])
