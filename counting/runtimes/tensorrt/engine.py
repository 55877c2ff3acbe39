"""One loaded engine and its buffers."""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from counting.bundle import INPUT, OUTPUT
from counting.runtimes.protocol import Density
from counting.runtimes.tensorrt.gpu import Buffer, Gpu
from counting.runtimes.tensorrt.messages import take_reason
from counting.sizing import Rgb, Size


class Engine:
    def __init__(self, engine: Any, gpu: Gpu, size: Size, stride: int, batch: int) -> None:
        self._engine, self._gpu = engine, gpu  # a context must not outlive its engine
        self._context = engine.create_execution_context()
        if self._context is None:
            raise RuntimeError(f"the engine cannot start, as when the GPU is full: {take_reason()}")
        self._frames = gpu.allocate((batch, size.height, size.width, 3), np.uint8)
        self._maps = gpu.allocate((batch, size.height // stride, size.width // stride), np.float32)
        weakref.finalize(self, _free, gpu, (self._frames, self._maps)).atexit = False
        _require(self._context.set_tensor_address(INPUT, self._frames.device_address), "bind its input")
        _require(self._context.set_tensor_address(OUTPUT, self._maps.device_address), "bind its output")

    def run(self, frames: Sequence[Rgb]) -> list[Density]:
        gpu, rows = self._gpu, len(frames)
        gpu.use_in_this_thread()
        staged = np.stack(frames, out=self._frames.host[:rows])
        _require(self._context.set_input_shape(INPUT, staged.shape), "take the batch")
        gpu.upload(self._frames, rows)
        _require(self._context.execute_async_v3(gpu.stream_handle), "run")
        gpu.download(self._maps, rows)
        gpu.wait()
        return list(self._maps.host[:rows].copy())


def _require(succeeded: bool, action: str) -> None:
    if not succeeded:
        raise RuntimeError(f"the TensorRT engine failed to {action}: {take_reason()}")


def _free(gpu: Gpu, buffers: Sequence[Buffer]) -> None:
    gpu.use_in_this_thread()
    for buffer in buffers:
        gpu.free(buffer)
