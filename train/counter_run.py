"""Training a counter, from its recipe to its bundle."""

import copy
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from itertools import chain, count, islice
from pathlib import Path

import torch
from numpy.random import default_rng
from safetensors.torch import load

from counting.bundle import WEIGHTS, Bundle, open_bundle
from counting.errors import InputError
from counting.sizing import Rgb
from train import losses
from train.checkpoint import TrainingState, read_groups
from train.data.batches import Batches, select
from train.data.crops import load_fitted
from train.data.sample import Sample
from train.devices import average_gradients, mixed_precision, rank
from train.export import export
from train.loop import Batch, Progress, fit
from train.networks.counter import CountingNetwork
from train.networks.depthwise import speed_up_depthwise
from train.networks.folding import fix_statistics
from train.networks.styles import mix_styles
from train.optimizers import build_optimizers, rate_at, take_step
from train.recipe import FRESH_STARTS, Network, Recipe
from train.validation import validate

log = logging.getLogger(__name__)

CALIBRATION_CROPS, PARITY_PICTURES = 96, 24
SCORES = "scores.json"


def train_counter(recipe: Recipe, device: torch.device, progress: Progress) -> Path:
    """Returns the bundle's folder, or the scores' file if the recipe exports nothing."""
    batches = Batches.read(recipe, rank())
    validation = {name: select(data)[: data.limit] for name, data in recipe.validation.items()}
    state = initial_state(recipe, device)
    fit(state, recipe, batches, partial(_step, state, recipe, validation), progress)
    if not rank():
        scores = validate(state.average, validation, recipe.tile)
        (recipe.out / SCORES).write_text(json.dumps({name: asdict(each) for name, each in scores.items()}, indent=2))
        if recipe.export:
            log.info("%s: exporting", recipe.name)
            pool = list(chain.from_iterable(validation.values()))
            proof = [load_fitted(sample)[0] for sample in pool[:: max(1, len(pool) // PARITY_PICTURES)]]
            card = _card(recipe, batches, state)
            export(state.average, recipe.out / "bundle", card, _calibration(batches), proof, validation)
    return recipe.out / ("bundle" if recipe.export else SCORES)


def initial_state(recipe: Recipe, device: torch.device) -> TrainingState:
    torch.manual_seed(recipe.seed)
    resuming = recipe.checkpoint.exists()
    network = CountingNetwork(recipe.network, pretrained=recipe.start == "imagenet" and not resuming)
    if recipe.start not in FRESH_STARTS and not resuming:
        earlier = Path(recipe.start, recipe.checkpoint.name)
        weights = read_groups(earlier)["average"] if earlier.exists() else load(open_bundle(recipe.start).read(WEIGHTS))
        try:
            network.load_state_dict(weights)
        except RuntimeError:
            raise InputError(f'start: "{recipe.start}" has another network than this recipe') from None
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if recipe.frozen_through:
        network.backbone.freeze_through(recipe.frozen_through)
    average = copy.deepcopy(network).eval()
    speed_up_depthwise(network)
    if recipe.fixed_statistics:
        fix_statistics(network)
    state = TrainingState(network, average, build_optimizers(network, recipe.schedule))
    if recipe.mix_styles:  # seeded by the step, so that a resumed run mixes as an unbroken one would
        network.backbone.after_frozen(
            lambda features: mix_styles(features, recipe.mix_styles, default_rng([state.step, recipe.seed, rank(), 1]))
        )
    return state


def load_network(bundle: Bundle) -> CountingNetwork:
    network = CountingNetwork(Network.model_validate(bundle.card["network"]))
    network.load_state_dict(load(bundle.read(WEIGHTS)))
    return network


def _step(
    state: TrainingState, recipe: Recipe, validation: Mapping[str, Sequence[Sample]], batch: Batch
) -> dict[str, float]:
    figures = {}
    if state.step and state.step % recipe.validate_every == 0 and not rank():
        for name, scores in validate(state.average, validation, recipe.tile).items():
            log.info("step %d, %s: MAE %.2f, bias %+.2f", state.step, name, scores.mae, scores.bias)
            figures[f"mae/{name}"] = scores.mae
    return figures | learn(state, recipe, batch, rate_at(state.step, recipe.schedule))


def learn(state: TrainingState, recipe: Recipe, batch: Batch, rate: float, *more: torch.Tensor) -> dict[str, float]:
    """One step on the batch's losses, and on any `more`."""
    figures, terms = {}, list(more)
    with mixed_precision(next(iter(batch.values())).device):
        if "rgb" in batch:
            per_crop = losses.COUNTING_LOSSES[recipe.loss](state.network(batch["rgb"]), batch["density"])
            terms.append((per_crop * batch["weight"]).mean())
        if recipe.ranking and "nested" in batch:
            means = state.network(batch["nested"].flatten(0, 1)).mean((1, 2)).view(batch["nested"].shape[:2])
            terms.append(recipe.ranking.weight * losses.ranking(means))
            # A constant output satisfies the hinge; this figure then falls to zero.
            figures["ranking spread"] = (means[:, 0] - means[:, -1]).mean().item()
    loss = torch.stack(terms).sum()
    loss.backward()
    average_gradients(state.network.parameters())
    torch.nn.utils.clip_grad_norm_(state.network.parameters(), recipe.schedule.clip)
    take_step(state.optimizers, rate)
    return figures | {"loss": loss.item()}


def _calibration(batches: Batches) -> list[Rgb]:
    arrays = (batch["rgb"] if "rgb" in batch else batch["nested"][:, 0] for batch in map(batches.__getitem__, count()))
    return list(islice(chain.from_iterable(arrays), CALIBRATION_CROPS))


def _card(recipe: Recipe, batches: Batches, state: TrainingState) -> dict[str, object]:
    data = [
        {"name": source.path.name, "split": source.split, "images": len(samples), "credit": source.credit}
        | ({"labels": "model-labelled, by the teacher"} if source.labels == "teacher" else {})
        for source, samples in zip(recipe.data, batches.samples, strict=True)
    ]
    training = {"start": Path(recipe.start).name, "steps": state.step, "cpu_hours": round(state.cpu_seconds / 3600, 2)}
    training["unlabelled_images"] = len(batches.stills)
    return {"name": recipe.name, "network": recipe.network.model_dump(), "training": training, "data": data}
