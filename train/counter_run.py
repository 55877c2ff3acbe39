"""Training a counter, from its recipe to its bundle."""

import copy
import logging
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load
from torch import Tensor

from counting.bundle import WEIGHTS, Bundle, open_bundle
from counting.errors import InputError
from train.checkpoint import TrainingState, read_groups
from train.data.unlabelled import VideoReader
from train.devices import rank
from train.export import export
from train.networks.counter import CountingNetwork
from train.networks.depthwise import speed_up_depthwise
from train.networks.folding import fix_statistics
from train.networks.imitator import Imitator
from train.objective import Objective, counting_term, distilling_term, ranking_term, with_stored_statistics
from train.optimizers import build_optimizers
from train.recipe import FRESH_STARTS, Network, Recipe
from train.recipe_batches import RecipeBatches
from train.resumable import Progress, fit
from train.validation import Validator, density_of

log = logging.getLogger(__name__)

CALIBRATION_CROPS, PARITY_PICTURES = 96, 24


def train_counter(recipe: Recipe, device: torch.device, videos: VideoReader, progress: Progress) -> Path:
    """Returns the bundle's folder, or the scores' file if the recipe exports nothing."""
    batches = RecipeBatches(recipe, device, videos)
    state = initial_state(recipe, device)
    validator = Validator(recipe, partial(density_of, state.average))
    fit(state, recipe, batches, objective_of(recipe, state, state.network), progress, validator.when_due)
    if not rank():
        validator.write_scores()
        if recipe.export:
            log.info("%s: exporting", recipe.name)
            if recipe.imitation:
                del state.average.imitator
            card = card_of(recipe, batches, state) | {"network": recipe.network.model_dump()}
            calibration = list(islice(batches.crops(), CALIBRATION_CROPS))
            export(state.average, recipe.bundle, card, calibration, validator.some(PARITY_PICTURES), validator.sets)
    return recipe.bundle if recipe.export else recipe.scores


def initial_state(recipe: Recipe, device: torch.device) -> TrainingState:
    torch.manual_seed(recipe.seed)
    resuming = recipe.checkpoint.exists()
    network = CountingNetwork(recipe.network, pretrained=recipe.start == "imagenet" and not resuming)
    if recipe.start not in FRESH_STARTS and not resuming:
        earlier = Path(recipe.start, recipe.checkpoint.name)
        weights = read_groups(earlier)["average"] if earlier.exists() else load(open_bundle(recipe.start).read(WEIGHTS))
        try:
            network.load_state_dict({name: each for name, each in weights.items() if not name.startswith("imitator.")})
        except RuntimeError:
            raise InputError(f'start: "{recipe.start}" has another network than this recipe') from None
    if recipe.imitation:
        network.imitator = Imitator(network.backbone.channels, network.backbone.strides)
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if recipe.frozen_through:
        network.backbone.freeze_through(recipe.frozen_through)
    average = copy.deepcopy(network).eval()
    speed_up_depthwise(network)
    if recipe.fixed_statistics:
        fix_statistics(network)
    return TrainingState(network, average, build_optimizers(network, recipe.schedule))


def objective_of(recipe: Recipe, state: TrainingState, network: Callable[..., Tensor]) -> Objective:
    terms = {"rgb": counting_term(network, recipe.loss)}
    if recipe.imitation and isinstance(network, CountingNetwork):
        terms["rgb"] = distilling_term(network, recipe.loss, recipe.imitation)
    if recipe.ranking:
        anchor = state.average if recipe.ranking.schedule == "alternate" else None
        terms["nested"] = ranking_term(network, recipe.ranking.weight, anchor)
    if recipe.compile or (recipe.compile is None and state.device.type == "cuda"):
        terms = {part: torch.compile(term, dynamic=False) for part, term in terms.items()}
    if recipe.ranking and recipe.data:
        terms["nested"] = with_stored_statistics(terms["nested"], state.network)
    return Objective(state, terms, recipe.schedule.clip)


def card_of(recipe: Recipe, batches: RecipeBatches, state: TrainingState) -> dict[str, Any]:
    data = []
    for entry, source in zip(recipe.data, batches.sources, strict=True):
        facts = {"name": entry.path.name, "split": entry.split, "images": len(source.samples), "credit": entry.credit}
        if entry.labels == "teacher":
            facts["labels"] = "model-labelled, by the teacher"
        if facts not in data:
            data.append(facts)
    training = {"start": Path(recipe.start).name, **state.effort(), "unlabelled_images": len(batches.stills)}
    return {"name": recipe.name, "training": training, "data": data}


def load_network(bundle: Bundle) -> CountingNetwork:
    network = CountingNetwork(Network.model_validate(bundle.card["network"]))
    network.load_state_dict(load(bundle.read(WEIGHTS)))
    return network
