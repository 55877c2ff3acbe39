"""A recipe's pass through the loop, with checkpoints and TensorBoard. Only the first of torchrun's processes writes."""

import logging
from collections.abc import Callable

from torch import distributed
from torch.utils.tensorboard import SummaryWriter

from train.batches import Batches
from train.checkpoint import TrainingState
from train.cuda_graphs import GraphedStep
from train.devices import rank
from train.loop import Learn, StepReport, take_steps
from train.recipe import Run

log = logging.getLogger(__name__)

Progress = Callable[[Run, StepReport], None]
Validate = Callable[[int], dict[str, float]]  # is called after each step, and gives figures when they are due


def fit(
    state: TrainingState, run: Run, batches: Batches, learn: Learn, progress: Progress, validate: Validate | None = None
) -> None:
    if run.checkpoint.exists():
        state.restore(run.checkpoint, run.digest)
        log.info("%s: going on from step %d", run.name, state.step)
    if state.device.type == "cuda" and not distributed.is_initialized():
        learn = GraphedStep(learn, state.optimizers, state.device)
    reports = take_steps(state, run.schedule, batches, learn)
    if rank():
        for _ in reports:
            pass
        return
    with SummaryWriter(run.out / "tensorboard", purge_step=state.step + 1) as board:
        for report in reports:
            progress(run, report)
            if report.step % run.checkpoint_every == 0 or report.spent == 1:
                state.save(run.checkpoint, run.digest)
            scores = validate(report.step) if validate and report.spent < 1 else {}
            for name, value in (report.figures | scores).items():
                board.add_scalar(name, value, report.step)
