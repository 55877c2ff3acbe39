"""Batch normalisation with fixed statistics, done to a convolution's small kernel instead of its large output."""

from functools import partial
from itertools import pairwise

from timm.layers import BatchNormAct2d
from torch import Tensor, nn


def fix_statistics(network: nn.Module) -> None:
    """Go on learning, but normalise by the stored statistics and not by each batch's. Export a copy made earlier."""
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.eval()
        for convolution, norm in pairwise(layer.children()):
            if type(convolution) is nn.Conv2d and convolution.bias is None and isinstance(norm, nn.BatchNorm2d):
                after = norm.act if isinstance(norm, BatchNormAct2d) else nn.Identity()
                convolution.forward = partial(_folded, convolution, norm)  # type: ignore[method-assign]
                norm.forward = after.forward  # type: ignore[method-assign]


def _folded(convolution: nn.Conv2d, norm: nn.BatchNorm2d, features: Tensor) -> Tensor:
    assert norm.running_var is not None and norm.running_mean is not None
    scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
    kernel = convolution.weight * scale[:, None, None, None]
    output: Tensor = convolution._conv_forward(features, kernel, norm.bias - scale * norm.running_mean)
    return output
