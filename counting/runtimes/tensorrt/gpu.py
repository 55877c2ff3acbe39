"""The little of the CUDA driver that we need: one device, one stream, pinned buffers."""

import ctypes
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from counting.errors import InputError


@dataclass(frozen=True, slots=True, eq=False)
class Buffer:
    host: NDArray[Any]  # pinned, so that copies do not block
    device_address: int


class Gpu:
    """The first visible device. `driver` is `cuda.bindings.driver`."""

    def __init__(self, driver: Any) -> None:
        self._driver = driver
        try:
            self._call("cuInit", 0)
            device = self._call("cuDeviceGet", 0)
        except RuntimeError as error:
            raise InputError(f"TensorRT needs an NVIDIA GPU and its driver, and none answers: {error}") from error
        self.name: str = self._call("cuDeviceGetName", 256, device).split(b"\0")[0].decode()
        # FFmpeg's decoders share this context, and refuse it if it has any other flags. Waits then use no CPU either.
        self._call("cuDevicePrimaryCtxSetFlags", device, int(driver.CUctx_flags.CU_CTX_SCHED_BLOCKING_SYNC))
        self._context = self._call("cuDevicePrimaryCtxRetain", device)
        self.use_in_this_thread()
        self._stream = self._call("cuStreamCreate", int(driver.CUstream_flags.CU_STREAM_NON_BLOCKING))

    @property
    def stream_handle(self) -> int:
        return int(self._stream)

    def use_in_this_thread(self) -> None:
        self._call("cuCtxSetCurrent", self._context)

    def allocate(self, shape: tuple[int, ...], dtype: DTypeLike) -> Buffer:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        pinned = (ctypes.c_byte * size).from_address(int(self._call("cuMemHostAlloc", size, 0)))
        return Buffer(np.frombuffer(memoryview(pinned), dtype).reshape(shape), int(self._call("cuMemAlloc", size)))

    def free(self, buffer: Buffer) -> None:
        self._call("cuMemFreeHost", buffer.host.ctypes.data)
        self._call("cuMemFree", buffer.device_address)

    def upload(self, buffer: Buffer, rows: int) -> None:
        host = buffer.host[:rows]
        self._call("cuMemcpyHtoDAsync", buffer.device_address, host.ctypes.data, host.nbytes, self._stream)

    def download(self, buffer: Buffer, rows: int) -> None:
        host = buffer.host[:rows]
        self._call("cuMemcpyDtoHAsync", host.ctypes.data, buffer.device_address, host.nbytes, self._stream)

    def wait(self) -> None:
        self._call("cuStreamSynchronize", self._stream)

    def _call(self, function: str, *arguments: object) -> Any:
        status, *results = getattr(self._driver, function)(*arguments)
        if status != self._driver.CUresult.CUDA_SUCCESS:
            raise RuntimeError(f"{function} returned {status.name}")
        return results[0] if results else None
