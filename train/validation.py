"""Scoring a network while it trains."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict
from itertools import chain, product

import numpy as np
import torch
from torch import nn

from counting.runtimes.protocol import Density
from counting.sizing import Rgb
from train.data.sample import Sample, load_fitted
from train.data.selection import select
from train.devices import to_device
from train.recipe import Recipe
from train.scores import Scores, score

log = logging.getLogger(__name__)


@torch.no_grad()
def density_of(network: nn.Module, rgb: Rgb) -> Density:
    return np.asarray(network(to_device(rgb[None], next(network.parameters()).device))[0].cpu())


class Validator:
    def __init__(self, recipe: Recipe, density: Callable[[Rgb], Density]) -> None:
        self._recipe, self._density = recipe, density
        self.sets = {name: select(data)[: data.limit] for name, data in recipe.validation.items()}

    def when_due(self, step: int) -> dict[str, float]:
        """The figures to plot."""
        if step % self._recipe.validate_every:
            return {}
        by_set = self._scores()
        for name, scores in by_set.items():
            log.info("step %d, %s: MAE %.2f, bias %+.2f", step, name, scores.mae, scores.bias)
        return {f"mae/{name}": scores.mae for name, scores in by_set.items()}

    def write_scores(self) -> None:
        self._recipe.scores.write_text(
            json.dumps({name: asdict(scores) for name, scores in self._scores().items()}, indent=2)
        )

    def some(self, pictures: int) -> list[Rgb]:
        """About so many, from all the sets."""
        samples = list(chain.from_iterable(self.sets.values()))
        return [load_fitted(sample)[0] for sample in samples[:: max(1, len(samples) // pictures)]]

    def _scores(self) -> dict[str, Scores]:
        return {
            name: score([self._count(sample) for sample in samples], [len(sample.heads_xy) for sample in samples])
            for name, samples in self.sets.items()
        }

    def _count(self, sample: Sample) -> float:
        rgb = load_fitted(sample)[0]
        side = self._recipe.tile or max(rgb.shape)
        corners = product(range(0, rgb.shape[0], side), range(0, rgb.shape[1], side))
        return sum(float(self._density(rgb[top : top + side, left : left + side]).sum()) for top, left in corners)
