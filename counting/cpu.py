"""Counting on the CPU, with OpenVINO."""

import contextlib
import queue
import time
from collections.abc import Sequence
from functools import cache

import openvino

from counting.bundle import FP16_GRAPH, INT8_CPU_GRAPH, Bundle, checksum
from counting.files import cache_folder, write_atomically
from counting.probe import agree, probe_frame
from counting.runtime import Density, Precision
from counting.sizing import Rgb, Size

TRIAL_SIZE = Size(512, 384)
FLOAT_MUST_GAIN = 0.9  # near a tie, timing noise should not decide


@cache
def _core() -> openvino.Core:
    return openvino.Core()


class CpuRuntime:
    """One compiled graph with dynamic shapes, so a new frame size never waits for the compiler."""

    name = "cpu"
    batch = 1

    def __init__(self, graph: bytes, precision: str, threads: int = 1, lanes: int = 1) -> None:
        self.precision, self.lanes = precision, lanes
        model = _core().read_model(graph)
        model.reshape([1, -1, -1, 3])
        settings = {
            "INFERENCE_NUM_THREADS": threads,
            "NUM_STREAMS": lanes,
            "INFERENCE_PRECISION_HINT": "f32",  # BF16, the default where it exists, is too coarse for the output head
            "ENABLE_CPU_PINNING": False,  # decoders and other workers share these cores
            "ENABLE_HYPER_THREADING": True,
        }
        with contextlib.suppress(OSError):  # with a read-only home, it compiles at every start
            (compiled_cache := cache_folder() / "openvino").mkdir(parents=True, exist_ok=True)
            settings["CACHE_DIR"] = str(compiled_cache)
        compiled = _core().compile_model(model, "CPU", settings)
        self._idle: queue.SimpleQueue[openvino.InferRequest] = queue.SimpleQueue()
        for _ in range(lanes):
            self._idle.put(compiled.create_infer_request())

    def prepare(self, size: Size) -> None:
        pass

    def density(self, frames: Sequence[Rgb]) -> list[Density]:
        request = self._idle.get()
        try:
            return [request.infer(frame[None], share_inputs=True)[0][0] for frame in frames]
        finally:
            self._idle.put(request)


def open_cpu(bundle: Bundle, precision: Precision, threads: int = 1, lanes: int = 1) -> CpuRuntime:
    if precision == "auto":
        precision = _fastest_correct_precision(bundle)
    if precision == "int8":
        return CpuRuntime(bundle.read(INT8_CPU_GRAPH), "int8", threads, lanes)
    return CpuRuntime(bundle.read(FP16_GRAPH), "fp32", threads, lanes)


def cpu_name() -> str:
    return str(_core().get_property("CPU", "FULL_DEVICE_NAME")).strip()


def _fastest_correct_precision(bundle: Bundle) -> Precision:
    """INT8, unless this CPU runs it wrongly or more slowly, as some without VNNI do. Tried once, then remembered."""
    machine = checksum(f"{cpu_name()} {openvino.get_version()}".encode())[:12]
    verdict = cache_folder() / f"precision-{bundle.version}-{machine}"
    with contextlib.suppress(OSError):
        return "float" if verdict.read_text() == "float" else "int8"
    (exact, float_s), (quantised, int8_s) = (_trial(open_cpu(bundle, precision)) for precision in ("float", "int8"))
    choice: Precision = "int8" if agree(quantised, exact) and float_s > FLOAT_MUST_GAIN * int8_s else "float"
    with contextlib.suppress(OSError):  # with a read-only home, the trial runs at every start
        write_atomically(verdict, choice.encode())
    return choice


def _trial(runtime: CpuRuntime) -> tuple[Density, float]:
    frame, seconds = probe_frame(TRIAL_SIZE), []
    for _ in range(4):
        start = time.process_time()
        [density] = runtime.density([frame])
        seconds.append(time.process_time() - start)
    return density, min(seconds)
