"""Building TensorRT engines from a bundle's graphs, and keeping them on disk."""

import logging
from pathlib import Path
from typing import Any

from counting.bundle import INPUT, checksum
from counting.errors import InputError
from counting.files import cache_folder, write_atomically
from counting.sizing import Size

log = logging.getLogger(__name__)

CHECKSUM_LENGTH = len(checksum(b""))


def build_plan(trt: Any, logger: Any, graph: bytes, size: Size, batch: int) -> bytes:
    """A serialised engine for 1 to `batch` frames of `size`. Its precision is the graph's own."""
    builder = trt.Builder(logger)
    network = builder.create_network(0)
    parser = trt.OnnxParser(network, logger)
    if not parser.parse(graph):
        causes = "; ".join(parser.get_error(index).desc() for index in range(parser.num_errors))
        raise InputError(f"TensorRT cannot read the model: {causes}")
    frame = (size.height, size.width, 3)
    profile = builder.create_optimization_profile()
    profile.set_shape(INPUT, (1, *frame), (batch, *frame), (batch, *frame))
    config = builder.create_builder_config()
    config.add_optimization_profile(profile)
    plan = builder.build_serialized_network(network, config)
    if plan is None:
        raise InputError(f"TensorRT could not build an engine for {size.width}x{size.height}; its log says why")
    return bytes(plan)


def plan_path(graph: bytes, gpu_name: str, trt_version: str, size: Size, batch: int) -> Path:
    key = checksum(f"{checksum(graph)} {gpu_name} {trt_version}".encode())[:16]
    return cache_folder() / "engines" / f"{key}-{batch}x{size.width}x{size.height}.plan"


def read_plan(path: Path) -> bytes | None:
    """The stored plan, if it is whole. TensorRT may crash on one that is not."""
    stored = path.read_bytes() if path.is_file() else b""
    plan = stored[CHECKSUM_LENGTH:]
    return plan if stored[:CHECKSUM_LENGTH] == checksum(plan).encode() else None


def store_plan(path: Path, plan: bytes) -> None:
    try:
        write_atomically(path, checksum(plan).encode() + plan)
    except OSError as error:
        log.warning("the engine will be built again at the next start: %s", error)
