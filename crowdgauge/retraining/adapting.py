"""Adapting a model to labelled frames, with everything that it rehearses made on the spot."""

import logging
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from counting.bundle import Bundle
from counting.sizing import Rgb, Size, fit
from crowdgauge.simulator.extremes import extremes
from train.adaptation import AdaptationData, adapt
from train.data.collage import collage, cut_outs
from train.data.sample import Sample
from train.data.site import SitePictures

log = logging.getLogger(__name__)

SEED = 1  # the gate's scenes have another
COLLAGE = Size(448, 448)
HALLS_PER_MINUTE, COLLAGES_PER_HALL = 1, 4
HALLS, CHECKED_HALLS = (3, 16), 3


def adapt_to_site(
    base: Bundle,
    site: SitePictures,
    out: Path,
    card: dict[str, Any],
    started: float,
    minutes: float,
    progress: Callable[[float], None] = lambda _: None,
) -> None:
    """Ends about `minutes` after `started`, on the monotonic clock. `progress` is given the share that is done."""
    log.info("adapting %s to %s", base.name, site)
    data = AdaptationData(site, *rehearsal(site.with_heads, int(np.clip(minutes * HALLS_PER_MINUTE, *HALLS))))
    adapt(base, data, out, card, started + 60 * minutes, progress)


def rehearsal(labelled: Sequence[Sample], halls: int) -> tuple[list[Rgb], list[tuple[Rgb, Rgb]]]:
    """Simulated crushes from near and far, empty halls, and collages of the site's own people; and other halls."""
    rng, people = np.random.default_rng(SEED), cut_outs(labelled)
    pictures = []
    scenes = extremes(halls + CHECKED_HALLS, SEED)
    checks = [(fit(packed.rgb), fit(empty.rgb)) for packed, empty in islice(scenes, CHECKED_HALLS)]
    for packed, empty in scenes:
        pictures += [fit(packed.rgb), fit(packed.rgb, 640 * 360), fit(empty.rgb)]
        pictures += [collage(people, COLLAGE, rng) for _ in range(COLLAGES_PER_HALL if people else 0)]
    return pictures, checks
