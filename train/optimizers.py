"""Optimisers."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from train.recipe import Schedule

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def take_step(optimizers: Iterable[Optimizer], learning_rate: float) -> None:
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = learning_rate
        optimizer.step()
        optimizer.zero_grad()


def build_optimizers(network: nn.Module, schedule: Schedule) -> list[Optimizer]:
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    kernels = [p for p in learning if p.ndim == 4 and min(p.shape[:2]) > 1]  # not depthwise, not one-channel
    others = [p for p in learning if all(p is not kernel for kernel in kernels)]
    for_kernels = ConvMuon if schedule.optimizer == "muon" else AdamW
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
            for kernel in group["params"]:
                if not self.state[kernel]:
                    self.state[kernel]["momentum"] = torch.zeros_like(kernel)
                momentum = self.state[kernel]["momentum"]
                momentum.lerp_(kernel.grad, 1 - group["momentum"])
                update = _orthogonalise(kernel.grad.lerp(momentum, group["momentum"]).flatten(1))
                like_adamw = 0.2 * max(update.shape) ** 0.5  # so that one rate serves both optimisers
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(update.reshape(kernel.shape), alpha=group["lr"] * like_adamw)


def _orthogonalise(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    # A 3x3 kernel is nine times as wide as high, so the steps are taken on its square Gram matrix and applied once.
    gram, identity = matrix @ matrix.T, torch.eye(len(matrix), device=matrix.device)
    product = identity
    for _ in range(5):
        factor = torch.addmm(a * identity + b * gram, gram, gram, alpha=c)
        product, gram = factor @ product, factor @ gram @ factor
    return product @ matrix
