"""The choice between the CPU and the GPU. Each runtime is imported only when it is chosen, since both load slowly."""

import logging
from importlib.util import find_spec
from typing import get_args

from counting.bundle import Bundle
from counting.errors import InputError
from counting.runtimes.protocol import Precision, Runtime, RuntimeName

log = logging.getLogger(__name__)


def open_runtime(bundle: Bundle, name: RuntimeName, precision: Precision, threads: int, lanes: int) -> Runtime:
    for what, value, choices in (("runtime", name, RuntimeName), ("precision", precision, Precision)):
        if value not in get_args(choices):
            raise InputError(f'unknown {what} "{value}"; use one of {", ".join(get_args(choices))}')
    if name == "tensorrt" or (name == "auto" and find_spec("tensorrt")):
        from counting.runtimes.tensorrt.runtime import open_tensorrt

        try:
            return open_tensorrt(bundle, precision)
        except InputError as error:
            if name == "tensorrt":
                raise
            log.warning("counting on the CPU: %s", error)
    from counting.runtimes.cpu import open_cpu

    return open_cpu(bundle, precision, threads, lanes)
