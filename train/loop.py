"""The one training loop. It is handed the batches, and what to do with each."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from counting.errors import InputError
from train.batches import Batch, Batches
from train.checkpoint import TrainingState
from train.devices import of_first_process
from train.recipe import Schedule
from train.schedule import budget_spent, learning_rate_at

Figures = dict[str, Tensor]  # single values, with "loss" among them
Learn = Callable[[Batch, float | Tensor], Figures]  # takes one step at a learning rate


@dataclass(frozen=True, slots=True)
class StepReport:
    step: int  # counted from 1
    spent: float  # the share of the budget; 1 after the last step
    figures: dict[str, float]


def take_steps(state: TrainingState, schedule: Schedule, batches: Batches, learn: Learn) -> Iterator[StepReport]:
    """From wherever `state` stands, until the budget is spent. The caller's time between steps counts too."""
    began, cpu_began = time.monotonic() - state.seconds, time.process_time() - state.cpu_seconds
    spent, batch = budget_spent(schedule, state.step, state.seconds), batches(state.step)
    means, newest = _floats_of(state.average), _floats_of(state.network)
    while spent < 1:
        step_began = time.perf_counter()
        on_device = learn(batch, learning_rate_at(schedule, state.step, spent))
        torch._foreach_lerp_(means, newest, 1 - min(schedule.average, state.step / (state.step + 10)))

        # A GPU is still at work on this step while the host prepares the next. Reading a figure waits for it.
        loading_began = time.perf_counter()
        batch = batches(state.step + 1)
        loading_s = time.perf_counter() - loading_began
        figures = {name: value.item() for name, value in on_device.items()}
        if not math.isfinite(figures["loss"]):
            raise InputError(f"the loss is {figures['loss']} at step {state.step + 1}; lower schedule.learning_rate")

        state.step += 1
        state.seconds = of_first_process(time.monotonic() - began, state.device)  # so that all stop together
        state.cpu_seconds = time.process_time() - cpu_began
        spent = budget_spent(schedule, state.step, state.seconds)
        figures["loading share"] = loading_s / (time.perf_counter() - step_began)
        yield StepReport(state.step, spent, figures)


def _floats_of(network: nn.Module) -> list[Tensor]:
    return [tensor for tensor in network.state_dict().values() if tensor.is_floating_point()]
