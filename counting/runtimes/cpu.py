"""Counting on the CPU, with OpenVINO."""

import io
import queue
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import openvino
import openvino.opset13 as opset

from counting.bundle import FP16_GRAPH, INT8_CPU_GRAPH, Bundle, checksum
from counting.runtimes.cache import cache_folder, read_cached, store_cached
from counting.runtimes.probe import agree, probe_frame
from counting.runtimes.protocol import Density, Precision
from counting.sizing import Rgb, Size

TRIAL_SIZE = Size(512, 384)
FLOAT_MUST_GAIN = 0.9  # near a tie, timing noise should not decide
ANY_SIDE = -1
# OpenVINO's bindings set up static variables in their first calls. If two threads make one together, one waits for
# the C++ guard while it holds the GIL, and the other for the GIL while it holds the guard.
_FIRST_CALLS = threading.Lock()


@cache
def _core() -> openvino.Core:
    return openvino.Core()


@dataclass(frozen=True, slots=True)
class Graph:
    """An ONNX graph, and how to compile it."""

    read: Callable[[], bytes]
    cache_name: str | None = None  # with one, it is read and compiled only once on a machine
    side: int = ANY_SIDE  # with dynamic shapes, a new frame size never waits for the compiler
    arithmetic: str = "f32"  # BF16, OpenVINO's default where it exists, is too coarse for the small counters' output


class CpuRuntime:
    name = "cpu"
    batch = 1

    def __init__(self, graph: Graph, precision: str, threads: int = 1, lanes: int = 1) -> None:
        self.precision, self.lanes = precision, lanes
        settings = {
            "INFERENCE_NUM_THREADS": threads,
            "NUM_STREAMS": lanes,
            "INFERENCE_PRECISION_HINT": graph.arithmetic,
            "ENABLE_CPU_PINNING": False,  # decoders and other workers share these cores
            "ENABLE_HYPER_THREADING": True,
        }
        self._idle: queue.SimpleQueue[openvino.InferRequest] = queue.SimpleQueue()
        with _FIRST_CALLS:
            compiled = (_compile_once if graph.cache_name else _compile)(graph, settings)
            for _ in range(lanes):
                self._idle.put(compiled.create_infer_request())
            _make_first_inference()

    def prepare(self, size: Size) -> None:
        pass

    def density(self, frames: Sequence[Rgb]) -> list[Density]:
        request = self._idle.get()
        try:
            return [_infer(request, frame) for frame in frames]
        finally:
            self._idle.put(request)


def open_cpu(bundle: Bundle, precision: Precision, threads: int = 1, lanes: int = 1) -> CpuRuntime:
    if precision == "auto":
        precision = _fastest_correct_precision(bundle)
    file, name = (INT8_CPU_GRAPH, "int8") if precision == "int8" else (FP16_GRAPH, "fp32")
    content = bundle.read(file)
    return CpuRuntime(Graph(lambda: content, f"graph-{checksum(content)[:16]}"), name, threads, lanes)


def has_bf16() -> bool:
    return "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def cpu_name() -> str:
    return str(_core().get_property("CPU", "FULL_DEVICE_NAME")).strip()


def _infer(request: openvino.InferRequest, frame: Rgb) -> Density:
    density: Density = request.infer(frame[None], share_inputs=True)[0][0]
    return density.clip(min=0)  # OpenVINO's softplus can dip a hair under zero


@cache
def _make_first_inference() -> None:
    """With a graph that does next to nothing, since one window of the teacher takes seconds."""
    rgb = opset.parameter([1, ANY_SIDE, ANY_SIDE, 3], np.uint8)
    model = openvino.Model([opset.convert(rgb, np.float32)], [rgb])
    request = _core().compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": 1}).create_infer_request()
    _infer(request, np.zeros((1, 1, 3), np.uint8))


def _compile(graph: Graph, settings: dict[str, Any]) -> openvino.CompiledModel:
    model = _core().read_model(graph.read())
    model.reshape([1, graph.side, graph.side, 3])
    return _core().compile_model(model, "CPU", settings)


def _compile_once(graph: Graph, settings: dict[str, Any]) -> openvino.CompiledModel:
    """OpenVINO's own CACHE_DIR would count with whatever weights a damaged file holds."""
    if stored := read_cached(path := _for_this_cpu(str(graph.cache_name))):
        return _core().import_model(stored, "CPU", settings)
    compiled, exported = _compile(graph, settings), io.BytesIO()
    compiled.export_model(exported)
    store_cached(path, exported.getvalue())
    return compiled


def _for_this_cpu(name: str) -> Path:
    """Virtual CPUs of different generations can have one name."""
    machine = f"{cpu_name()} {_core().get_property('CPU', 'OPTIMIZATION_CAPABILITIES')} {openvino.get_version()}"
    return cache_folder() / "openvino" / f"{name}-{checksum(machine.encode())[:12]}"


def _fastest_correct_precision(bundle: Bundle) -> Precision:
    """INT8, unless this CPU runs it wrongly or more slowly, as some without VNNI do. Tried once, then remembered."""
    if stored := read_cached(verdict := _for_this_cpu(f"precision-{bundle.version}")):
        return "float" if stored == b"float" else "int8"
    (exact, float_s), (quantised, int8_s) = (_trial(open_cpu(bundle, precision)) for precision in ("float", "int8"))
    choice: Precision = "int8" if agree(quantised, exact) and float_s > FLOAT_MUST_GAIN * int8_s else "float"
    store_cached(verdict, choice.encode())
    return choice


def _trial(runtime: CpuRuntime) -> tuple[Density, float]:
    frame, seconds = probe_frame(TRIAL_SIZE), []
    for _ in range(4):
        start = time.process_time()
        [density] = runtime.density([frame])
        seconds.append(time.process_time() - start)
    return density, min(seconds)
