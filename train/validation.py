"""Scoring a network while it trains."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import torch
from torch import nn

from counting.runtimes.protocol import Density
from counting.sizing import Rgb
from train.data.crops import load_fitted
from train.data.sample import Sample
from train.scores import Scores, score


@torch.no_grad()
def density_of(network: nn.Module, rgb: Rgb) -> Density:
    return np.asarray(network(torch.from_numpy(rgb)[None].to(next(network.parameters()).device))[0].cpu())


def count(network: nn.Module, sample: Sample, tile: int | None = None) -> float:
    rgb = load_fitted(sample)[0]
    side = tile or max(rgb.shape)
    corners = product(*(range(0, length, side) for length in rgb.shape[:2]))
    return sum(float(density_of(network, rgb[top : top + side, left : left + side]).sum()) for top, left in corners)


def validate(network: nn.Module, sets: Mapping[str, Sequence[Sample]], tile: int | None = None) -> dict[str, Scores]:
    return {
        name: score([count(network, sample, tile) for sample in samples], [len(sample.heads_xy) for sample in samples])
        for name, samples in sets.items()
    }
