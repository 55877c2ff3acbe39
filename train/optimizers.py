"""Optimisers."""

from collections.abc import Iterable, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from train.recipe import Schedule

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def take_step(optimizers: Iterable[Optimizer], learning_rate: float | Tensor) -> None:
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = learning_rate
        optimizer.step()
        optimizer.zero_grad()


def build_optimizers(network: nn.Module, schedule: Schedule) -> list[Optimizer]:
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    kernels = [p for p in learning if p.ndim == 4 and min(p.shape[:2]) > 1]  # not depthwise, not one-channel
    others = [p for p in learning if all(p is not kernel for kernel in kernels)]
    for_kernels = ConvMuon if schedule.optimizer == "muon" else partial(AdamW, fused=True)
    return [
        for_kernels(kernels, lr=schedule.learning_rate, weight_decay=schedule.weight_decay),
        AdamW(others, lr=schedule.learning_rate, weight_decay=0, betas=(0.9, 0.99), fused=True),
    ]


class ConvMuon(Optimizer):
    """Muon (Jordan et al., 2024): momentum, orthogonalised.

    torch's own takes no convolution kernels, and works in BF16, which many CPUs only emulate.
    """

    def __init__(self, kernels: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay, "momentum": 0.9})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            kernels = group["params"]
            for kernel in kernels:
                if not self.state[kernel]:
                    self.state[kernel]["momentum"] = torch.zeros_like(kernel)
            momenta, gradients = [self.state[each]["momentum"] for each in kernels], [each.grad for each in kernels]
            torch._foreach_lerp_(momenta, gradients, 1 - group["momentum"])
            ahead = torch._foreach_lerp(gradients, momenta, group["momentum"])
            matrices = _orthogonalise([each.flatten(1) for each in ahead])
            # This size is like AdamW's, so that one learning rate serves both optimisers.
            torch._foreach_mul_(matrices, [0.2 * max(each.shape) ** 0.5 for each in matrices])
            updates = [
                torch.empty_like(kernel).copy_(matrix.reshape(kernel.shape))
                for kernel, matrix in zip(kernels, matrices, strict=True)
            ]
            torch._foreach_add_(updates, kernels, alpha=group["weight_decay"])
            torch._foreach_mul_(updates, group["lr"])
            torch._foreach_sub_(kernels, updates)


def _orthogonalise(matrices: Sequence[Tensor]) -> list[Tensor]:
    """A 3x3 kernel is nine times as wide as high, so the steps are taken on its square Gram matrix and applied once.

    Gram matrices of one size take their steps together.
    """
    done = {}
    for side in {min(matrix.shape) for matrix in matrices}:
        alike = {index: matrix for index, matrix in enumerate(matrices) if min(matrix.shape) == side}
        grams = torch.stack([each @ each.T if len(each) == side else each.T @ each for each in alike.values()])
        for (index, matrix), root in zip(alike.items(), _inverse_square_roots(grams), strict=True):
            done[index] = root @ matrix if len(matrix) == side else matrix @ root.T
    return [done[index] for index in range(len(matrices))]


def _inverse_square_roots(grams: Tensor) -> Tensor:
    """Roughly, by Newton-Schulz steps."""
    a, b, c = NEWTON_SCHULZ
    traces = grams.diagonal(dim1=1, dim2=2).sum(1)[:, None, None] + 1e-24
    grams, identity = grams / traces, torch.eye(grams.shape[1], device=grams.device)
    product = identity * traces.rsqrt()
    for _ in range(5):
        factor = torch.baddbmm(a * identity + b * grams, grams, grams, alpha=c)
        product, grams = factor @ product, factor @ grams @ factor
    return product
