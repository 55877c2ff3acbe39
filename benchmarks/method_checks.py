"""Why some methods gain so little, from the runs of benchmarks.methods: python -m benchmarks.method_checks DATA RUNS"""

import sys
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import numpy as np
import torch

from benchmarks.measuring import print_table
from benchmarks.methods import Comparison
from counting.pictures import read_picture
from crowdgauge.video_reader import FileVideoReader
from train.checkpoint import read_groups
from train.data.sample import load_fitted
from train.data.selection import select
from train.networks.counter import CountingNetwork
from train.recipe_batches import RecipeBatches
from train.scores import score
from train.validation import density_of

SEEDS, UNUSED_SEED, NESTS = range(3), 7, 100


def trained(comparison: Comparison, arm: str, seed: int) -> CountingNetwork:
    recipe = comparison.recipes(arm, seed)[-1]
    network = CountingNetwork(recipe.network).eval()
    network.load_state_dict(read_groups(recipe.checkpoint)["average"])
    return network.to(memory_format=torch.channels_last)


@torch.no_grad()
def ordered_pairs(comparison: Comparison, arm: str, seed: int) -> float:
    """The percentage of pairs of nested crops in which the outer one does not count fewer."""
    [recipe] = comparison.recipes("a tenth, joint", UNUSED_SEED)
    batches = RecipeBatches(recipe.model_copy(update={"data": ()}), torch.device("cpu"), FileVideoReader())
    network = trained(comparison, arm, seed)
    people = torch.stack([network(batches(step)["nested"][0]).sum((1, 2)) for step in range(NESTS)])
    outer, inner = torch.triu_indices(people.shape[1], people.shape[1], 1)
    return 100 * float((people[:, outer] >= people[:, inner]).float().mean())


def brightness_correlation(comparison: Comparison, arm: str, seed: int) -> float:
    """Of each translated picture with its source."""
    translation = comparison.recipes(arm, seed)[0]
    sources = (load_fitted(sample)[0] for sample in select(translation.translate.synthetic))
    pairs = zip(sources, map(read_picture, sorted(translation.out.glob("translated/*.jpg"))), strict=True)
    return mean(np.corrcoef([rgb.mean(axis=2).ravel() for rgb in pair])[0, 1] for pair in pairs)


def error_on_learned_pictures(comparison: Comparison, arm: str, seed: int) -> float:
    network, samples = trained(comparison, arm, seed), select(comparison.recipes(arm, seed)[-1].data[0])
    counted = [float(density_of(network, load_fitted(sample)[0]).sum()) for sample in samples]
    return score(counted, [len(sample.heads_xy) for sample in samples]).mae


CHECKS: dict[Callable[[Comparison, str, int], float], tuple[str, str]] = {
    ordered_pairs: ("a tenth alone", "a tenth, joint"),
    brightness_correlation: ("CycleGAN", "SE CycleGAN"),
    error_on_learned_pictures: ("AWF", "no fusion"),
}

if __name__ == "__main__":
    torch.set_num_threads(1)
    runs = Comparison(*(Path(each).resolve() for each in sys.argv[1:]))
    rows = (
        (check.__name__.replace("_", " "), arm, mean(check(runs, arm, seed) for seed in SEEDS))
        for check, arms in CHECKS.items()
        for arm in arms
    )
    print_table(["measure", "arm", "mean of the seeds"], rows)
