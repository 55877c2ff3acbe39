"""Adapting a model to labelled frames, with everything that it rehearses made on the spot."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from counting.bundle import Bundle
from counting.sizing import STANDARD_PIXELS, Size, fit
from crowdgauge.simulator.extremes import extremes, from_afar
from train.adaptation import AdaptationData, adapt
from train.data.collage import collage, cut_outs
from train.data.sample import Sample
from train.data.scenes import Scenes
from train.data.site import SitePictures

log = logging.getLogger(__name__)

SEED = 1  # the gate's scenes have another
COLLAGE = Size(448, 448)
HALLS_PER_MINUTE, COLLAGES_PER_HALL = 1, 4
DISTANT_SCALES = (0.25, 0.4)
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


def rehearsal(labelled: Sequence[Sample], halls: int) -> tuple[Scenes, Scenes]:
    """Simulated crushes from near and far, empty halls, and collages of the site's own people; and other halls."""
    rng, people = np.random.default_rng(SEED), cut_outs(labelled)
    packed, empty = zip(*extremes(CHECKED_HALLS + halls, SEED), strict=True)
    checked, rehearsed = [view.rgb for view in packed[:CHECKED_HALLS]], [view.rgb for view in packed[CHECKED_HALLS:]]
    nobody = [fit(view.rgb) for view in empty]

    near = [fit(rgb, pixels) for rgb in rehearsed for pixels in (STANDARD_PIXELS, 640 * 360)]
    if people:
        near += [collage(people, COLLAGE, rng) for _ in range(COLLAGES_PER_HALL * halls)]
    distant = [from_afar(rgb, scale) for rgb in rehearsed for scale in DISTANT_SCALES]
    far_checks = [from_afar(rgb, *look) for rgb in checked for look in zip(DISTANT_SCALES, (False, True), strict=True)]
    return (
        Scenes(near, distant, nobody[CHECKED_HALLS:]),
        Scenes([fit(rgb) for rgb in checked], far_checks, nobody[:CHECKED_HALLS]),
    )
