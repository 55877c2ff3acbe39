"""Fitting a model to one site, while it rehearses what it made of dense crowds and empty places."""

import copy
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from counting.bundle import Bundle
from counting.sizing import Rgb
from train.balance import Balance
from train.batches import Batch, BatchPart, CropSource, LabelledCrops, NestedCrops, draw_batch
from train.checkpoint import TrainingState
from train.counter_run import load_network
from train.data.sample import Sample, load_fitted
from train.data.scenes import Scenes
from train.data.site import SitePictures
from train.devices import set_up_device
from train.export import export
from train.interpolation import interpolate_weights
from train.loop import take_steps
from train.networks.depthwise import speed_up_depthwise
from train.networks.folding import fix_statistics
from train.objective import Objective, counting_term, ranking_term
from train.optimizers import build_optimizers
from train.picture_store import PictureStore
from train.recipe import RANKING_WEIGHT, Crops, Schedule
from train.rehearsal import Rehearsal

log = logging.getLogger(__name__)

# With fewer crops near a head, a short run reads low; with more, the empty parts of the picture get false positives.
CROPS = Crops(size=192, near_head=0.3, photometric=0.1, tilt_degrees=2, bicubic=0)
CROP_COUNT, ZOOMS = 9, (0.9, 1.1)
SITE_GAINS = (0.9, 1.25)
SPARED_SHARE, MIN_SPARED, MAX_SPARED, SPARED_RUN = 0.2, 4, 40, 2
AIM = 1.05  # steered to its labels exactly, the exported model reads new frames low, which is the worse error
# With too few labels to spare any, it learns its frames by heart, and they read higher than new ones.
MEMORISED, MOST_KEPT_OF_FEW = 1.1, 0.5
EXPORT_SHARE, MAX_EXPORT_S = 0.25, 20
MIN_STEPS = 40  # however short the time, or busy the machine
CALIBRATION_BATCHES = 8


@dataclass(frozen=True, slots=True)
class AdaptationData:
    site: SitePictures
    rehearsed: Scenes
    checks: Scenes  # other scenes, which steer it and are not learned


def adapt(
    base: Bundle,
    data: AdaptationData,
    out: Path,
    card: dict[str, Any],
    deadline: float,
    progress: Callable[[float], None],
) -> None:
    """Writes a bundle at about `deadline`, on the monotonic clock. `progress` is given the share that is done."""
    device = set_up_device(None)
    network = load_network(base).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    original, average = copy.deepcopy(network).eval(), copy.deepcopy(network).eval()
    network.backbone.freeze_before_stride(8)
    speed_up_depthwise(network)
    fix_statistics(network)  # one site's statistics would shift what every other scene reads

    sources, steering = _sources(data.site)
    at_site = Balance(steering, SITE_GAINS)
    rehearsal = Rehearsal(network, original, data.rehearsed, data.checks)
    parts = [*_site_parts(data.site, sources, base.stride, device), rehearsal.crops]

    def batches(step: int) -> Batch:
        batch = draw_batch(parts, 0, step, device)
        return batch | {"density": at_site.gain * batch["density"]}

    terms = {
        "rgb": counting_term(network, "poisson"),
        "nested": ranking_term(network, RANKING_WEIGHT),
        "rehearsed": rehearsal.term,
    }
    schedule = _schedule(deadline - time.monotonic())
    state = TrainingState(network, average, build_optimizers(network, schedule))
    for report in take_steps(state, schedule, batches, Objective(state, terms, schedule.clip)):
        at_site.follow(network, report.step)
        rehearsal.follow(report.step)
        progress(report.spent)

    plenty = _can_spare(data.site.labelled) or _can_spare(data.site.model_labelled)
    kept = interpolate_weights(average, original, data.checks, 1 if plenty else MOST_KEPT_OF_FEW)
    log.info("%d steps taken, and %.0f%% of their change kept; exporting", state.step, 100 * kept)
    calibration: list[Rgb] = []
    for batch in map(batches, range(CALIBRATION_BATCHES)):
        calibration += [rgb for part in ("rgb", "rehearsed") if part in batch for rgb in batch[part].cpu().numpy()]
    proof = [*(load_fitted(sample)[0] for sample in data.site.with_heads[:2]), *data.rehearsed.near[:2]]
    export(average, out, card | _card(base, data.site, state, kept), calibration, proof, {})


def _schedule(seconds_left: float) -> Schedule:
    seconds = max(seconds_left - min(EXPORT_SHARE * seconds_left, MAX_EXPORT_S), 1e-3)
    return Schedule(
        minutes=seconds / 60, min_steps=MIN_STEPS, learning_rate=2.5e-4, warm_up=19, weight_decay=0, average=0.98
    )


def _site_parts(site: SitePictures, sources: list[CropSource], stride: int, device: torch.device) -> list[BatchPart]:
    store = PictureStore(device)
    parts: list[BatchPart] = [LabelledCrops(store, sources, CROPS, CROP_COUNT, stride)]
    if site.unlabelled:
        parts.append(NestedCrops(store, site.unlabelled, count=1, side=128))
    return parts


def _sources(site: SitePictures) -> tuple[list[CropSource], list[tuple[Rgb, float]]]:
    """People's labels give half of the crops, however few they are, and steer if there are enough of them."""
    if _can_spare(site.labelled) or len(site.labelled) > len(site.model_labelled):
        leading, other = site.labelled, site.model_labelled
    else:
        leading, other = site.model_labelled, site.labelled
    learned, steering = _split(leading)
    return [CropSource(samples, ZOOMS) for samples in (learned, other) if samples], steering


def _split(labelled: Sequence[Sample]) -> tuple[Sequence[Sample], list[tuple[Rgb, float]]]:
    """Frames to learn from, and pictures with their counts to steer by, which are not learned if there are enough.

    A network that is steered by frames that it has learned reads new ones a tenth low. Spared frames come in short
    runs, since neighbours are alike, and from all over the set, since any one stretch of time has a bias of its own.
    """
    if not _can_spare(labelled):
        return labelled, [(load_fitted(each)[0], MEMORISED * len(each.heads_xy)) for each in labelled]
    wanted = min(round(SPARED_SHARE * len(labelled)), MAX_SPARED)
    stretches = np.array_split(np.arange(len(labelled)), wanted // SPARED_RUN)
    spared = [labelled[index] for stretch in stretches for index in stretch[-SPARED_RUN:]]
    learned = [sample for sample in labelled if sample not in spared]
    return learned, [(load_fitted(each)[0], AIM * len(each.heads_xy)) for each in spared]


def _can_spare(labelled: Sequence[Sample]) -> bool:
    return round(SPARED_SHARE * len(labelled)) >= MIN_SPARED


def _card(base: Bundle, site: SitePictures, state: TrainingState, kept: float) -> dict[str, Any]:
    training = {"start": base.name, "start_version": base.version, **state.effort(), "change_kept": kept}
    training["unlabelled_images"] = len(site.unlabelled)
    own = {"name": "the site's own", "images": len(site.labelled), "model_labelled": len(site.model_labelled)}
    return {"network": base.card["network"], "training": training, "data": [*base.card.get("data", []), own]}
