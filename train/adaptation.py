"""Fitting a model to one site, while it rehearses what it made of dense crowds and empty places."""

import copy
import logging
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from counting.bundle import Bundle
from counting.sizing import Rgb
from train.balance import Balance
from train.checkpoint import TrainingState
from train.counter_run import learn, load_network
from train.data.batches import Batches
from train.data.crops import load_fitted
from train.data.sample import Sample
from train.data.site import SitePictures
from train.devices import set_up_device
from train.export import export
from train.loop import Batch, Progress, fit
from train.networks.depthwise import speed_up_depthwise
from train.networks.folding import fix_statistics
from train.optimizers import build_optimizers, rate_at
from train.recipe import Recipe
from train.rehearsal import forgetting, rehearsed_crop, retreat
from train.validation import density_of

log = logging.getLogger(__name__)

SITE_CROPS, REHEARSED_CROPS, SIDE = 9, 3, 192
SITE_ZOOM = (0.9, 1.1)
SITE_GAINS, CROWD_GAINS = (0.9, 1.25), (0.93, 1.12)
SPARED_SHARE, SPARED = 0.2, (4, 40)
MEMORISED = 1.03  # frames that it has learned read higher than new ones
NEAR_HEAD = 0.3  # with less, a short run reads low; with more, the empty parts of the picture fill with ghosts
RATE = 8e-4
NOMINAL_STEPS = 10**6  # the clock ends the run; the rate follows the share of the time that is gone
EXPORT_SHARE, MAX_EXPORT_S = 0.25, 20
MIN_STEPS = 40  # however short the time, or busy the machine


@dataclass(frozen=True, slots=True)
class Lessons:
    site: SitePictures
    rehearsal: Sequence[Rgb]  # at input size; the base model says what they hold
    checks: Sequence[tuple[Rgb, Rgb]]  # places packed and empty, which it is steered by and does not learn from


class RehearsingBatches:
    """The site's batches, with `rehearsed` crops beside them."""

    def __init__(self, site: Batches, pictures: Sequence[Rgb]) -> None:
        self._site, self._pictures = site, pictures

    def __getitem__(self, step: int) -> dict[str, NDArray[Any]]:
        rng = np.random.default_rng(step)
        if not self._pictures:
            return self._site[step]
        crops = [rehearsed_crop(self._pictures, SIDE, rng) for _ in range(REHEARSED_CROPS)]
        return self._site[step] | {"rehearsed": np.stack(crops)}


def adapt(base: Bundle, lessons: Lessons, out: Path, card: dict[str, Any], deadline: float, progress: Progress) -> None:
    """Writes a bundle at about `deadline`, on the monotonic clock."""
    with tempfile.TemporaryDirectory(prefix="crowdgauge-") as scratch:
        sources, steering = _sources(pictures := lessons.site)
        recipe = _recipe(base, Path(scratch), len(sources), bool(pictures.unlabelled))
        network = load_network(base).to(set_up_device(None), memory_format=torch.channels_last)  # type: ignore[call-overload]
        teacher, average = (copy.deepcopy(network).eval() for _ in range(2))
        site = Batches(recipe, sources, pictures.unlabelled)
        batches = RehearsingBatches(site, lessons.rehearsal)
        network.backbone.freeze_before_stride(8)
        speed_up_depthwise(network)
        fix_statistics(network)  # one site's statistics would shift what every other scene reads
        state = TrainingState(network, average, build_optimizers(network, recipe.schedule))
        at_site = Balance(steering, SITE_GAINS)
        in_crowds = Balance([(rgb, float(density_of(teacher, rgb).sum())) for rgb, _ in lessons.checks], CROWD_GAINS)
        start = time.monotonic()
        span_s = max(deadline - start - min(EXPORT_SHARE * (deadline - start), MAX_EXPORT_S), 1e-3)

        def gone() -> float:
            return min((time.monotonic() - start) / span_s, state.step / MIN_STEPS)

        def step(batch: Batch) -> dict[str, float]:
            rate = rate_at(int(min(gone(), 0.99) * NOMINAL_STEPS), recipe.schedule)
            for balance in (at_site, in_crowds):
                balance.follow(network, state.step)
            batch = {**batch, "density": at_site.gain * batch["density"]}
            held = [forgetting(network, teacher, batch["rehearsed"], in_crowds.gain)] if "rehearsed" in batch else []
            return learn(state, recipe, batch, rate * min(1, (state.step + 1) / 20), *held)

        def report(_: object, __: int, loss: float) -> None:
            progress(recipe, int(min(gone(), 1) * NOMINAL_STEPS), loss)

        fit(state, recipe, batches, step, report, finished=lambda: gone() >= 1)
    kept = retreat(average, teacher, lessons.checks)
    log.info("%d steps taken, and %.0f%% of their change kept; exporting", state.step, 100 * kept)
    training = {"start": base.name, "start_version": base.version, "steps": state.step, "change_kept": kept}
    training |= {"cpu_hours": round(state.cpu_seconds / 3600, 2), "unlabelled_images": len(pictures.unlabelled)}
    own = {"name": "the site's own", "images": len(pictures.labelled), "model_labelled": len(pictures.model_labelled)}
    card = card | {"network": base.card["network"], "training": training, "data": [*base.card.get("data", []), own]}
    calibration = [
        rgb for n in range(8) for name, crops in batches[n].items() if name in ("rgb", "rehearsed") for rgb in crops
    ]
    proof = [*(load_fitted(sample)[0] for sample in pictures.with_heads[:2]), *lessons.rehearsal[:2]]
    export(state.average, out, card, calibration, proof, {})


def _sources(site: SitePictures) -> tuple[list[list[Sample]], list[tuple[Rgb, float]]]:
    """People's labels give half of the crops, however few they are, and steer if there are enough of them."""
    people_steer = round(SPARED_SHARE * len(site.labelled)) >= SPARED[0] or len(site.labelled) > len(
        site.model_labelled
    )
    leading, other = (site.labelled, site.model_labelled) if people_steer else (site.model_labelled, site.labelled)
    learned, steering = _split(leading)
    return [samples for samples in (learned, list(other)) if samples], steering


def _split(labelled: Sequence[Sample]) -> tuple[list[Sample], list[tuple[Rgb, float]]]:
    """Frames to learn from, and pictures with their counts to steer by: the last ones, unlearned, if there are enough.

    A network that is steered by frames that it has learned reads new ones a tenth low.
    """
    spared = min(round(SPARED_SHARE * len(labelled)), SPARED[1])
    if spared < SPARED[0]:
        return list(labelled), [(load_fitted(each)[0], MEMORISED * len(each.heads_xy)) for each in labelled]
    return list(labelled[:-spared]), [(load_fitted(each)[0], len(each.heads_xy)) for each in labelled[-spared:]]


def _recipe(base: Bundle, out: Path, sources: int, ranked: bool) -> Recipe:
    """The pictures are handed over, so its paths lead nowhere."""
    here = {"path": out}
    return Recipe.model_validate(
        {
            **{"name": "adapt", "out": out, "network": base.card["network"], "validation": {"none": here}},
            "data": [here | {"zoom": SITE_ZOOM}] * sources,
            "ranking": {"pictures": [here], "batch": 1, "size": 128} if ranked else None,
            "crops": {"size": SIDE, "near_head": NEAR_HEAD, "damage": 0.1, "tilt_degrees": 2},
            **{"batch": SITE_CROPS, "checkpoint_every": NOMINAL_STEPS},
            "schedule": {"steps": NOMINAL_STEPS, "rate": RATE, "warm_up": 0, "weight_decay": 0, "average": 0.98},
        }
    )
