"""Fitting a model to one site, while it rehearses what it made of dense crowds and empty places."""

import copy
import logging
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn

from counting.bundle import Bundle
from counting.sizing import Rgb
from train.checkpoint import TrainingState
from train.counter_run import learn, load_network
from train.data.batches import Batches
from train.data.crops import load_fitted, random_crop
from train.data.damage import damage, infrared, shade
from train.data.sample import Sample
from train.data.unlabelled import Still
from train.devices import mixed_precision, set_up_device
from train.export import export
from train.loop import Batch, Progress, fit
from train.losses import poisson
from train.networks.counter import CountingNetwork
from train.optimizers import build_optimizers, rate_at
from train.recipe import Crops, Recipe

log = logging.getLogger(__name__)

SITE_CROPS, REHEARSED_CROPS, SIDE = 9, 3, 192
REHEARSAL_WEIGHT, FEATURE_WEIGHT = 0.25, 30
SITE_ZOOM, REHEARSED_ZOOM = (0.9, 1.1), (0.6, 1.6)
NEAR_HEAD = 0.15  # with more, the empty parts of the picture are seen too seldom, and fill with ghosts
RATE = 8e-4
NOMINAL_STEPS = 10**6  # the clock ends the run; the rate follows the share of the time that is gone
EXPORT_SHARE, MOST_EXPORT_S = 0.25, 20
FEWEST_STEPS = 40  # however short the time, or busy the machine


@dataclass(frozen=True, slots=True)
class Lessons:
    labelled: Sequence[Sample]
    unlabelled: Sequence[Still]
    rehearsal: Sequence[Rgb]  # at input size; the base model says what they hold


class RehearsingBatches:
    """The site's batches, with `rehearsed` crops beside them."""

    def __init__(self, site: Batches, pictures: Sequence[Rgb]) -> None:
        self._site, self._pictures = site, pictures

    def __getitem__(self, step: int) -> dict[str, NDArray[Any]]:
        rng = np.random.default_rng(step)
        if not self._pictures:
            return self._site[step]
        chosen = rng.integers(len(self._pictures), size=REHEARSED_CROPS)
        return self._site[step] | {"rehearsed": np.stack([_disguised(self._pictures[index], rng) for index in chosen])}


def _disguised(picture: Rgb, rng: Generator) -> Rgb:
    """Any picture will do, since the base model says what is in it; the more kinds, the less is forgotten."""
    rgb, _ = random_crop(picture, np.zeros((0, 2), np.float32), Crops(size=SIDE), REHEARSED_ZOOM, rng)
    if rng.random() < 0.5:
        rgb = np.asarray(cv2.addWeighted(rgb, 1 + (gain := rng.uniform(0, 1.5)), cv2.blur(rgb, (5, 5)), -gain, 0))
    for share, change in ((0.5, damage), (0.15, infrared), (0.15, shade)):
        rgb = change(rgb, rng) if rng.random() < share else rgb
    return rgb


def forgetting(network: CountingNetwork, base: CountingNetwork, rgb: Tensor) -> Tensor:
    """How far the network has moved from the base model on these crops, in its features and in its counts."""
    with mixed_precision(rgb.device):
        with torch.no_grad():
            known = base.decode(before := base.fuse(rgb))
        density = network.decode(now := network.fuse(rgb))
    drift = (now.float() - before).square().mean() / before.float().square().mean()
    return REHEARSAL_WEIGHT * poisson(density, known).mean() + FEATURE_WEIGHT * drift


def adapt(base: Bundle, lessons: Lessons, out: Path, card: dict[str, Any], deadline: float, progress: Progress) -> None:
    """Writes a bundle at about `deadline`, on the monotonic clock."""
    with tempfile.TemporaryDirectory(prefix="crowdgauge-") as scratch:
        recipe = _recipe(base, card["name"], Path(scratch), bool(lessons.unlabelled))
        network = load_network(base).to(set_up_device(None), memory_format=torch.channels_last)  # type: ignore[call-overload]
        teacher, average = (copy.deepcopy(network).eval() for _ in range(2))
        site = Batches(recipe, [list(lessons.labelled)], lessons.unlabelled)
        batches = RehearsingBatches(site, lessons.rehearsal)
        network.backbone.freeze_before_stride(8)
        for layer in network.modules():
            if isinstance(layer, nn.BatchNorm2d):  # one site's statistics would shift what every other scene reads
                layer.eval()
        state = TrainingState(network, average, build_optimizers(network, recipe.schedule))
        start = time.monotonic()
        span_s = max(deadline - start - min(EXPORT_SHARE * (deadline - start), MOST_EXPORT_S), 1e-3)

        def gone() -> float:
            return min((time.monotonic() - start) / span_s, state.step / FEWEST_STEPS)

        def step(batch: Batch) -> dict[str, float]:
            rate = rate_at(int(min(gone(), 0.99) * NOMINAL_STEPS), recipe.schedule)
            kept = [forgetting(network, teacher, batch["rehearsed"])] if "rehearsed" in batch else []
            return learn(state, recipe, batch, rate * min(1, (state.step + 1) / 20), *kept)

        def report(_: object, __: int, loss: float) -> None:
            progress(recipe, int(min(gone(), 1) * NOMINAL_STEPS), loss)

        fit(state, recipe, batches, step, report, finished=lambda: gone() >= 1)
    log.info("%d steps taken; exporting", state.step)
    training = {"start": base.name, "start_version": base.version, "steps": state.step}
    training |= {"cpu_hours": round(state.cpu_seconds / 3600, 2), "unlabelled_images": len(lessons.unlabelled)}
    own = {"name": "the site's own", "images": len(lessons.labelled)}
    card = card | {"network": base.card["network"], "training": training, "data": [*base.card.get("data", []), own]}
    calibration = [
        rgb for n in range(8) for name, crops in batches[n].items() if name in ("rgb", "rehearsed") for rgb in crops
    ]
    proof = [*(load_fitted(sample)[0] for sample in lessons.labelled[:2]), *lessons.rehearsal[:2]]
    export(state.average, out, card, calibration, proof, {})


def _recipe(base: Bundle, name: str, out: Path, ranked: bool) -> Recipe:
    """The pictures are handed over, so its paths lead nowhere."""
    here = {"path": out}
    return Recipe.model_validate(
        {
            **{"name": name, "out": out, "network": base.card["network"], "validation": {"none": here}},
            "data": [here | {"zoom": SITE_ZOOM}],
            "ranking": {"pictures": [here], "batch": 1, "size": 128} if ranked else None,
            "crops": {"size": SIDE, "near_head": NEAR_HEAD, "damage": 0.1, "tilt_degrees": 2},
            **{"batch": SITE_CROPS, "checkpoint_every": NOMINAL_STEPS},
            "schedule": {"steps": NOMINAL_STEPS, "rate": RATE, "warm_up": 0, "weight_decay": 0, "average": 0.98},
        }
    )
