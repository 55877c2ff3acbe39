"""A GPU made of host memory and the CPU runtime. Every call to it is checked against the real bindings.

It proves that we call TensorRT and CUDA by their real names and signatures, and in a working order.
It cannot prove that a real engine counts rightly: tests marked `gpu` do that.
"""

import ctypes
import inspect
import re
import threading
from types import SimpleNamespace

import numpy as np
import tensorrt_lean_bindings as real_trt
from cuda.bindings import driver as real_driver

from counting.runtimes.cpu import open_cpu

PYTHON_TYPES = {"str": str, "tuple": tuple, "list": list, "SupportsInt": int, "Buffer": bytes}


def fits_pybind(method, arguments):
    """Whether any overload in a pybind11 docstring takes these arguments."""
    for signature in re.findall(r"\(self: [\w.]+(.*)\) ->", method.__doc__):
        parameters = re.findall(r", \w+: ([\w.]+)( =)?", signature)
        kinds = [PYTHON_TYPES.get(kind.split(".")[-1], ()) for kind, _ in parameters]
        required = sum(not default for _, default in parameters)
        if required <= len(arguments) <= len(kinds) and all(map(isinstance, arguments, kinds, strict=False)):
            return True
    return False


class Checked:
    def __init__(self, real_class, **methods):
        self._real, self._methods = real_class, methods

    def __getattr__(self, name):
        def call(*arguments):
            assert fits_pybind(getattr(self._real, name), arguments), f"{self._real.__name__}.{name}{arguments}"
            return self._methods[name](*arguments)

        return call


class Driver:
    """Work on the stream happens only when it is synchronised, so a missing wait gives wrong numbers."""

    CUresult, CUstream_flags, CUctx_flags = real_driver.CUresult, real_driver.CUstream_flags, real_driver.CUctx_flags

    def __init__(self, name=b"Test GPU"):
        self.memory, self.queued, self.streams, self._threads = {}, [], 0, set()
        self.context_events = []
        self._functions = {
            "cuInit": lambda Flags: None,
            "cuDeviceGet": lambda ordinal: real_driver.CUdevice(ordinal),
            "cuDeviceGetName": lambda length, dev: (name + b"\0").ljust(length),
            "cuDevicePrimaryCtxSetFlags": lambda dev, flags: self.context_events.append(flags),
            "cuDevicePrimaryCtxRetain": lambda dev: self.context_events.append("retain") or real_driver.CUcontext(1),
            "cuCtxSetCurrent": lambda ctx: self._threads.add(threading.current_thread()),
            "cuStreamCreate": self._create_stream,
            "cuMemHostAlloc": lambda bytesize, Flags: self._allocate(bytesize),
            "cuMemAlloc": lambda bytesize: real_driver.CUdeviceptr(self._allocate(bytesize)),
            "cuMemFreeHost": lambda p: self.memory.__delitem__(p),
            "cuMemFree": lambda dptr: self.memory.__delitem__(dptr),
            "cuMemcpyHtoDAsync": lambda dstDevice, srcHost, ByteCount, hStream: self._copy(
                dstDevice, srcHost, ByteCount
            ),
            "cuMemcpyDtoHAsync": lambda dstHost, srcDevice, ByteCount, hStream: self._copy(
                dstHost, srcDevice, ByteCount
            ),
            "cuStreamSynchronize": lambda hStream: self._finish(),
        }

    def __getattr__(self, name):
        def call(*arguments):
            named = inspect.signature(getattr(real_driver, name)).bind(*arguments).arguments
            assert not name.startswith(("cuMem", "cuStream")) or threading.current_thread() in self._threads, (
                "no context"
            )
            result = self._functions[name](**named)
            return (self.CUresult.CUDA_SUCCESS,) if result is None else (self.CUresult.CUDA_SUCCESS, result)

        return call

    def _create_stream(self, Flags):
        self.streams += 1
        return real_driver.CUstream(7)

    def _allocate(self, size):
        block = np.zeros(size, np.uint8)
        self.memory[block.ctypes.data] = block
        return block.ctypes.data

    def _copy(self, target, source, size):
        assert size <= min(len(self.memory[target]), len(self.memory[source]))
        self.queued.append(lambda: ctypes.memmove(target, source, size))

    def _finish(self):
        while self.queued:
            self.queued.pop(0)()


def tensorrt_on(driver, bundle, builder_module, gain=1.0, loads=lambda plan: True):
    """A `tensorrt` module that builds with `builder_module`, and whose engines count `gain` times the truth."""
    cpu = open_cpu(bundle, "float")

    def context():
        bound = {}

        def compute(shape):
            frames = driver.memory[bound["rgb"]][: np.prod(shape)].reshape(shape)
            maps = gain * np.ravel(cpu.density(list(frames)))
            driver.memory[bound["density"]].view(np.float32)[: len(maps)] = maps

        return Checked(
            real_trt.IExecutionContext,
            set_tensor_address=lambda name, address: not bound.update({name: address}),
            set_input_shape=lambda name, shape: name == "rgb" and not bound.update(shape=shape),
            execute_async_v3=lambda stream: stream == 7 and not driver.queued.append(lambda: compute(bound["shape"])),
        )

    def deserialise(plan):
        return Checked(real_trt.ICudaEngine, create_execution_context=context) if loads(plan) else None

    module = type("tensorrt", (SimpleNamespace,), {"__hash__": object.__hash__})
    return module(
        __version__=real_trt.__version__,
        Runtime=lambda logger: Checked(real_trt.Runtime, deserialize_cuda_engine=deserialise),
        **{name: getattr(builder_module, name) for name in ("Builder", "OnnxParser")},
    )
