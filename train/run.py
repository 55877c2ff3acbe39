"""One recipe from start to bundle."""

import copy
import ctypes
import logging
import platform
from collections.abc import Callable
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from safetensors.torch import load

from counting.bundle import WEIGHTS, Bundle, open_bundle
from counting.cores import usable_cores
from counting.errors import InputError
from train.checkpoint import TrainingState
from train.data.crops import Batches
from train.data.datasets import read_dataset
from train.export import export
from train.loop import fit
from train.networks.awf import AwfCounter
from train.optimizers import build_optimizers
from train.recipe import Network, Recipe

log = logging.getLogger(__name__)

CALIBRATION_CROPS = 96
M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4


def run_recipe(recipe: Recipe, on_step: Callable[[int, float], None]) -> Path:
    """Train, or go on from the recipe's checkpoint, and return the folder of the exported bundle."""
    batches = Batches(recipe)
    validation = {name: read_dataset(data.path, data.split)[: data.limit] for name, data in recipe.validation.items()}
    recipe.out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(recipe.out / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{recipe.out}: another run is training here") from None
    with lock:
        _tune_process(recipe)
        state = initial_state(recipe)
        fit(state, recipe, batches, validation, on_step)
        log.info("exporting")
        calibration = [crop for step in range(-(-CALIBRATION_CROPS // recipe.batch)) for crop in batches[step].rgb]
        export(state.average, recipe.out / "bundle", _card(recipe, batches, state), calibration, validation)
    return recipe.out / "bundle"


def initial_state(recipe: Recipe) -> TrainingState:
    torch.manual_seed(recipe.seed)
    resuming = recipe.checkpoint.exists()
    if resuming or recipe.start in ("imagenet", "random"):
        network = AwfCounter(recipe.network, pretrained=recipe.start == "imagenet" and not resuming)
    elif (network := load_network(open_bundle(recipe.start))).spec != recipe.network:
        raise InputError(f'start: "{recipe.start}" has another network than this recipe: {network.spec}')
    network.to("cuda" if torch.cuda.is_available() else "cpu", memory_format=torch.channels_last)  # type: ignore[call-overload]
    if recipe.frozen_through:
        network.backbone.freeze_through(recipe.frozen_through)
    state = TrainingState(network, copy.deepcopy(network).eval(), build_optimizers(network, recipe.schedule))
    if resuming:
        state.restore(recipe.checkpoint, recipe.digest)
        log.info("going on from step %d", state.step)
    return state


def load_network(bundle: Bundle) -> AwfCounter:
    network = AwfCounter(Network.model_validate(bundle.card["network"]))
    network.load_state_dict(load(bundle.read(WEIGHTS)))
    return network


def _tune_process(recipe: Recipe) -> None:
    torch.set_num_threads(recipe.threads or usable_cores())
    if platform.libc_ver()[0] == "glibc":  # or every large tensor is mapped, zeroed and given back at every step
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


def _card(recipe: Recipe, batches: Batches, state: TrainingState) -> dict[str, object]:
    data = [
        {"name": source.path.name, "split": source.split, "images": len(samples), "credit": source.credit}
        for source, samples in zip(recipe.data, batches.samples, strict=True)
    ]
    training = {"start": Path(recipe.start).name, "steps": state.step, "cpu_hours": round(state.cpu_seconds / 3600, 2)}
    return {"name": recipe.name, "network": recipe.network.model_dump(), "training": training, "data": data}
