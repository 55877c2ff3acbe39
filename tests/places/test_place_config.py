"""Plans and areas as users write them."""

import json
import re

import numpy as np
import pytest
import shapely
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from counting.errors import InputError
from counting.geometry.floor_cells import CELL_M2, Window
from counting.geometry.polygons import crosses_itself
from counting.geometry.zones import LARGEST_CELL_M2
from counting.sizing import input_size
from crowdgauge.alerts.subjects import AreaSubject, CameraSubject, ZoneSubject
from crowdgauge.config.camera import NOMINAL_STRIDE, CalibrationConfig
from crowdgauge.config.site import load_site, site_from
from crowdgauge.notifications.filters import covers
from crowdgauge.simulator.overlapping import PLAN, calibration_settings, pinholes, shifts
from crowdgauge.simulator.pinhole import PinholeCamera
from tests.support.plan_rig import plan_settings
from tests.support.product import invoke

PAIR = pinholes(2)
LEFT, RIGHT = [[0, 0], [0.5, 0], [0.5, 1], [0, 1]], [[0.5, 0], [1, 0], [1, 1], [0.5, 1]]


def piece(left, right, plan=PLAN):
    return {"plan": plan, "floor": [[left, 6], [right, 6], [right, 12], [left, 12]]}


def config(**areas):
    whole = plan_settings(PAIR)
    whole["plans"]["upstairs"] = None
    whole["cameras"]["shop"] = {
        "url": "rtsp://192.0.2.1/shop",
        "zones": {"left": {"polygon": LEFT}, "right": {"polygon": RIGHT}},
    }
    return whole | {"areas": {"west": piece(4, 10), "east": piece(10, 16)} | areas}


@pytest.mark.parametrize(
    ("areas", "message"),
    [
        ({"a": piece(4, 8, "hal")}, 'areas.a.plan: there is no plan "hal"; did you mean "hall"?'),
        ({"a": {"plan": PLAN}}, 'areas.a: "floor" is missing'),
        ({"a": {"alerts": {}}}, "areas.a: give either"),
        ({"a": piece(4, 8) | {"areas": ["west"]}}, "areas.a: give either"),
        ({"a": piece(0, 6000)}, "are its corners in metres?"),
        ({"a": {"areas": ["wets"]}}, 'there is no area "wets"; did you mean "west"?'),
        ({"a": {"zones": {"cafe": "all"}}}, 'areas.a.zones: there is no camera "cafe"'),
        ({"a": {"zones": {"shop": "door"}}}, 'areas.a.zones.shop: there is no zone "door"'),
        ({"a": {"areas": "b"}, "b": {"areas": "a"}}, "it is a part of itself"),
        ({"a": {"areas": "west"}, "b": {"areas": ["a", "west"]}}, 'areas.b: area "west" is in it twice'),
        ({"mid": piece(8, 12), "a": {"areas": ["west", "mid"]}}, 'area "west" and area "mid" overlap'),
        (
            {"a": {"zones": {"shop": ["all", "left"]}}},
            'zone "all" of camera "shop" and zone "left" of camera "shop" overlap',
        ),
        ({"a": {"zones": {"camera-1": "all", "camera-2": "all"}}}, "overlap"),
        ({"a": {"areas": "west", "zones": {"camera-1": "all"}}}, "overlap"),
        ({"a": {"zones": {"shop": "all"}, "alerts": {"warning": {"density": 2}}}}, "needs a calibration"),
        ({"a": piece(4, 8) | {"alerts": {"warning": {"people": 9, "schedule": [{"people": 5}]}}}}, "timezone"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(areas, message):
    with pytest.raises(InputError) as refusal:
        site_from(config(**areas))
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "areas",
    [
        {"a": {"areas": ["west", "east"], "zones": {"shop": ["left", "right"]}}},
        {"near": piece(9.9, 16), "a": {"areas": ["west", "near"]}},
        {"above": piece(4, 10, "upstairs"), "a": {"areas": ["west", "above"]}},
        {"a": {"areas": "west", "zones": {"camera-2": "all"}}},
    ],
)
def test_parts_that_only_touch_or_lie_on_other_floors_may_be_added(areas):
    assert len(site_from(config(**areas)).places.parts["a"]) > 1


def test_check_states_the_floor_that_no_camera_sees(tmp_path):
    path = tmp_path / "site.yaml"
    path.write_text(json.dumps(config(far=piece(100, 110), wide=piece(10, 30), both={"areas": ["west", "east"]})))
    done = invoke("check", path, "--json")
    assert json.loads(done.stdout)["areas"]["both"] == {"area_m2": 72, "uncovered_m2": 0, "cameras": ["camera-1"]}
    assert "areas.far: no camera sees any of it" in done.stderr
    assert re.search(r"areas.wide: no camera sees [56]\d m² of it", done.stderr)


@pytest.mark.parametrize(
    ("limit", "doubted"),
    [
        ({"density": 6}, False),
        ({"density": 7}, True),
        ({"stalled": 6.5}, True),
        ({"density": 4, "schedule": [{"days": ["sat"], "density": 8}]}, True),
    ],
)
def test_a_density_limit_that_no_reading_may_reach_is_named(limit, doubted):
    settings = config(full=piece(4, 10) | {"alerts": {"critical": limit}})
    settings["cameras"]["camera-1"]["alerts"] = {"critical": limit}
    site = site_from(settings | {"timezone": "UTC"})
    doubts = [*site.cameras["camera-1"].doubts(), *(doubt for _, doubt in site.places.doubts())]
    assert sum("may never alert" in doubt for doubt in doubts) == 2 * doubted


def test_a_shard_that_checks_only_its_own_cameras_accepts_a_sum_of_others(tmp_path):
    path = tmp_path / "site.yaml"
    path.write_text(yaml.safe_dump(json.loads(json.dumps(config(a={"zones": {"shop": "all"}})))))
    assert "a" in load_site(path, geometry_of=lambda _: {"camera-1"}).areas


@pytest.mark.parametrize(
    ("filters", "heard"),
    [
        ({}, [True] * 4),
        ({"areas": "w*"}, [True, False, False, False]),
        ({"cameras": "shop"}, [False, False, True, True]),
    ],
)
def test_a_destination_can_choose_areas(filters, heard):
    [destination] = site_from(config() | {"webhook": {"url": "https://192.0.2.9/"} | filters}).webhook
    subjects = AreaSubject("west"), AreaSubject("east"), ZoneSubject("shop", "all"), CameraSubject("shop")
    assert [covers(destination, subject) for subject in subjects] == heard


def test_a_mirrored_calibration_and_a_drawing_with_no_scale_are_doubted(tmp_path):
    whole = config()
    for point in whole["cameras"]["camera-2"]["calibration"]["points"]:
        point["floor"][0] = 20 - point["floor"][0]
    (drawing := tmp_path / "upstairs.png").touch()
    whole["plans"]["upstairs"] = {"image": drawing}
    doubts = dict(site_from(whole).places.doubts())
    assert "mirror image" in doubts["cameras.camera-2"]
    assert "scale" in doubts["plans.upstairs"]


def test_masks_and_pillars_cut_a_footprint_but_the_wall_that_a_camera_hangs_on_does_not():
    def footprint(walls=(), **camera):
        whole = plan_settings(PAIR) | {"plans": {PLAN: {"walls": walls}}}
        whole["cameras"]["camera-1"] |= camera
        return site_from(whole).places.footprints[PLAN]["camera-1"].shape

    whole = footprint()
    assert footprint([[(-20, 1.2), (40, 1.2)]]).area == pytest.approx(whole.area)
    assert footprint(masks=[LEFT]).area == pytest.approx(whole.area / 2, rel=0.01)
    behind_pillar = footprint([[(9.5, 8), (10.5, 8), (10.5, 9), (9.5, 9), (9.5, 8)]])
    assert shapely.contains_xy(behind_pillar, [10, 10, 13], [7, 13, 13]).tolist() == [True, False, True]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.floats(2.5, 15), st.floats(0.5, 40), st.floats(35, 100))
def test_a_footprint_is_the_floor_that_the_whole_picture_measures(height, reach, degrees):
    pinhole = PinholeCamera((0, 0, height), (0, reach), degrees)
    spots = [(x * height / 8, reach + y * height / 8) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    points = [{"image": (pinhole.project([*spot, 0])[0] / pinhole.size).tolist(), "floor": spot} for spot in spots]
    camera = {"url": "a.mp4", "calibration": {"plan": PLAN, "size": pinhole.size, "height": height, "points": points}}
    try:
        site = site_from({"plans": {PLAN: {}}, "cameras": {"c": camera}})
    except InputError as error:  # seen this flat, the square is all but a line
        assert "degenerate" in str(error)
        return
    footprint = site.places.footprints[PLAN]["c"]
    # Toward the horizon a zone ends with a whole row of the density map's cells, and a footprint ends within it.
    columns = input_size(*pinhole.size, site.cameras["c"].input_pixels).width // NOMINAL_STRIDE
    half_a_row_m2 = 0 if footprint.view.in_picture.area > 0.999 else 0.6 * columns * LARGEST_CELL_M2
    measured_m2 = site.cameras["c"].extents["all"].area_m2
    assert footprint.shape.area == pytest.approx(measured_m2, rel=0.01, abs=half_a_row_m2)
    assert footprint.share.sum() * CELL_M2 == pytest.approx(footprint.shape.area, abs=0.05 * footprint.shape.length)


def test_points_that_were_clicked_on_a_plan_are_smoothed_by_the_camera_that_fits_them():
    pinhole, rng, misses = pinholes(4)["camera-1"], np.random.default_rng(0), {PLAN: [], None: []}
    heads = np.array([(x, y, 1.65) for x in range(4, 13, 2) for y in range(6, 15, 2)])
    for _ in range(20):
        error = shifts(0.1, 6, rng)
        for plan, found in misses.items():
            solved = CalibrationConfig.model_validate(calibration_settings(pinhole, plan, error)).solve()
            placed = solved.head_positions(pinhole.project(heads)[0] / pinhole.size)
            found.append(np.linalg.norm(placed - heads[:, :2], axis=1).mean())
    assert np.mean(misses[PLAN]) < min(0.1, 0.9 * np.mean(misses[None]))


def test_an_outline_may_go_out_to_a_pillar_and_back_but_may_not_cross_itself():
    around = [(0, 0), (9, 0), (9, 9), (0, 9), (0, 0), (3, 3), (3, 6), (6, 6), (6, 3), (3, 3)]
    assert [crosses_itself(each) for each in (around, [(0, 0), (4, 4), (4, 0), (0, 3)])] == [False, True]
    outline = site_from(config(a={"plan": PLAN, "floor": around})).places.outlines["a"]
    assert Window.around(outline).coverage(outline).sum() * CELL_M2 == pytest.approx(72)
