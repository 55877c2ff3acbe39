import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import get_ident

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.bundle import SHIPPED
from counting.cores import usable_cores
from counting.runtimes import cpu
from counting.sizing import STANDARD_PIXELS, input_size
from crowdgauge import Counter, InputError


@pytest.fixture(scope="module")
def counter():
    return Counter(runtime="cpu", parallel=True)


def test_a_crowd_is_counted_where_it_stands(counter, crowd):
    result = counter.count(crowd.rgb)
    assert result.people == pytest.approx(len(crowd.heads_xy), rel=0.12)
    assert result.density.sum() == pytest.approx(result.people, rel=1e-4)
    left = result.density[:, : result.density.shape[1] * 2 // 5].sum()
    assert left == pytest.approx((crowd.heads_xy[:, 0] < 0.4 * crowd.rgb.shape[1]).sum(), abs=6)


@pytest.mark.parametrize("precision", ["int8", "float"])
def test_no_cell_holds_fewer_than_no_people(crowd, empty_hall, precision):
    counter = Counter("fast", "cpu", precision=precision)
    assert min(counter.count(rgb).density.min() for rgb in (crowd.rgb, empty_hall.rgb)) >= 0


def test_empty_pictures_read_under_one(counter, empty_hall):
    pictures = [empty_hall.rgb, *(np.full((576, 1024, 3), level, np.uint8) for level in (0, 128, 255))]
    assert [round(count.people, 1) for count in counter.count_all(pictures) if count.people >= 1] == []


@pytest.mark.parametrize("size", [(640, 360), (3840, 2160)])
def test_a_substream_and_a_main_stream_read_alike(counter, crowd, size):
    resized = cv2.resize(crowd.rgb, size, interpolation=cv2.INTER_AREA if size[0] < 1000 else cv2.INTER_CUBIC)
    assert counter.count(resized).people == pytest.approx(counter.count(crowd.rgb).people, rel=0.1)


@pytest.mark.parametrize("shape", [(1, 1, 3), (7, 301, 3), (333, 97, 3), (200, 200)])
def test_any_shape_is_counted(counter, shape):
    assert 0 <= counter.count(np.zeros(shape, np.uint8)).people < 1


@given(st.integers(1, 20000), st.integers(1, 20000))
def test_input_sizes_suit_the_network_and_are_bounded(width, height):
    size = input_size(width, height)
    assert (size.width % 32, size.height % 32) == (0, 0)
    assert 0 < size.width * size.height <= 1.2 * STANDARD_PIXELS


@pytest.mark.parametrize(
    "picture", [np.zeros((9, 9, 3)), np.zeros((3, 9, 9), np.uint8), np.zeros((0, 9, 3), np.uint8), None]
)
def test_an_array_that_is_not_uint8_rgb_is_refused(counter, picture):
    with pytest.raises(InputError, match="uint8 RGB"):
        counter.count(picture)


def test_threads_share_a_counter_and_keep_their_own_results(counter, crowd):
    pictures = [crowd.rgb[100:260, left : left + 160 + left // 8] for left in range(0, 640, 80)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(counter.count, pictures))
    assert [count.density.sum() for count in together] == pytest.approx(
        [counter.count(p).people for p in pictures], rel=1e-4
    )


def test_one_count_is_made_before_threads_can_make_their_first_together(monkeypatch):
    """Two first calls into OpenVINO at once can deadlock. `benchmarks.starts` tries that hundreds of times."""
    threads, infer = [], cpu._infer
    monkeypatch.setattr(cpu, "_infer", lambda *given: threads.append(get_ident()) or infer(*given))
    cpu._make_first_inference.cache_clear()  # as in a new process
    Counter(runtime="cpu", precision="int8", parallel=True)
    assert threads == [get_ident()]


def test_int8_counts_as_float_does(crowd):
    int8, exact = (
        Counter(runtime="cpu", precision=precision).count(crowd.rgb).people for precision in ("int8", "float")
    )
    assert int8 == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize(("int8_scale", "int8_s", "chosen"), [(1, 1, "int8"), (1, 3, "fp32"), (0.7, 1, "fp32")])
def test_the_cpu_uses_int8_only_where_it_is_right_and_not_slower(monkeypatch, tmp_path, int8_scale, int8_s, chosen):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    results = {"int8": (np.full(100, int8_scale), int8_s), "fp32": (np.ones(100), 2)}
    monkeypatch.setattr(cpu, "_trial", lambda runtime: results.pop(runtime.precision))
    assert [Counter(runtime="cpu").runtime.precision for _ in range(2)] == [chosen] * 2  # the second is remembered


def test_a_compiled_model_is_kept_and_a_damaged_one_is_not_used(monkeypatch, tmp_path, crowd):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    compiled, compile_ = [], cpu._compile
    monkeypatch.setattr(cpu, "_compile", lambda *given: compiled.append(1) or compile_(*given))
    count = lambda **more: Counter(runtime="cpu", precision="int8", **more).count(crowd.rgb).people  # noqa: E731
    first = count()
    assert (count(parallel=True), len(compiled)) == (pytest.approx(first), 1)
    [stored] = tmp_path.glob("crowdgauge/openvino/*")
    with stored.open("r+b") as file:
        file.seek(500_000)
        file.write(bytes(32_768))
    assert (count(), len(compiled)) == (first, 2)


@pytest.mark.parametrize(("quota", "most"), [("50000 100000", 1), ("max 100000", 10**6)])
def test_threads_follow_a_containers_quota(tmp_path, quota, most):
    (tmp_path / "cpu.max").write_text(quota)
    assert usable_cores(tmp_path / "cpu.max") == min(most, usable_cores(tmp_path / "absent"))


def test_a_damaged_or_newer_bundle_is_refused(tmp_path):
    bundle = shutil.copytree(SHIPPED / "fast", tmp_path / "b")
    (bundle / "int8-cpu.onnx").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"int8-cpu\.onnx"):
        Counter(bundle, "cpu", precision="int8")
    (bundle / "card.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="newer crowdgauge"):
        Counter(bundle)
    with pytest.raises(InputError, match=r"fast, or a folder with a card\.json"):
        Counter("fsat")
