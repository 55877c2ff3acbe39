"""Heads behind heads, as the shipped counter sees the simulator's crowds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.counter import Counter
from counting.geometry.zones import Zone, ZoneGrid
from crowdgauge.config.site import site_from
from crowdgauge.simulator.floor_plan import SHAPE, calibration_of, marks_of, standing_crowd
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer

FLOOR = ((7, 10), (13, 10), (13, 15), (7, 15))


def pinhole_at(height):
    return PinholeCamera((10, 3, height), (10, 13.5), 70)


def grid_at(height):
    return ZoneGrid({"z": Zone(FLOOR, True)}, [], calibration_of(pinhole_at(height), FLOOR), SHAPE)


@pytest.fixture(scope="module")
def counter():
    return Counter(runtime="cpu")


def read(counter, height, per_m2, crowds=3):
    """Readings with and without the allowance."""
    rng, grid = np.random.default_rng(11), grid_at(height)
    renderer = Renderer(Hall(rng), pinhole_at(height))
    maps = [
        counter.count(renderer.paint(standing_crowd(per_m2, (5, 8), (15, 18), rng)).rgb).density for _ in range(crowds)
    ]
    return [grid.read(grid.with_hidden_heads(each))["z"] for each in maps], [grid.read(each)["z"] for each in maps]


@pytest.mark.parametrize("height", [3, 4, 6, 10])
@pytest.mark.parametrize("per_m2", [1, 3, 5])
def test_density_is_within_15_percent_from_any_height(counter, height, per_m2):
    assert np.mean([each.per_m2 for each in read(counter, height, per_m2)[0]]) == pytest.approx(per_m2, rel=0.15)


@pytest.mark.parametrize("height", [2.5, 3.2])
def test_a_crush_under_a_low_ceiling_reaches_a_limit_of_4(counter, height):
    allowed, plain = read(counter, height, 4.5, crowds=2)
    assert min(each.peak_per_m2 for each in allowed) >= 4 > max(each.per_m2 for each in plain)


def test_a_sparse_scene_is_unchanged(counter):
    allowed, plain = read(counter, 3, 0.3, crowds=1)
    assert allowed[0].people == pytest.approx(plain[0].people, rel=0.03)


@given(st.floats(2.2, 12), st.floats(0, 0.6))
def test_nobody_is_ever_taken_away(height, per_cell):
    density = np.full(SHAPE, per_cell, np.float32)
    assert (grid_at(round(height, 1)).with_hidden_heads(density) >= density).all()


@pytest.mark.parametrize(("height", "said"), [(2.6, True), (3, True), (4.5, False), (8, False)])
def test_a_view_that_is_too_flat_is_named(height, said):
    points = [
        {"image": mark, "floor": spot} for mark, spot in zip(marks_of(pinhole_at(height), FLOOR), FLOOR, strict=True)
    ]
    camera = {"url": "rtsp://h/s", "calibration": {"size": (1024, 576), "height": height, "points": points}}
    site = site_from({"cameras": {"c": camera | {"zones": {"z": {"floor": FLOOR}}}}})
    assert any("too flat" in doubt for doubt in site.cameras["c"].doubts()) is said


@pytest.mark.parametrize("height", [3, 6])
def test_the_densest_crush_reaches_a_limit_of_5(counter, height):
    assert min(each.peak_per_m2 for each in read(counter, height, 8, crowds=1)[0]) >= 5
