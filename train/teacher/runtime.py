"""Counting with the teacher: in PyTorch on a GPU, and in OpenVINO on a CPU, where that is much faster."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from counting.bundle import Bundle, open_bundle
from counting.errors import InputError, needs_extra
from counting.runtimes.cpu import CpuRuntime, Graph, has_bf16
from counting.runtimes.protocol import Density, Precision, RuntimeName
from counting.sizing import Rgb, Size
from train.teacher.windows import WINDOW, count_by_windows

TEACHER, TEACHER_VARIABLE = "teacher", "CROWDGAUGE_TEACHER_DIR"
NVIDIA_DRIVER = Path("/dev/nvidiactl")  # without one, PyTorch need not be imported to ask for a GPU


@cache
def teacher_bundle() -> Bundle:
    """The shipped teacher, unless the environment names one that a recipe made."""
    return open_bundle(Path(os.environ.get(TEACHER_VARIABLE) or Path(__file__).parent))


class TeacherRuntime:
    batch = 1

    def __init__(self, name: str, precision: str, lanes: int, count_windows: Callable[[Rgb], Density]) -> None:
        self.name, self.precision, self.lanes, self._count_windows = name, precision, lanes, count_windows

    def prepare(self, size: Size) -> None:
        pass

    def density(self, frames: Sequence[Rgb]) -> list[Density]:
        return [count_by_windows(rgb, self._count_windows) for rgb in frames]


def open_teacher(name: RuntimeName, precision: Precision, threads: int, lanes: int) -> TeacherRuntime:
    if name == "tensorrt":
        raise InputError("the teacher has no TensorRT engine; leave runtime at auto")
    bundle = teacher_bundle()
    if name == "auto" and precision != "int8" and NVIDIA_DRIVER.exists():
        with needs_extra("train"):
            from train.teacher.loading import on_gpu
        if count_windows := on_gpu(bundle):
            return TeacherRuntime("cuda", "bf16", 1, count_windows)

    int8, arithmetic = precision != "float", "bf16" if has_bf16() else "f32"  # the latter is of the float layers
    label = "int8" if int8 else arithmetic.replace("f32", "fp32")

    def read_graph() -> bytes:
        with needs_extra("train"):
            from train.teacher.loading import onnx_graph
        return onnx_graph(bundle, int8)

    graph = Graph(read_graph, f"teacher-{bundle.version}-{label}", WINDOW, arithmetic)
    cpu = CpuRuntime(graph, label, threads, lanes)
    return TeacherRuntime(cpu.name, cpu.precision, lanes, lambda windows: np.stack(cpu.density(list(windows))))
