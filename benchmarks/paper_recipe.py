"""A brief run of the AWF paper's ResNet-50 recipe, up to its bundle: python -m benchmarks.paper_recipe RUN

The network, targets, loss and optimiser are the recipe's. Only the batches are smaller and fewer.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import torch

from benchmarks.measuring import print_table
from counting.bundle import CARD
from crowdgauge.config.recipes import load_stages
from crowdgauge.video_reader import FileVideoReader
from train.counter_run import initial_state
from train.losses import euclidean
from train.recipe import Recipe
from train.recipe_batches import RecipeBatches
from train.run import run_stages

RECIPE = Path(__file__).parents[1] / "train/recipes/papers/awf-resnet50.yaml"
STEPS, BATCH, SIDE, HELD_OUT_CROPS = 120, 4, 128, 48


def brief(out: Path) -> Recipe:
    settings = load_stages(RECIPE)[0].model_dump() | {"out": out, "batch": BATCH, "tile": SIDE, "threads": 1}
    settings["crops"]["size"], settings["schedule"]["steps"], settings["validation"]["A"]["limit"] = SIDE, STEPS, 1
    return Recipe.model_validate(settings)


def rows(recipe: Recipe) -> Iterator[tuple[object, ...]]:
    [bundle] = run_stages([recipe], FileVideoReader(), lambda *_: None)
    state = initial_state(recipe, torch.device("cpu"))
    state.restore(recipe.checkpoint, recipe.digest)
    held_out = {"data": (recipe.data[0].model_copy(update={"split": "val"}),), "batch": HELD_OUT_CROPS}
    batch = RecipeBatches(recipe.model_copy(update=held_out), state.device, FileVideoReader())(0)
    true = batch["density"]
    with torch.no_grad():
        learned = torch.cat([state.average(rgb[None]) for rgb in batch["rgb"]])
    for name, density in (("the crops' mean, everywhere", torch.full_like(true, true.mean())), ("trained", learned)):
        yield name, float((density - true).sum((1, 2)).abs().mean()), float(euclidean(density, true).mean())
    print("\nparity:", json.loads((bundle / CARD).read_bytes())["parity"])


if __name__ == "__main__":
    print_table(["on held-out crops", "MAE", "Euclidean loss"], rows(brief(Path(sys.argv[1]).resolve())))
