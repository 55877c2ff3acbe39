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
from train.networks.styles import mix_styles
from train.optimizers import take_step

LossTerm = Callable[[Batch], Figures]  # its "loss" is minimised, and any other figure is only plotted


@dataclass(frozen=True, slots=True)
class Objective:
    """The sum of its terms. Each is filed under the part of a batch that it reads, and is left out without that."""

    state: TrainingState
    terms: Mapping[str, LossTerm]
    max_gradient_norm: float

    def __call__(self, batch: Batch, learning_rate: float) -> Figures:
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
    per_crop = losses.COUNTING_LOSSES[loss]

    def term(batch: Batch) -> Figures:
        if "style share" in batch:
            restyle = partial(mix_styles, partners=batch["style partner"], shares=batch["style share"])
            density = network(batch["rgb"], restyle)
        else:
            density = network(batch["rgb"])
        return {"loss": (per_crop(density, batch["density"]) * batch["weight"]).mean()}

    return term


def ranking_term(network: Callable[[Tensor], Tensor], weight: float) -> LossTerm:
    def term(batch: Batch) -> Figures:
        nested = batch["nested"]
        means = network(nested.flatten(0, 1)).mean((1, 2)).view(nested.shape[:2])
        spread = (means[:, 0] - means[:, -1]).mean()  # a constant output satisfies the hinge, and shows here as zero
        return {"loss": weight * losses.ranking(means), "ranking spread": spread}

    return term
