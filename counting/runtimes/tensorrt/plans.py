"""Building TensorRT engines from a bundle's graphs."""

from pathlib import Path
from typing import Any

from counting.bundle import INPUT, checksum
from counting.errors import InputError
from counting.runtimes.cache import cache_folder
from counting.runtimes.tensorrt.messages import take_reason
from counting.sizing import Size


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
        raise InputError(f"TensorRT could not build an engine for {size.width}x{size.height}: {take_reason()}")
    return bytes(plan)


def plan_path(graph: bytes, gpu_name: str, trt_version: str, size: Size, batch: int) -> Path:
    key = checksum(f"{checksum(graph)} {gpu_name} {trt_version}".encode())[:16]
    return cache_folder() / "engines" / f"{key}-{batch}x{size.width}x{size.height}.plan"
