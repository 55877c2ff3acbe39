"""A trained network as an ONNX graph, in FP32 and FP16."""

import copy
import io
import warnings

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

from counting.bundle import INPUT, OUTPUT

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
    return _without_aliases(onnx.load_from_string(file.getvalue()))


def to_fp16(model: onnx.ModelProto) -> onnx.ModelProto:
    """Half precision from the first convolution up to the output head, where small values must not round away."""
    model = copy.deepcopy(model)
    nodes = model.graph.node
    first, head = next(index for index, node in enumerate(nodes) if node.op_type == "Conv"), head_start(model)
    halved = {name for node in nodes[first:head] for name in node.input}
    for weights in (each for each in model.graph.initializer if each.name in halved):
        weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights).astype(np.float16), weights.name))
    for index, kind in ((head, onnx.TensorProto.FLOAT), (first, onnx.TensorProto.FLOAT16)):
        source = nodes[index].input[0]
        nodes[index].input[0] = f"{source}/cast"
        nodes.insert(index, helper.make_node("Cast", [source], [f"{source}/cast"], f"{source}/cast", to=kind))
    return model


def head_start(model: onnx.ModelProto) -> int:
    """The position of the output head's first node."""
    return next(index for index, node in enumerate(model.graph.node) if node.name.startswith("/decoder"))


def _without_aliases(model: onnx.ModelProto) -> onnx.ModelProto:
    """The exporter shares tensors that happen to be equal. Each layer must own its weights, to have them rescaled."""
    stored = {weights.name: weights for weights in model.graph.initializer}
    for alias in [node for node in model.graph.node if node.op_type == "Identity" and node.input[0] in stored]:
        model.graph.initializer.append(
            numpy_helper.from_array(numpy_helper.to_array(stored[alias.input[0]]), alias.output[0])
        )
        model.graph.node.remove(alias)
    return model
