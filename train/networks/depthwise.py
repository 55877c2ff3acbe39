"""The gradients of strided and 5x5 depthwise convolutions. In BF16 on a CPU, PyTorch's own take half of a step."""

from functools import partial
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
            layer._conv_forward = partial(_Depthwise.apply, layer)  # type: ignore[method-assign]


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, layer: nn.Conv2d, features: Tensor, kernel: Tensor, bias: Tensor | None) -> Tensor:
        output: Tensor = nn.Conv2d._conv_forward(layer, features, kernel, bias)
        context.layer = layer
        context.save_for_backward(features.to(output.dtype), kernel.to(output.dtype))
        return output

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        """Both gradients as forward convolutions, for which there is fast code."""
        layer, (features, kernel) = context.layer, context.saved_tensors
        (crops, channels, height, width), (rows, columns), (top, left) = features.shape, kernel.shape[2:], layer.padding

        shape = (crops, height + 2 * top - rows + 1, width + 2 * left - columns + 1, channels)
        unstrided = gradient.new_zeros(shape).permute(0, 3, 1, 2)
        unstrided[:, :, :: layer.stride[0], :: layer.stride[1]] = gradient
        margins = (rows - 1 - top, columns - 1 - left)
        of_features = functional.conv2d(unstrided, kernel.flip(2, 3), padding=margins, groups=channels)

        maps, slid = (each.permute(2, 3, 0, 1).flatten(2).permute(2, 0, 1) for each in (features, gradient))
        by_crop = functional.conv2d(maps[None], slid[:, None], None, 1, layer.padding, layer.stride, len(maps))
        of_kernel = by_crop[0, :, :rows, :columns].unflatten(0, (crops, channels, 1)).sum(0)
        return None, of_features, of_kernel, gradient.sum((0, 2, 3)) if context.needs_input_grad[3] else None
