"""The one training loop. It is handed the batches and the step."""

import contextlib
import logging
import math
import time
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor
from torch.utils.data import DataLoader
from torch.utils.tensorboard import SummaryWriter

from counting.errors import InputError
from train.checkpoint import TrainingState
from train.devices import rank
from train.recipe import Run

log = logging.getLogger(__name__)

Batch = Mapping[str, Tensor]
Step = Callable[[Batch], dict[str, float]]  # learns from a batch, and returns what to plot, with "loss" among it
Progress = Callable[[Run, int, float], None]


def fit(
    state: TrainingState, run: Run, batches: Any, step: Step, progress: Progress, finished: Callable[[], bool] = bool
) -> None:
    """Train from wherever `state` stands, to the last step or until `finished`. Only the first process writes."""
    if run.checkpoint.exists():
        state.restore(run.checkpoint, run.digest)
        log.info("%s: going on from step %d", run.name, state.step)
    device, last = next(state.network.parameters()).device, run.schedule.steps
    loader: DataLoader[Batch] = DataLoader(batches, None, sampler=range(state.step, last), num_workers=run.workers)
    clock = time.process_time() - state.cpu_seconds
    with contextlib.ExitStack() as stack:
        board = (
            None if rank() else stack.enter_context(SummaryWriter(run.out / "tensorboard", purge_step=state.step + 1))
        )
        asked = time.perf_counter()
        for batch in loader:
            loaded = time.perf_counter()
            figures = step({name: tensor.to(device) for name, tensor in batch.items()})
            if not math.isfinite(figures["loss"]):
                raise InputError(f"the loss is {figures['loss']} at step {state.step + 1}; lower schedule.rate")
            _update_average(state, run.schedule.average)
            state.step, state.cpu_seconds = state.step + 1, time.process_time() - clock
            if board:
                progress(run, state.step, figures["loss"])
                for name, value in (
                    figures | {"loading share": (loaded - asked) / (time.perf_counter() - asked)}
                ).items():
                    board.add_scalar(name, value, state.step)
                if state.step % run.checkpoint_every == 0 or state.step == last:
                    state.save(run.checkpoint, run.digest)
            if finished():
                return
            asked = time.perf_counter()


@torch.no_grad()
def _update_average(state: TrainingState, keep: float) -> None:
    keep = min(keep, state.step / (state.step + 10))
    for mean, now in zip(state.average.state_dict().values(), state.network.state_dict().values(), strict=True):
        if mean.is_floating_point():
            mean.lerp_(now, 1 - keep)
