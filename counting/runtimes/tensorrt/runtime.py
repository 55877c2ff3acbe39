"""An engine for each frame size, none of which serves before it has matched the CPU."""

import logging
import threading
from collections.abc import Sequence
from typing import Any

from counting.bundle import FP16_GRAPH, INT8_GPU_GRAPH, Bundle
from counting.errors import InputError, needs_extra
from counting.runtimes.cache import read_cached, store_cached
from counting.runtimes.cpu import open_cpu
from counting.runtimes.probe import agree, probe_frame
from counting.runtimes.protocol import Density, Precision
from counting.runtimes.tensorrt.engine import Engine
from counting.runtimes.tensorrt.gpu import Gpu
from counting.runtimes.tensorrt.messages import logger_for, take_reason
from counting.runtimes.tensorrt.plans import build_plan, plan_path
from counting.sizing import STANDARD_PIXELS, Rgb, Size, input_size

log = logging.getLogger(__name__)

MAX_ENGINES = 16
USUAL_SIZE = input_size(1920, 1080, STANDARD_PIXELS)


class TensorRtRuntime:
    name = "tensorrt"
    lanes = 1
    batch = 8

    def __init__(self, bundle: Bundle, precision: Precision, trt: Any, gpu: Gpu) -> None:
        self.precision = "int8" if precision == "int8" else "fp16"
        self._graph = bundle.read(INT8_GPU_GRAPH if precision == "int8" else FP16_GRAPH)
        self._stride, self._trt, self._gpu = bundle.stride, trt, gpu
        self._loader = trt.Runtime(logger_for(trt))
        self._reference = open_cpu(bundle, "float")
        self._engines: dict[Size, Engine] = {}
        self._refused: dict[Size, str] = {}
        self._building, self._running = threading.Lock(), threading.Lock()

    def prepare(self, size: Size) -> None:
        self._engine(size)

    def density(self, frames: Sequence[Rgb]) -> list[Density]:
        engine = self._engine(Size(frames[0].shape[1], frames[0].shape[0]))
        with self._running:
            return engine.run(frames)

    def _engine(self, size: Size) -> Engine:
        if engine := self._engines.get(size):
            return engine
        with self._building:
            if size in self._refused:
                raise InputError(self._refused[size])
            if size not in self._engines:
                if len(self._engines) == MAX_ENGINES:
                    del self._engines[next(iter(self._engines))]
                try:
                    self._engines[size] = self._load_or_build(size)
                except InputError as error:
                    self._refused[size] = str(error)
                    raise
            return self._engines[size]

    def _load_or_build(self, size: Size) -> Engine:
        self._gpu.use_in_this_thread()
        path = plan_path(self._graph, self._gpu.name, self._trt.__version__, size, self.batch)
        if plan := read_cached(path):
            try:
                return self._load(plan, size)
            except InputError as error:
                log.info("the cached engine is of no use: %s", error)
        log.info("building a TensorRT engine for %dx%d; `crowdgauge compile` does this ahead of time", *size)
        plan = build_plan(self._trt, logger_for(self._trt), self._graph, size, self.batch)
        engine = self._load(plan, size)
        store_cached(path, plan)
        return engine

    def _load(self, plan: bytes, size: Size) -> Engine:
        name = f"the {self.precision} TensorRT engine for {size.width}x{size.height}"
        if (loaded := self._loader.deserialize_cuda_engine(plan)) is None:
            raise InputError(f"{name} does not load: {take_reason()}")
        engine = Engine(loaded, self._gpu, size, self._stride, self.batch)
        crowd = probe_frame(size)
        pair = [crowd, crowd[:, ::-1].copy()]  # unlike neighbours show frames that leak into each other
        expected = self._reference.density(pair)
        with self._running:
            maps = engine.run(pair * (self.batch // 2)) + engine.run([crowd])
        if not all(agree(density, expected[index % 2]) for index, density in enumerate(maps)):
            raise InputError(f"{name} is refused: it does not count the built-in frame as the CPU does")
        return engine


def open_tensorrt(bundle: Bundle, precision: Precision) -> TensorRtRuntime:
    try:
        with needs_extra("tensorrt"):
            import tensorrt
            from cuda.bindings import driver
        # The device comes first: with no driver, TensorRT crashes instead of failing.
        runtime = TensorRtRuntime(bundle, precision, tensorrt, Gpu(driver))
        runtime.prepare(USUAL_SIZE)  # so that a GPU that counts wrongly is found at the start
    except (ImportError, RuntimeError) as error:  # a missing CUDA library, or a GPU that is full
        raise InputError(f"TensorRT cannot start: {error}") from error
    return runtime
