"""The training loop."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

import torch
from torch import nn
from torch.utils.data import DataLoader
from torch.utils.tensorboard import SummaryWriter

from counting.errors import InputError
from train.checkpoint import TrainingState
from train.data.crops import Batches, load_fitted
from train.data.sample import Sample
from train.losses import counting_loss
from train.optimizers import rate_at
from train.recipe import Recipe
from train.scores import Scores, score

log = logging.getLogger(__name__)


def fit(
    state: TrainingState,
    recipe: Recipe,
    batches: Batches,
    validation: Mapping[str, Sequence[Sample]],
    on_step: Callable[[int, float], None],
) -> None:
    """Train to the recipe's last step, from wherever `state` stands."""
    schedule = recipe.schedule
    device = next(state.network.parameters()).device
    steps = range(state.step, schedule.steps)
    loader: DataLoader[object] = DataLoader(batches, None, sampler=steps, num_workers=recipe.workers)  # type: ignore[arg-type]
    clock = time.process_time() - state.cpu_seconds
    with SummaryWriter(recipe.out / "tensorboard", purge_step=state.step + 1) as board:
        for batch in loader:
            rgb, target, weight = (tensor.to(device) for tensor in batch)
            loss = (counting_loss(state.network(rgb), target) * weight).mean()
            if not loss.isfinite():
                raise InputError(f"the loss is {loss.item()} at step {state.step + 1}; lower schedule.rate")
            loss.backward()
            _update(state, recipe)
            state.step += 1
            state.cpu_seconds = time.process_time() - clock

            on_step(state.step, loss.item())
            board.add_scalar("loss", loss.item(), state.step)
            if state.step % recipe.checkpoint_every == 0 or state.step == schedule.steps:
                state.save(recipe.checkpoint, recipe.digest)
            if state.step % recipe.validate_every == 0 and state.step < schedule.steps:
                for name, scores in validate(state.average, validation):
                    log.info("step %d, %s: MAE %.2f, bias %+.2f", state.step, name, scores.mae, scores.bias)
                    board.add_scalar(f"mae/{name}", scores.mae, state.step)


@torch.no_grad()
def count(network: nn.Module, sample: Sample) -> float:
    device = next(network.parameters()).device
    return float(network(torch.from_numpy(load_fitted(sample)[0])[None].to(device)).sum())


def validate(network: nn.Module, sets: Mapping[str, Sequence[Sample]]) -> Iterator[tuple[str, Scores]]:
    for name, samples in sets.items():
        yield name, score([count(network, s) for s in samples], [len(s.heads_xy) for s in samples])


@torch.no_grad()
def _update(state: TrainingState, recipe: Recipe) -> None:
    nn.utils.clip_grad_norm_(state.network.parameters(), recipe.schedule.clip)
    for optimizer in state.optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate_at(state.step, recipe.schedule)
        optimizer.step()
        optimizer.zero_grad()
    keep = min(recipe.schedule.average, state.step / (state.step + 10))
    for mean, now in zip(state.average.state_dict().values(), state.network.state_dict().values(), strict=True):
        if mean.is_floating_point():
            mean.lerp_(now, 1 - keep)
