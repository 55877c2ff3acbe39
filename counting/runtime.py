"""What runs a model, and the choice between the two that do."""

import logging
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Literal, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from counting.bundle import Bundle
from counting.errors import InputError
from counting.sizing import Rgb, Size

log = logging.getLogger(__name__)

RuntimeName = Literal["auto", "cpu", "tensorrt"]
Precision = Literal["auto", "int8", "float"]
Density = NDArray[np.float32]


class Runtime(Protocol):
    name: str
    precision: str
    lanes: int  # calls to `density` that can run at once
    batch: int  # frames that one call takes

    def prepare(self, size: Size) -> None:
        """Do any slow work that frames of this size need, without holding up `density`."""

    def density(self, frames: Sequence[Rgb]) -> list[Density]:
        """People per cell of each frame. The frames have one size."""


def open_runtime(bundle: Bundle, name: RuntimeName, precision: Precision, threads: int, lanes: int) -> Runtime:
    for what, value, choices in (("runtime", name, RuntimeName), ("precision", precision, Precision)):
        if value not in get_args(choices):
            raise InputError(f'unknown {what} "{value}"; use one of {", ".join(get_args(choices))}')
    if name == "tensorrt" or (name == "auto" and find_spec("tensorrt")):
        from counting.tensorrt.runtime import open_tensorrt

        try:
            return open_tensorrt(bundle, precision)
        except InputError as error:
            if name == "tensorrt":
                raise
            log.warning("counting on the CPU: %s", error)
    from counting.cpu import open_cpu

    return open_cpu(bundle, precision, threads, lanes)
