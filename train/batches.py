"""Batches, in parts that can be combined. Batch n depends on the seed and n alone, so a run resumes exactly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from train.augmentation.crops import random_crops
from train.augmentation.randomness import Randomness
from train.augmentation.warping import resize_box, to_bytes
from train.data.placement import Zooms, nested_boxes
from train.data.sample import Sample
from train.data.unlabelled import Still
from train.devices import rank, to_device
from train.picture_store import PictureStore
from train.recipe import Crops

Batch = dict[str, Tensor]
BatchPart = Callable[[Randomness], Batch]
Batches = Callable[[int], Batch]  # by step


def draw_batch(parts: Sequence[BatchPart], seed: int, step: int, device: torch.device) -> Batch:
    random = Randomness([seed, step, rank()], device)
    return {name: tensor for part in parts for name, tensor in part(random).items()}


@dataclass(frozen=True, slots=True)
class CropSource:
    samples: Sequence[Sample]
    zooms: Zooms
    share: float = 1  # of the crops
    weight: float = 1  # of each crop's loss
    gain: float = 1  # of its targets


@dataclass(frozen=True, slots=True)
class LabelledCrops:
    """Gives what `random_crops` does, and each crop's `weight`."""

    store: PictureStore
    sources: Sequence[CropSource]
    crops: Crops
    count: int
    stride: int

    def __call__(self, random: Randomness) -> Batch:
        sources = self._mix(random.host.random())
        samples = [source.samples[int(random.host.integers(len(source.samples)))] for source in sources]
        pictures = [(self.store.labelled(sample), each.zooms) for sample, each in zip(samples, sources, strict=True)]
        batch = random_crops(pictures, self.crops, self.stride, random)
        weight, gain = to_device(np.array([(each.weight, each.gain) for each in sources], float).T, random.device)
        return batch | {"density": gain[:, None, None] * batch["density"], "weight": weight}

    def _mix(self, offset: float) -> list[CropSource]:
        """Evenly spaced draws give every batch the same mix, which steadies batch normalisation."""
        shares = np.array([source.share for source in self.sources])
        draws = (np.arange(self.count) + offset) / self.count
        return [self.sources[index] for index in np.searchsorted(np.cumsum(shares / shares.sum())[:-1], draws)]


@dataclass(frozen=True, slots=True)
class NestedCrops:
    """Gives `nested` (picture, crop, side, side, 3), with each picture's largest crop first."""

    store: PictureStore
    stills: Sequence[Still]
    count: int
    side: int

    def __call__(self, random: Randomness) -> Batch:
        nested = []
        for index in random.host.integers(len(self.stills), size=self.count):
            picture = self.store.unlabelled(self.stills[index])
            boxes = nested_boxes(picture.layout.size_xy, random.host)
            nested.append(to_bytes(torch.stack([resize_box(picture.rgb, box, self.side) for box in boxes])))
        return {"nested": torch.stack(nested)}


@dataclass(frozen=True, slots=True)
class StylePairs:
    """For MixStyle, gives each crop's `style partner`, and the `style share` that it takes from that one."""

    count: int
    share: float  # of the crops

    def __call__(self, random: Randomness) -> Batch:
        partners = to_device(random.host.permutation(self.count), random.device)
        shares = random.uniform(self.count, 0, 1) * random.coin(self.count, self.share)
        return {"style partner": partners, "style share": shares}
