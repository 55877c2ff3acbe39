"""Writing a bundle, after proving that each of its graphs counts as PyTorch does."""

import copy
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.torch import save
from torch import Tensor, nn

from counting.bundle import CARD, FORMAT, FP16_GRAPH, INT8_CPU_GRAPH, INT8_GPU_GRAPH, WEIGHTS, checksum
from counting.cores import usable_cores
from counting.errors import InputError
from counting.files import write_folder
from counting.runtimes.cpu import CpuRuntime, Graph
from counting.sizing import Rgb
from train.data.sample import Sample, load_fitted
from train.graphs import to_fp16, trace
from train.int8 import Quantiser
from train.scores import score
from train.validation import density_of

# The most by which a graph's counts may differ from PyTorch's, as a share of all people counted.
PARITY = {FP16_GRAPH: 0.005, INT8_CPU_GRAPH: 0.05, INT8_GPU_GRAPH: 0.05}


def export(
    network: nn.Module,
    folder: Path,
    card: Mapping[str, Any],
    calibration: Sequence[Rgb],
    proof: Sequence[Rgb],
    validation: Mapping[str, Sequence[Sample]],
) -> None:
    """`card` holds what the trainer knows; checksums, accuracy and the parity on `proof` are added here."""
    network = copy.deepcopy(network).cpu().eval()
    weights = _with_half_kernels(network)
    network.load_state_dict(weights)
    graph = trace(network)
    quantiser = Quantiser(graph, calibration)
    files = {
        FP16_GRAPH: to_fp16(graph).SerializeToString(),
        INT8_CPU_GRAPH: quantiser.write(allow_unsigned=True).SerializeToString(),
        INT8_GPU_GRAPH: quantiser.write(allow_unsigned=False).SerializeToString(),
    }
    parity = prove_parity(network, files, proof)
    accuracy = {
        name: asdict(score(_counts(files[INT8_CPU_GRAPH], map(_fitted, samples)), [len(s.heads_xy) for s in samples]))
        for name, samples in validation.items()
    }
    files[WEIGHTS] = save(weights)
    measured = {"parity": parity, "validation": accuracy, "sha256": {name: checksum(files[name]) for name in files}}
    files[CARD] = json.dumps({"format": FORMAT, **card, **measured}, indent=2).encode() + b"\n"

    write_folder(folder, files)


def _with_half_kernels(network: nn.Module) -> dict[str, Tensor]:
    """Kernels are nearly all of the weights, and FP16 is precise enough for them."""
    kernels = {name for name, parameter in network.named_parameters() if parameter.ndim == 4}
    return {
        name: (each.half() if name in kernels else each).contiguous() for name, each in network.state_dict().items()
    }


def prove_parity(network: nn.Module, graphs: Mapping[str, bytes], pictures: Sequence[Rgb]) -> dict[str, float]:
    expected = np.array([density_of(network, rgb).sum() for rgb in pictures])
    people = np.maximum(expected, 10).sum()  # nearly empty pictures would turn a hair into a large share
    parity = {name: float(np.abs(_counts(graph, pictures) - expected).sum() / people) for name, graph in graphs.items()}
    for name, difference in parity.items():
        if not difference <= PARITY[name]:
            raise InputError(
                f"no bundle was written: the counts of {name} differ from PyTorch's by {difference:.1%}, "
                f"and {PARITY[name]:.1%} is allowed. Train for longer"
            )
    return {name: round(difference, 5) for name, difference in parity.items()}


def _counts(graph: bytes, pictures: Iterable[Rgb]) -> list[float]:
    runtime = CpuRuntime(Graph(lambda: graph), "as exported", usable_cores())
    return [float(runtime.density([rgb])[0].sum()) for rgb in pictures]


def _fitted(sample: Sample) -> Rgb:
    return load_fitted(sample)[0]
