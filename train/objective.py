"""What a counter is asked to minimise, as terms that can be combined."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

from train import losses
from train.batches import Batch
from train.checkpoint import TrainingState
from train.devices import average_gradients, mixed_precision
from train.loop import Figures
from train.networks.backbone import Restyle
from train.networks.counter import CountingNetwork
from train.networks.styles import mix_styles
from train.optimizers import take_step

LossTerm = Callable[[Batch], Figures]  # its "loss" is minimised, and any other figure is only plotted


@dataclass(frozen=True, slots=True)
class Objective:
    """The sum of its terms. Each is filed under the part of a batch that it reads, and is left out without that."""

    state: TrainingState
    terms: Mapping[str, LossTerm]
    max_gradient_norm: float

    def __call__(self, batch: Batch, learning_rate: float | Tensor) -> Figures:
        """Takes one step down."""
        figures: Figures = {}
        term_losses = []
        for part, term in self.terms.items():
            if part in batch:
                with mixed_precision(self.state.device):
                    figures |= term(batch)
                term_losses.append(figures["loss"])
        loss = torch.stack(term_losses).sum()
        loss.backward()
        average_gradients(self.state.network.parameters())
        nn.utils.clip_grad_norm_(self.state.network.parameters(), self.max_gradient_norm)
        take_step(self.state.optimizers, learning_rate)
        return figures | {"loss": loss}


def counting_term(network: Callable[..., Tensor], loss: str) -> LossTerm:
    """Reads the parts that `LabelledCrops` gives, and those of `StylePairs` if they are there."""

    def term(batch: Batch) -> Figures:
        return {"loss": _miscount(network(batch["rgb"], _restyle(batch)), batch, loss)}

    return term


def distilling_term(network: CountingNetwork, loss: str, imitation: float) -> LossTerm:
    """The same, plus so many times the cosine distance from the teacher's `features`."""

    def term(batch: Batch) -> Figures:
        levels = network.backbone_levels(batch["rgb"], _restyle(batch))
        miscount = _miscount(network.decode(network.levels(levels)), batch, loss)
        distance = losses.cosine_distance(network.imitator(levels), batch["features"])
        return {"loss": miscount + imitation * distance, "feature distance": distance}

    return term


def _miscount(density: Tensor, batch: Batch, loss: str) -> Tensor:
    return (losses.COUNTING_LOSSES[loss](density, batch["density"]) * batch["weight"]).mean()


def _restyle(batch: Batch) -> Restyle | None:
    if "style share" not in batch:
        return None
    return partial(mix_styles, partners=batch["style partner"], shares=batch["style share"])


def ranking_term(network: Callable[[Tensor], Tensor], weight: float, anchor: nn.Module | None = None) -> LossTerm:
    """A constant output satisfies the hinge. In a step with no labels, the maps of an `anchor` stand in for them."""

    def term(batch: Batch) -> Figures:
        nested = batch["nested"]
        density = network(crops := nested.flatten(0, 1))
        means = density.mean((1, 2)).view(nested.shape[:2])
        loss = weight * losses.ranking(means)
        if anchor is not None:
            with torch.no_grad():
                target = anchor(crops)
            loss = loss + losses.poisson(density, target).mean()
        return {"loss": loss, "ranking spread": (means[:, 0] - means[:, -1]).mean()}

    return term


def with_stored_statistics(term: LossTerm, network: nn.Module) -> LossTerm:
    """For crops that are unlike the labelled ones. Their statistics would become those with which frames are served."""
    learning = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d) and layer.training]

    def spared(batch: Batch) -> Figures:
        for layer in learning:
            layer.eval()
        figures = term(batch)
        for layer in learning:
            layer.train()
        return figures

    return spared
