"""Training the teacher's adapters and head, from a recipe to a folder that `CROWDGAUGE_TEACHER_DIR` can name."""

import copy
import json
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save
from torch import Tensor, nn

from counting.bundle import CARD, FORMAT, WEIGHTS, checksum
from counting.files import write_folder
from train.checkpoint import TrainingState
from train.counter_run import card_of, objective_of
from train.data.unlabelled import VideoReader
from train.devices import rank
from train.optimizers import build_optimizers
from train.recipe import Recipe
from train.recipe_batches import RecipeBatches
from train.resumable import Progress, fit
from train.teacher.loading import count_windows, untrained_teacher
from train.teacher.runtime import teacher_bundle
from train.teacher.windows import count_by_windows
from train.validation import Validator


def train_teacher(recipe: Recipe, device: torch.device, videos: VideoReader, progress: Progress) -> Path:
    """Returns the teacher's folder, or the scores' file if the recipe exports nothing."""
    batches = RecipeBatches(recipe, device, videos)
    torch.manual_seed(recipe.seed)
    teacher = untrained_teacher().to(device)
    learned = {name: parameter for name, parameter in teacher.named_parameters() if parameter.requires_grad}
    own = nn.ParameterList(learned.values())  # so that a checkpoint leaves out the backbone's 350 MB
    state = TrainingState(own, copy.deepcopy(own), build_optimizers(own, recipe.schedule))

    def density(windows: Tensor, restyle: None) -> Tensor:
        return torch.log1p(teacher(windows))

    validator = Validator(recipe, partial(count_by_windows, network=partial(count_windows, teacher)))
    fit(state, recipe, batches, objective_of(recipe, state, density), progress, validator.when_due)
    if not rank():
        own.load_state_dict(state.average.state_dict())
        validator.write_scores()
        if recipe.export:
            weights = save({name: parameter.detach().half().contiguous() for name, parameter in learned.items()})
            card = {"format": FORMAT, **card_of(recipe, batches, state), "network": teacher_bundle().card["network"]}
            card |= {"validation": json.loads(recipe.scores.read_bytes()), "sha256": {WEIGHTS: checksum(weights)}}
            write_folder(recipe.bundle, {WEIGHTS: weights, CARD: json.dumps(card, indent=2).encode() + b"\n"})
    return recipe.bundle if recipe.export else recipe.scores
