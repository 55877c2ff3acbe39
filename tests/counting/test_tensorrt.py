"""Our build code on the real TensorRT-RTX builder, and our runtime code on a checked stand-in for a GPU."""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from counting.bundle import FP16_GRAPH, INT8_GPU_GRAPH, open_bundle
from counting.errors import InputError
from counting.runtimes.cache import cache_folder, read_cached, store_cached
from counting.runtimes.cpu import open_cpu
from counting.runtimes.probe import probe_frame
from counting.runtimes.tensorrt import plans, runtime
from counting.runtimes.tensorrt.gpu import Gpu
from counting.runtimes.tensorrt.messages import logger_for, take_reason
from counting.sizing import Size
from tests.support.needs import need_module

for name in ("tensorrt_rtx_bindings", "tensorrt_lean_bindings"):
    need_module(name)

import tensorrt_rtx_bindings as rtx  # noqa: E402

from tests.support.fake_gpu import Driver, fits_pybind, real_trt, tensorrt_on  # noqa: E402

SIZE = Size(256, 192)
BUNDLE = open_bundle("fast")
LOGGER = logger_for(rtx)


@pytest.fixture(autouse=True)
def builds(monkeypatch, tmp_path):
    sizes = []
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(runtime, "logger_for", lambda trt: LOGGER)
    monkeypatch.setattr(runtime, "build_plan", lambda *given: (sizes.append(given[3]), plans.build_plan(*given))[1])
    return sizes


def on_fake_gpu(driver=None, precision="auto", **behaviour):
    driver = driver or Driver()
    return runtime.TensorRtRuntime(BUNDLE, precision, tensorrt_on(driver, BUNDLE, rtx, **behaviour), Gpu(driver))


@pytest.mark.parametrize("graph", [FP16_GRAPH, INT8_GPU_GRAPH])
@pytest.mark.parametrize(
    ("model", "size"),
    [("fast", Size(1184, 672)), ("fast", Size(672, 1184)), ("fast", Size(32, 32))],
)
def test_the_shipped_graphs_build(graph, model, size):
    content = open_bundle(model).read(graph)
    assert len(plans.build_plan(rtx, LOGGER, content, size, 8)) > len(content) / 2


def test_a_graph_that_does_not_parse_is_a_clear_error():
    with pytest.raises(InputError, match="cannot read the model"):
        plans.build_plan(rtx, LOGGER, b"nonsense", SIZE, 1)


def test_the_signature_check_can_fail():
    method = real_trt.IExecutionContext.set_tensor_address
    assert [fits_pybind(method, given) for given in (("rgb", 1), (1, "rgb"), ("rgb",))] == [True, False, False]


def test_batches_from_any_thread_give_each_frame_its_own_map(crowd):
    driver, frames = Driver(), [crowd.rgb[150:342, left : left + 256].copy() for left in range(0, 700, 100)]
    gpu = on_fake_gpu(driver)
    with ThreadPoolExecutor(2) as pool:
        maps = [density for batch in pool.map(gpu.density, [frames[:5], frames[5:]]) for density in batch]
    np.testing.assert_allclose(maps, open_cpu(BUNDLE, "float").density(frames), atol=1e-5)
    assert driver.streams == 1


def test_engines_are_cached_by_shape_gpu_and_precision(builds):
    for gpu, size in [(on_fake_gpu(), SIZE), (on_fake_gpu(), SIZE)]:
        gpu.prepare(size)
    assert len(builds) == 1
    on_fake_gpu().prepare(Size(192, 256))
    on_fake_gpu(Driver(b"Another GPU")).prepare(SIZE)
    on_fake_gpu(precision="int8").prepare(SIZE)
    assert len(builds) == 4
    assert plans.plan_path(b"g", "gpu", "11.0", SIZE, 8) != plans.plan_path(b"g", "gpu", "11.1", SIZE, 8)


@pytest.mark.parametrize("harm", ["truncated", "stale"])
def test_a_bad_engine_file_is_built_again(builds, harm):
    on_fake_gpu().prepare(SIZE)
    [path] = cache_folder().glob("engines/*")
    if harm == "stale":
        store_cached(path, b"of an older TensorRT")
    else:
        path.write_bytes(path.read_bytes()[:5000])
    seen = []
    on_fake_gpu(loads=lambda plan: not seen.append(len(plan)) and len(plan) > 5000).prepare(SIZE)
    assert len(builds) == 2
    assert len(seen) == (2 if harm == "stale" else 1)  # a cut file never reaches TensorRT
    assert len(read_cached(path)) > 5000


@pytest.mark.parametrize("gain", [0, 0.85, np.nan])
def test_an_engine_that_counts_wrongly_is_refused_freed_and_not_kept(builds, gain):
    driver = Driver()
    gpu = on_fake_gpu(driver, gain=gain)
    for _ in range(2):
        with pytest.raises(InputError, match="refused"):
            gpu.density([probe_frame(SIZE)])
    gc.collect()
    assert (len(builds), driver.memory, list(cache_folder().glob("engines/*"))) == (1, {}, [])


def test_an_engine_that_does_not_load_gives_tensorrts_own_reason():
    def refuse(plan):
        LOGGER.log(rtx.ILogger.Severity.ERROR, "compute capability 9.0 is not supported")

    with pytest.raises(InputError, match=r"does not load: .*compute capability 9\.0 is not supported$"):
        on_fake_gpu(loads=refuse).prepare(SIZE)


def test_the_real_librarys_errors_reach_our_logger():
    take_reason()
    with pytest.raises(InputError):
        plans.build_plan(rtx, LOGGER, b"nonsense", SIZE, 1)
    assert "parse" in take_reason().lower()


def test_the_primary_context_gets_the_flags_that_ffmpeg_needs_before_it_is_used():
    Gpu(driver := Driver())
    assert driver.context_events == [driver.CUctx_flags.CU_CTX_SCHED_BLOCKING_SYNC, "retain"]
