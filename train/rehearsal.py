"""Holding a network to what its base model made of other scenes, while it learns a new one."""

from collections.abc import Sequence

import numpy as np
import torch

from counting.sizing import Rgb
from train.augmentation.crops import random_crops
from train.augmentation.randomness import Randomness
from train.balance import Balance
from train.batches import Batch
from train.data.sample import NO_HEADS
from train.data.scenes import Scenes
from train.devices import to_device
from train.loop import Figures
from train.losses import poisson
from train.networks.counter import CountingNetwork
from train.picture_store import hold
from train.recipe import Crops
from train.validation import density_of

MAP_WEIGHT, FEATURE_WEIGHT = 0.25, 30
EMPTY_WEIGHT = 8  # a crop's false positives are few, but a frame has twenty crops
SPARSE_PEOPLE = 15  # a denser crop weighs less, or its noise would drown the site's few heads
CROPS = Crops(size=192, sharpen=0.4, photometric=0.5, grey=0.2, shade=0.15, bicubic=0)
NEAR_CROPS, NEAR_ZOOMS, DISTANT_ZOOMS = 3, (0.6, 1.6), (0.8, 1.4)  # and there is one distant crop
NEAR_GAINS, DISTANT_GAINS = (0.93, 1.12), (1.05, 1.25)
# Real crowds fall further than the simulated ones that are rehearsed, so those are steered to read higher than before.
NEAR_MARGIN, DISTANT_MARGIN = 1.015, 1.08


class Rehearsal:
    """A part of a batch, and the loss term that reads it. `checks` steer it, and are not learned."""

    def __init__(self, network: CountingNetwork, base: CountingNetwork, scenes: Scenes, checks: Scenes) -> None:
        self._network, self._base = network, base
        device = base.scale.device
        self._near = [hold(rgb, NO_HEADS, device) for rgb in (*scenes.near, *scenes.empty)]
        self._distant = [hold(rgb, NO_HEADS, device) for rgb in scenes.distant]
        self._near_balance = Balance(self._counted(checks.near, NEAR_MARGIN), NEAR_GAINS)
        self._distant_balance = Balance(self._counted(checks.distant, DISTANT_MARGIN), DISTANT_GAINS)

    def crops(self, random: Randomness) -> Batch:
        """Gives `rehearsed`, and the `rehearsed gain` of each crop's target."""
        if not (self._near and self._distant):
            return {}
        chosen = [(self._near[index], NEAR_ZOOMS) for index in random.host.integers(len(self._near), size=NEAR_CROPS)]
        chosen.append((self._distant[random.host.integers(len(self._distant))], DISTANT_ZOOMS))
        gains = np.array([self._near_balance.gain] * NEAR_CROPS + [self._distant_balance.gain])
        rgb = random_crops(chosen, CROPS, self._base.spec.stride, random)["rgb"]
        return {"rehearsed": rgb, "rehearsed gain": to_device(gains[:, None, None], random.device)}

    def term(self, batch: Batch) -> Figures:
        """How far the network has moved from the base model on these crops, in its features and in its counts."""
        with torch.no_grad():
            base_features = self._base.fuse(batch["rehearsed"]).float()
            target = batch["rehearsed gain"] * self._base.decode(base_features)
        features = self._network.fuse(batch["rehearsed"]).float()
        drift = (features - base_features).square().mean() / base_features.square().mean()
        people = target.sum((1, 2))
        weight = torch.where(people < 1, EMPTY_WEIGHT, (SPARSE_PEOPLE / (SPARSE_PEOPLE + people)).sqrt())
        miscount = (weight * poisson(self._network.decode(features), target)).mean()
        return {"loss": MAP_WEIGHT * miscount + FEATURE_WEIGHT * drift}

    def follow(self, step: int) -> None:
        for balance in (self._near_balance, self._distant_balance):
            balance.follow(self._network, step)

    def _counted(self, pictures: Sequence[Rgb], margin: float) -> list[tuple[Rgb, float]]:
        return [(rgb, margin * float(density_of(self._base, rgb).sum())) for rgb in pictures]
