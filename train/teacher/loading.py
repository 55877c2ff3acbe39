"""The teacher's own weights, joined with its backbone."""

import io
import logging
import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load

from counting.bundle import WEIGHTS, Bundle
from counting.errors import InputError
from counting.runtimes.protocol import Density
from counting.sizing import Rgb
from train.devices import mixed_precision, to_device
from train.graphs import OPSET
from train.teacher.network import BACKBONE, TeacherNetwork
from train.teacher.quantisation import quantise
from train.teacher.windows import WINDOW

log = logging.getLogger(__name__)

BACKBONE_VARIABLE, BACKBONE_FILE = "CROWDGAUGE_BACKBONE_DIR", "model.safetensors"
WINDOWS_AT_ONCE = 32


def untrained_teacher() -> TeacherNetwork:
    folder = os.environ.get(BACKBONE_VARIABLE)
    source = str(Path(folder, BACKBONE_FILE)) if folder else f"huggingface.co/timm/{BACKBONE}"
    log.info("loading the teacher's backbone (350 MB) from %s", source)
    try:
        return TeacherNetwork(Path(source) if folder else None)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"cannot load the teacher's backbone from {source} ({type(error).__name__}); "
            f"put {BACKBONE_FILE} of timm/{BACKBONE} in a folder, and name that in {BACKBONE_VARIABLE}"
        ) from error


def load_teacher(bundle: Bundle) -> TeacherNetwork:
    """For counting: the adapters are merged into the backbone."""
    network = untrained_teacher()
    network.load_state_dict(network.state_dict() | load(bundle.read(WEIGHTS)))
    for owner, name in network.adapted_layers():
        setattr(owner, name, getattr(owner, name).merged())
    return network.eval().requires_grad_(False)


def onnx_graph(bundle: Bundle, int8: bool) -> bytes:
    network = load_teacher(bundle)
    if int8:
        quantise(network)
    file, window = io.BytesIO(), torch.zeros(1, WINDOW, WINDOW, 3, dtype=torch.uint8)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network, (window,), file, opset_version=OPSET, dynamo=False)  # type: ignore[arg-type]
    return file.getvalue()


def on_gpu(bundle: Bundle) -> Callable[[Rgb], Density] | None:
    return in_pytorch(bundle, torch.device("cuda")) if torch.cuda.is_available() else None


def in_pytorch(bundle: Bundle, device: torch.device) -> Callable[[Rgb], Density]:
    return partial(count_windows, load_teacher(bundle).to(device))


@torch.no_grad()
def count_windows(network: TeacherNetwork, windows: Rgb) -> Density:
    device = network.scale.device
    with mixed_precision(device):
        maps = [network(batch) for batch in to_device(windows, device).split(WINDOWS_AT_ONCE)]
    return np.asarray(torch.cat(maps).cpu())
