"""Holding a network to what its base model made of other scenes, while it learns a new one."""

import copy
import logging
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from counting.sizing import Rgb
from train.data.crops import random_crop
from train.data.damage import damage, infrared, shade
from train.devices import mixed_precision
from train.losses import poisson
from train.networks.counter import CountingNetwork
from train.recipe import Crops
from train.validation import density_of

log = logging.getLogger(__name__)

MAP_WEIGHT, FEATURE_WEIGHT = 0.25, 30
EMPTY_WEIGHT = 8  # a crop's ghosts are few, but a frame has twenty crops
CALM = 15  # people; a denser crop weighs less, or its noise would drown the site's few heads
ZOOM = (0.6, 1.6)
SHARES_KEPT = (1, 0.85, 0.7, 0.5, 0.3, 0.15)
PACKED_RANGE, MAX_GHOSTS = (0.965, 1.045), 0.4  # just inside what the gate lets through


def rehearsed_crop(pictures: Sequence[Rgb], side: int, rng: Generator) -> Rgb:
    """Any picture will do, since the base model says what is in it; the more kinds, the less is forgotten."""
    picture = pictures[int(rng.integers(len(pictures)))]
    rgb, _ = random_crop(picture, np.zeros((0, 2), np.float32), Crops(size=side), ZOOM, rng)
    if rng.random() < 0.5:
        rgb = np.asarray(cv2.addWeighted(rgb, 1 + (gain := rng.uniform(0, 1.5)), cv2.blur(rgb, (5, 5)), -gain, 0))
    for share, change in ((0.5, damage), (0.15, infrared), (0.15, shade)):
        rgb = change(rgb, rng) if rng.random() < share else rgb
    return rgb


def forgetting(network: CountingNetwork, base: CountingNetwork, rgb: Tensor, gain: float) -> Tensor:
    """How far the network has moved from the base model on these crops, in its features and in its counts."""
    with mixed_precision(rgb.device):
        with torch.no_grad():
            known = gain * base.decode(before := base.fuse(rgb))
        density = network.decode(now := network.fuse(rgb))
    drift = (now.float() - before).square().mean() / before.float().square().mean()
    people = known.sum((1, 2))
    weight = torch.where(people < 1, EMPTY_WEIGHT, (CALM / (CALM + people)).sqrt())
    return MAP_WEIGHT * (weight * poisson(density, known)).mean() + FEATURE_WEIGHT * drift


def retreat(network: CountingNetwork, base: CountingNetwork, checks: Sequence[tuple[Rgb, Rgb]]) -> float:
    """Moves the weights back toward the base model's until packed and empty scenes read as they did.

    Returns the share of the change that is kept.
    """

    def reading(model: CountingNetwork) -> NDArray[np.float64]:
        return np.asarray(np.mean([[density_of(model, rgb).sum() for rgb in pair] for pair in checks], axis=0))

    if not checks:
        return 1
    (packed, empty), learned = reading(base), copy.deepcopy(network.state_dict())
    for share in SHARES_KEPT:
        blend = {name: was + share * (learned[name] - was) for name, was in base.state_dict().items()}
        network.load_state_dict(blend)
        now_packed, now_empty = reading(network)
        log.debug("with %g of the change: packed x%.3f, empty %+.2f", share, now_packed / packed, now_empty - empty)
        if PACKED_RANGE[0] <= now_packed / packed <= PACKED_RANGE[1] and now_empty <= empty + MAX_GHOSTS:
            break
    return share
