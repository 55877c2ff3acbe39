"""Holding a network to what its base model made of other scenes, while it learns a new one."""

from collections.abc import Callable, Sequence

import torch

from counting.sizing import Rgb
from train.augmentation.crops import random_crops
from train.augmentation.randomness import Randomness
from train.batches import Batch, BatchPart
from train.data.sample import NO_HEADS
from train.loop import Figures
from train.losses import poisson
from train.networks.counter import CountingNetwork
from train.objective import LossTerm
from train.picture_store import hold
from train.recipe import Crops

MAP_WEIGHT, FEATURE_WEIGHT = 0.25, 30
EMPTY_WEIGHT = 8  # a crop's false positives are few, but a frame has twenty crops
SPARSE_PEOPLE = 15  # a denser crop weighs less, or its noise would drown the site's few heads
COUNT, ZOOMS = 3, (0.6, 1.6)
CROPS = Crops(size=192, sharpen=0.4, photometric=0.5, grey=0.15, shade=0.15)


def rehearsed_crops(pictures: Sequence[Rgb], stride: int, device: torch.device) -> BatchPart:
    """Gives `rehearsed`. Any picture will do, since the base model says what is in it."""
    held = [hold(rgb, NO_HEADS, device) for rgb in pictures]

    def part(random: Randomness) -> Batch:
        chosen = [(held[index], ZOOMS) for index in random.host.integers(len(held), size=COUNT)]
        return {"rehearsed": random_crops(chosen, CROPS, stride, random)[0]}

    return part


def rehearsal_term(network: CountingNetwork, base: CountingNetwork, gain: Callable[[], float]) -> LossTerm:
    """How far the network has moved from the base model on the rehearsed crops, in its features and in its counts."""

    def term(batch: Batch) -> Figures:
        with torch.no_grad():
            base_features = base.fuse(batch["rehearsed"]).float()
            target = gain() * base.decode(base_features)
        features = network.fuse(batch["rehearsed"]).float()
        drift = (features - base_features).square().mean() / base_features.square().mean()
        people = target.sum((1, 2))
        weight = torch.where(people < 1, EMPTY_WEIGHT, (SPARSE_PEOPLE / (SPARSE_PEOPLE + people)).sqrt())
        miscount = (weight * poisson(network.decode(features), target)).mean()
        return {"loss": MAP_WEIGHT * miscount + FEATURE_WEIGHT * drift}

    return term
