"""A training step as a CUDA graph. A small network's step is a thousand kernels, and launching them takes longest."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.optim import Optimizer

from train.batches import Batch
from train.loop import Figures, Learn

WARM_UP_STEPS = 3  # in which the loss is compiled, cuDNN chooses its algorithms, and the optimisers make their state


@dataclass(frozen=True, slots=True)
class _Recording:
    graph: torch.cuda.CUDAGraph
    batch: Batch
    figures: Figures


class GraphedStep:
    """Takes the steps that `learn` would. Batches with the same parts must have the same shapes."""

    def __init__(self, learn: Learn, optimizers: Iterable[Optimizer], device: torch.device) -> None:
        self._learn, self._stream = learn, torch.cuda.Stream(device)
        self._learning_rate = torch.zeros((), device=device)
        self._warmed: Counter[tuple[str, ...]] = Counter()
        self._recordings: dict[tuple[str, ...], _Recording] = {}
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["capturable"] = True

    def __call__(self, batch: Batch, learning_rate: float | Tensor) -> Figures:
        parts = tuple(batch)
        self._learning_rate.fill_(learning_rate)
        if self._warmed[parts] < WARM_UP_STEPS:
            self._warmed[parts] += 1
            return self._warm_up(batch)
        if parts not in self._recordings:
            self._recordings[parts] = self._record(batch)
        recording = self._recordings[parts]
        for name, tensor in batch.items():
            recording.batch[name].copy_(tensor)
        recording.graph.replay()
        return recording.figures

    def _warm_up(self, batch: Batch) -> Figures:
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            figures = self._step(batch)
        torch.cuda.synchronize()
        return figures

    def _record(self, batch: Batch) -> _Recording:
        graph, held = torch.cuda.CUDAGraph(), {name: tensor.clone() for name, tensor in batch.items()}
        with torch.cuda.graph(graph, stream=self._stream):
            figures = self._step(held)
        return _Recording(graph, held, figures)

    def _step(self, batch: Batch) -> Figures:
        # Only here, since validation pictures have many sizes and cuDNN would time its algorithms for each.
        with torch.backends.cudnn.flags(enabled=True, benchmark=True):
            return {name: value.detach() for name, value in self._learn(batch, self._learning_rate).items()}
