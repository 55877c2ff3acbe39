"""A trained network as the ONNX graphs of a bundle."""

import io
import logging
import warnings
from collections.abc import Sequence

import nncf
import onnx
import torch
from nncf.quantization.advanced_parameters import AdvancedQuantizationParameters, OverflowFix, QuantizationParameters
from onnxruntime.transformers.onnx_model import OnnxModel
from torch import nn

from counting.bundle import INPUT, OUTPUT
from counting.sizing import Rgb

OPSET = 19


def trace(network: nn.Module) -> onnx.ModelProto:
    """The FP32 graph, for any batch and any size whose sides are multiples of 32."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (torch.zeros(2, 256, 320, 3, dtype=torch.uint8),),
            file,  # type: ignore[arg-type]
            input_names=[INPUT],
            output_names=[OUTPUT],
            dynamic_axes={INPUT: {0: "batch", 1: "height", 2: "width"}, OUTPUT: {0: "batch", 1: "rows", 2: "columns"}},
            opset_version=OPSET,
            dynamo=False,  # the tracer names nodes after their modules, which is how the output head is found
        )
    return onnx.load_from_string(file.getvalue())


def to_fp16(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Half precision, except for the output head: a sum of many small FP16 values reads low."""
    model = OnnxModel(onnx.load_from_string(graph.SerializeToString()))
    head = [node.name for node in graph.graph.node[_head_start(graph) :]]
    entry = graph.graph.node[0].name  # TensorRT wants the cast from uint8 first
    model.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True, node_block_list=[entry, *head])
    model.topological_sort()
    return model.model  # type: ignore[no-any-return]


def to_int8(graph: onnx.ModelProto, frames: Sequence[Rgb], for_gpu: bool) -> onnx.ModelProto:
    """Q/DQ nodes, with ranges taken from `frames`. The output head stays FP32.

    TensorRT takes only signed, symmetric values. The CPU gains a bit from unsigned ones, and
    gets 7-bit weights because CPUs without VNNI overflow on 8.
    """
    nncf.set_log_level(logging.ERROR)
    float_nodes = [node.name for node in graph.graph.node[_head_start(graph) :] if node.op_type == "Conv"]
    if for_gpu:
        advanced = AdvancedQuantizationParameters(
            overflow_fix=OverflowFix.DISABLE,
            activations_quantization_params=QuantizationParameters(mode="symmetric", signedness_to_force=True),
        )
    else:
        advanced = AdvancedQuantizationParameters(overflow_fix=OverflowFix.ENABLE)
    return nncf.quantize(
        onnx.load_from_string(graph.SerializeToString()),
        nncf.Dataset([{INPUT: frame[None]} for frame in frames]),
        subset_size=len(frames),
        preset=nncf.QuantizationPreset.PERFORMANCE,
        ignored_scope=nncf.IgnoredScope(names=float_nodes, types=["Sigmoid", "AveragePool", "Resize"], validate=False),
        advanced_parameters=advanced,
    )


def _head_start(graph: onnx.ModelProto) -> int:
    return next(index for index, node in enumerate(graph.graph.node) if node.name.startswith("/decoder"))
