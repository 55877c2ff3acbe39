"""The gradients of strided and 5x5 depthwise convolutions. In BF16 on a CPU, PyTorch's own take half of a step."""

from functools import partial
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def speed_up_depthwise(network: nn.Module) -> None:
    """Export a copy made earlier."""
    for layer in network.modules():
        if type(layer) is not nn.Conv2d or not 1 < layer.groups == layer.in_channels == layer.out_channels:
            continue
        if layer.weight.is_cpu and layer.dilation == (1, 1) and (layer.stride, layer.kernel_size) != ((1, 1), (3, 3)):
            layer._conv_forward = partial(_Depthwise.apply, layer)  # type: ignore[assignment]


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, layer: nn.Conv2d, features: Tensor, kernel: Tensor, bias: Tensor | None) -> Tensor:
        output = nn.Conv2d._conv_forward(layer, features, kernel, bias)
        context.layer = layer
        context.save_for_backward(features.to(output.dtype), kernel.to(output.dtype))
        return output

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        """One tap of the kernel at a time, over all channels at once."""
        layer, (features, kernel) = context.layer, context.saved_tensors
        (top, left), (height, width) = layer.padding, features.shape[2:]
        padded = functional.pad(features, (left, left, top, top))
        of_padded, of_kernel = torch.zeros_like(padded), torch.empty_like(kernel)
        windows, of_windows = (
            each.unfold(2, kernel.shape[2], layer.stride[0]).unfold(3, kernel.shape[3], layer.stride[1])
            for each in (padded, of_padded)
        )
        for row, column in product(*map(range, kernel.shape[2:])):
            of_kernel[:, 0, row, column] = (windows[..., row, column] * gradient).sum((0, 2, 3))
            of_windows[..., row, column].addcmul_(gradient, kernel[:, :, row, column, None].contiguous())
        of_bias = gradient.sum((0, 2, 3)) if context.needs_input_grad[3] else None
        return None, of_padded[..., top : top + height, left : left + width], of_kernel, of_bias
