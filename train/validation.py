"""Scoring a network while it trains."""

from collections.abc import Mapping, Sequence

import torch
from torch import nn

from train.data.crops import load_fitted
from train.data.sample import Sample
from train.scores import Scores, score


@torch.no_grad()
def count(network: nn.Module, sample: Sample, tile: int | None = None) -> float:
    rgb = torch.from_numpy(load_fitted(sample)[0])[None].to(next(network.parameters()).device)
    tiles = [part for strip in rgb.split(tile, 1) for part in strip.split(tile, 2)] if tile else [rgb]
    return sum(float(network(part).sum()) for part in tiles)


def validate(network: nn.Module, sets: Mapping[str, Sequence[Sample]], tile: int | None = None) -> dict[str, Scores]:
    return {
        name: score([count(network, sample, tile) for sample in samples], [len(sample.heads_xy) for sample in samples])
        for name, samples in sets.items()
    }
