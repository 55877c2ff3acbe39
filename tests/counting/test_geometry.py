import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.errors import InputError
from counting.geometry.calibration import calibrate
from counting.geometry.polygons import area, coverage
from counting.geometry.zones import Zone, ZoneGrid, fruin_grade
from crowdgauge.simulator.floor_plan import SHAPE, calibration_of, marks_of, standing_crowd, true_density
from crowdgauge.simulator.pinhole import PinholeCamera

CORNERS = ((7, 10), (13, 10), (13, 15), (7, 15))
FLOOR_ZONE = {"z": Zone(CORNERS, on_floor=True)}


def pinhole_at(height):
    return PinholeCamera((10, 3, height), (10, 13.5), 70)


def marked(pinhole, corners=CORNERS):
    return np.array(marks_of(pinhole, corners))


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=3, max_size=3))
def test_coverage_adds_up_to_the_area(triangle):
    cells = coverage(triangle, 48, 64)
    assert cells.mean() == pytest.approx(area(triangle), abs=0.003)
    assert -1e-9 <= cells.min() <= cells.max() <= 1 + 1e-9


def test_neighbouring_zones_share_their_people_and_masks_hide_them():
    density = np.random.default_rng(0).random((30, 40), np.float32)
    halves = {"a": Zone(((0, 0), (0.3, 0), (0.61, 1), (0, 1))), "b": Zone(((0.3, 0), (1, 0), (1, 1), (0.61, 1)))}
    readings = ZoneGrid(halves, [((0, 0), (1, 0), (1, 0.5), (0, 0.5))] * 2, None, density.shape).read(density)
    assert readings["a"].people + readings["b"].people == pytest.approx(density[15:].sum(), rel=1e-4)
    assert (readings["a"].per_m2, readings["a"].grade) == (None, None)


@pytest.mark.parametrize("height", [3, 4, 6, 10])
def test_true_heads_give_the_true_density_at_any_camera_height(height):
    pinhole, rng = pinhole_at(height), np.random.default_rng(height)
    grid = ZoneGrid(FLOOR_ZONE, [], calibration_of(pinhole, CORNERS), SHAPE)
    readings = [grid.read(true_density(pinhole, standing_crowd(2, (5, 8), (15, 18), rng)))["z"] for _ in range(4)]
    assert grid.area_m2["z"] == pytest.approx(30, rel=0.02)
    assert np.mean([reading.per_m2 for reading in readings]) == pytest.approx(2, rel=0.1)


def test_a_crush_in_one_corner_shows_in_the_peak_and_not_in_the_mean():
    pinhole = pinhole_at(8)
    crush = true_density(pinhole, standing_crowd(5, (7, 10), (10, 13), np.random.default_rng(0)))
    hall = {"z": Zone(((5, 9), (15, 9), (15, 25), (5, 25)), on_floor=True)}
    reading = ZoneGrid(hall, [], calibration_of(pinhole, CORNERS), SHAPE).read(crush)["z"]
    assert reading.per_m2 < 0.35
    assert 4.7 < reading.peak_per_m2 < 6.2


def test_a_narrow_stair_is_not_diluted_by_the_floor_beside_it():
    pinhole, stair = pinhole_at(8), {"z": Zone(((10, 9), (11, 9), (11, 17), (10, 17)), on_floor=True)}
    density = true_density(pinhole, standing_crowd(4, (8, 8), (13, 14), np.random.default_rng(0)))
    assert ZoneGrid(stair, [], calibration_of(pinhole, CORNERS), SHAPE).read(density)["z"].peak_per_m2 > 3.5


def test_the_horizon_adds_no_area():
    pinhole = PinholeCamera((10, 0, 4), (10, 40))
    assert 50 < ZoneGrid({"all": Zone()}, [], calibration_of(pinhole, CORNERS), SHAPE).area_m2["all"] < 1500


def test_a_floor_zone_that_runs_behind_the_camera_counts_what_is_seen():
    around = {"z": Zone(((-50, -50), (50, -50), (50, 15), (-50, 15)), on_floor=True)}
    grid = ZoneGrid(around, [], calibration_of(pinhole_at(6), CORNERS), SHAPE)
    assert 30 < grid.area_m2["z"] < 150


def test_a_floor_zone_without_a_calibration_is_unknown_not_empty():
    assert ZoneGrid(FLOOR_ZONE, [], None, (4, 4)).read(np.ones((4, 4), np.float32))["z"].people is None


@pytest.mark.parametrize(
    "pinhole", [pinhole_at(3), PinholeCamera((2, 4, 7), (10, 12), 50), PinholeCamera((10, 12.4, 9), (10, 12.5), 90)]
)
@pytest.mark.parametrize(("mirror", "origin"), [((1, 1), (0, 0)), ((1, -1), (0, 0)), ((1, 1), (530_000, 180_000))])
def test_the_camera_is_found_in_any_floor_coordinates(pinhole, mirror, origin):
    solved = calibrate(pinhole.size, pinhole.position[2], marked(pinhole), np.multiply(CORNERS, mirror) + origin)
    assert solved.camera_xy == pytest.approx(np.multiply(pinhole.position[:2], mirror) + origin, abs=0.1)


def test_shaky_clicks_are_accepted_and_cost_little():
    pinhole, rng = pinhole_at(6), np.random.default_rng(0)
    for _ in range(10):
        solved = calibrate(pinhole.size, 6, marked(pinhole) + rng.normal(0, 2, (4, 2)) / pinhole.size, CORNERS)
        heads = pinhole.project([(*corner, 1.65) for corner in CORNERS])[0] / pinhole.size
        assert area(solved.head_positions(heads)) == pytest.approx(30, rel=0.1)


@pytest.mark.parametrize(
    ("height", "floor", "cause"),
    [
        (6, [(7, 10), (9, 10), (11, 10), (7, 15)], "degenerate"),
        (6, [(7, 10), (7, 10), (13, 15), (7, 15)], "degenerate"),
        (6, [(7, 10), (13, 10), (7, 15), (13, 15)], "swapped"),
        (6, [(7, 10), (13, 10), (13, 12), (7, 12)], "do not fit|put the camera"),
        (20, CORNERS, "do not fit|put the camera"),
        (6, np.multiply(CORNERS, 100), "do not fit|put the camera"),
        (1.7, CORNERS, "edge-on"),
    ],
)
def test_a_bad_calibration_is_refused_with_its_reason(height, floor, cause):
    with pytest.raises(InputError, match=cause):
        calibrate((1024, 576), height, marked(pinhole_at(6)), floor)


def test_a_fifth_point_that_does_not_fit_is_named():
    with pytest.raises(InputError, match="point 5"):
        calibrate((1024, 576), 6, marked(pinhole_at(6), [*CORNERS, (10, 12)]), [*CORNERS, (11.5, 12)])


@pytest.mark.parametrize(
    ("per_m2", "kind", "grade"),
    [(0.31, "walkway", "A"), (0.32, "walkway", "B"), (2.2, "walkway", "F"), (2.2, "stairs", "E"), (2.2, "queue", "D")],
)
def test_fruin_grades(per_m2, kind, grade):
    assert fruin_grade(per_m2, kind) == grade
