"""An FP32 graph as INT8: channels evened out, weights rounded, and Q/DQ nodes written in.

Stock quantisers moved counts by a tenth on these networks. The channels of one tensor differ twentyfold in
range, and a counter sums its output, so that small one-sided errors add up instead of cancelling.
"""

import copy
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import openvino
from numpy.typing import ArrayLike, NDArray
from onnx import NodeProto, helper, numpy_helper
from scipy.cluster.hierarchy import DisjointSet

from counting.sizing import Rgb
from train.graphs import head_start

Floats = NDArray[np.float32]

WEIGHT_LEVELS = 63  # 7 bits: CPUs without VNNI overflow on 8
EVENNESS = 0.55  # 1 gives every channel the same range, at the weights' expense
MAX_SPREAD = 50  # a channel that is nearly dead in calibration is not blown up further than this


@dataclass(slots=True)
class Activity:
    """What calibration saw of one tensor, by channel."""

    largest: Floats
    mean: Floats
    signed: bool


class Quantiser:
    def __init__(self, model: onnx.ModelProto, frames: Sequence[Rgb]) -> None:
        self._model = model
        self._weights = {each.name: numpy_helper.to_array(each).copy() for each in model.graph.initializer}
        # The output head and the gates stay FP32: they are cheap, and an error in either scales a whole count.
        body = model.graph.node[: head_start(model)]
        self._convolutions = {node.name: node for node in body if node.op_type == "Conv" and "/gate/" not in node.name}
        self._activity = _observe(model, sorted({node.input[0] for node in self._convolutions.values()}), frames)
        self._even_out_channels()

    def _even_out_channels(self) -> None:
        """Scale a channel down where it is made and up where it is used. ReLU and sums do not mind."""
        nodes = self._model.graph.node
        alike = DisjointSet(name for node in nodes for name in (*node.input, *node.output))
        for node in (node for node in nodes if node.op_type in ("Relu", "Add")):
            for source in node.input:
                alike.merge(source, node.output[0])
        others = (node for node in nodes if node.op_type not in ("Conv", "Relu", "Add"))
        fixed = {alike[name] for node in others for name in (*node.input, *node.output)} | {
            alike[n] for n in self._weights
        }
        groups = defaultdict(list)
        for name, activity in self._activity.items():
            if alike[name] not in fixed:
                groups[alike[name]].append(activity)

        for group, activities in groups.items():
            largest = np.max([activity.largest for activity in activities], axis=0) + 1e-9
            scale = np.asarray(np.maximum(largest / largest.max(), 1 / MAX_SPREAD) ** EVENNESS, np.float32)
            for activity in activities:
                activity.largest, activity.mean = activity.largest / scale, activity.mean / scale
            for node in (node for node in nodes if node.op_type == "Conv"):
                kernel = self._weights[node.input[1]]
                if alike[node.input[0]] == group:
                    kernel *= _by_input_channel(scale, kernel)
                if alike[node.output[0]] == group:
                    kernel /= scale[:, None, None, None]
                    for bias in node.input[2:]:
                        self._weights[bias] /= scale

    def write(self, allow_unsigned: bool) -> onnx.ModelProto:
        """Unsigned activations gain a bit and run faster on the CPU; TensorRT takes only signed ones."""
        model, stored = copy.deepcopy(self._model), dict(self._weights)
        written: list[NodeProto] = []

        def convert(kind: str, source: str, target: str, scale: ArrayLike, dtype: type, **axis: Any) -> None:
            stored[f"{target}/scale"], stored[f"{target}/zero"] = (
                np.asarray(scale, np.float32),
                np.zeros_like(scale, dtype),
            )
            written.append(
                helper.make_node(kind, [source, f"{target}/scale", f"{target}/zero"], [target], target, **axis)
            )

        for node in model.graph.node:
            if node.name in self._convolutions:
                name, kernel = node.input[1], stored.pop(node.input[1])
                step = np.maximum(np.abs(kernel).max(axis=(1, 2, 3), keepdims=True), 1e-12) / WEIGHT_LEVELS
                stored[f"{name}/int8"] = levels = round_keeping_sums(kernel / step)
                convert("DequantizeLinear", f"{name}/int8", name, step.ravel(), np.int8, axis=0)
                # Rounding shifts each output's mean by a known amount, which the bias takes back.
                shift = (levels * step - kernel) * _by_input_channel(self._activity[node.input[0]].mean, kernel)
                for bias in node.input[2:]:
                    stored[bias] = stored[bias] - shift.sum(axis=(1, 2, 3))
            node.input[:] = [f"{name}/dq" if name in self._activity else name for name in node.input]
            written.append(node)
            name = node.output[0]
            if activity := self._activity.get(name):
                dtype = np.uint8 if allow_unsigned and not activity.signed else np.int8
                step = max(float(activity.largest.max()), 1e-6) / np.iinfo(dtype).max
                convert("QuantizeLinear", name, f"{name}/q", step, dtype)
                convert("DequantizeLinear", f"{name}/q", f"{name}/dq", step, dtype)

        tensors = [numpy_helper.from_array(values, name) for name, values in stored.items()]
        model.graph.CopyFrom(
            helper.make_graph(written, model.graph.name, model.graph.input, model.graph.output, tensors)
        )
        return model


def round_keeping_sums(kernel: Floats) -> NDArray[np.int8]:
    """Each small window keeps its sum, since neighbouring pixels are alike and its errors would add up.

    All are rounded down, and those that lost the most go up again.
    """
    windows = kernel.reshape(*kernel.shape[:2], -1)
    floors = np.floor(windows)
    lost = windows - floors
    places = np.argsort(np.argsort(-lost, axis=2), axis=2)
    levels = floors + (places < lost.sum(axis=2, keepdims=True).round())
    return np.asarray(levels.clip(-WEIGHT_LEVELS, WEIGHT_LEVELS).reshape(kernel.shape), np.int8)


def _observe(model: onnx.ModelProto, tensors: list[str], frames: Sequence[Rgb]) -> dict[str, Activity]:
    core = openvino.Core()
    tapped = core.read_model(model.SerializeToString())
    tapped.add_outputs(tensors)
    compiled = core.compile_model(tapped, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    seen = defaultdict(list)
    for frame in frames:
        outputs = compiled(frame[None])
        for name in tensors:
            channels = outputs[name][0].reshape(outputs[name].shape[1], -1)
            seen[name].append((channels.min(axis=1), channels.max(axis=1), channels.mean(axis=1)))
    stacked = {name: np.array(rows).swapaxes(0, 1) for name, rows in seen.items()}
    return {
        name: Activity(np.maximum(-low, high).max(axis=0), mean.mean(axis=0), bool(low.min() < 0))
        for name, (low, high, mean) in stacked.items()
    }


def _by_input_channel(values: Floats, kernel: Floats) -> Floats:
    """A value per input channel, laid out to multiply a kernel, grouped or not."""
    by_group = values.reshape(-1, kernel.shape[1])
    return np.repeat(by_group, len(kernel) // len(by_group), axis=0)[..., None, None]
