"""The backbone's linear layers in INT8, for export to ONNX. They are four fifths of the teacher's arithmetic.

A few of a transformer's tokens and channels are far larger than the rest. So each token is scaled by its own largest
value as it passes, and large channels are moved partly into the weights (SmoothQuant: Xiao et al., ICML 2023).
"""

from typing import Any

import torch
from torch import Tensor, nn

from counting.runtimes.probe import probe_frame
from counting.sizing import Size
from train.int8 import WEIGHT_LEVELS
from train.teacher.network import TeacherNetwork
from train.teacher.windows import WINDOW

TOKEN_LEVELS = 127


def quantise(teacher: TeacherNetwork) -> None:
    """In place. Its adapters must have been merged."""
    largest: dict[nn.Module, Tensor] = {}

    def observe(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        largest[layer] = inputs[0].abs().amax((0, 1))

    for owner, name in teacher.adapted_layers():
        getattr(owner, name).register_forward_pre_hook(observe)
    teacher(torch.tensor(probe_frame(Size(WINDOW, WINDOW)))[None])
    for owner, name in teacher.adapted_layers():
        layer = getattr(owner, name)
        setattr(owner, name, Int8Linear(layer, largest[layer]))


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear, largest_inputs: Tensor) -> None:
        super().__init__()
        smoothing = (largest_inputs.clamp(min=1e-3) / layer.weight.abs().amax(0).clamp(min=1e-4)).sqrt()
        weight = (layer.weight * smoothing).T
        self.bias, self.input_scale = layer.bias, 1 / smoothing
        self.steps = weight.abs().amax(0).clamp(min=1e-8) / WEIGHT_LEVELS
        self.levels = (weight / self.steps).round().to(torch.int8).contiguous()

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens * self.input_scale
        step = tokens.abs().amax(-1, keepdim=True) / TOKEN_LEVELS + 1e-8
        product: Tensor = _Int8Product.apply(tokens / step, self.levels, self.steps)
        return product * step + self.bias


class _Int8Product(torch.autograd.Function):
    """Is exported as Q/DQ nodes around a product, which OpenVINO fuses into an integer one."""

    @staticmethod
    def forward(_: Any, tokens: Tensor, levels: Tensor, steps: Tensor) -> Tensor:
        return tokens.round() @ (levels * steps)

    @staticmethod
    def symbolic(graph: Any, tokens: Any, levels: Any, steps: Any) -> Any:
        one = graph.op("Constant", value_t=torch.tensor(1.0))
        zero = graph.op("Constant", value_t=torch.tensor(TOKEN_LEVELS + 1, dtype=torch.uint8))
        rounded = graph.op("DequantizeLinear", graph.op("QuantizeLinear", tokens, one, zero), one, zero)
        return graph.op("MatMul", rounded, graph.op("DequantizeLinear", levels, steps, axis_i=1))
