"""On a real GPU: pytest -m gpu"""

import pytest

from counting.sizing import fit
from crowdgauge import Counter, InputError
from tests.support.product import crowdgauge

pytestmark = [pytest.mark.gpu, pytest.mark.timeout(1200)]


@pytest.fixture(scope="module", params=["float", "int8"])
def gpu(request):
    try:
        import tensorrt  # noqa: F401
        from cuda.bindings import driver

        from counting.runtimes.tensorrt.gpu import Gpu

        Gpu(driver)
    except (ImportError, InputError) as error:
        pytest.skip(f"no GPU with TensorRT: {error}")
    return Counter(runtime="tensorrt", precision=request.param)


def test_the_gpu_counts_as_the_cpu_does(gpu, crowd):
    cpu = Counter(runtime="cpu", precision="float")
    for rgb in (crowd.rgb, crowd.rgb[:, 300:700]):
        assert gpu.count(rgb).people == pytest.approx(cpu.count(rgb).people, rel=0.03)


def test_a_batch_keeps_its_frames_apart(gpu, crowd, empty_hall):
    maps = gpu.runtime.density([fit(view.rgb) for view in (crowd, empty_hall, crowd)])
    assert [density.sum() > 50 for density in maps] == [True, False, True]


def test_compile_builds_ahead_of_time(gpu):
    assert "is ready" in crowdgauge("compile", "--size", "1280x720").stdout
