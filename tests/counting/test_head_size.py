import numpy as np
import pytest

from counting.counter import Counter
from counting.geometry.head_size import smallest_head_px
from counting.sizing import STANDARD_PIXELS, fit
from crowdgauge.config.site import site_from
from crowdgauge.simulator.floor_plan import calibration_of, marks_of, standing_crowd
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer

STEEP, SHALLOW = PinholeCamera((10, 5, 6), (10, 9.5), 55), PinholeCamera((10, 5, 3), (10, 20), 55)
FLOORS = {STEEP: [(8, 8), (12, 8), (12, 11), (8, 11)], SHALLOW: [(8, 12), (12, 12), (12, 18), (8, 18)]}


def input_pixels(pinhole, **settings):
    floor = FLOORS[pinhole]
    points = [{"image": mark, "floor": spot} for mark, spot in zip(marks_of(pinhole, floor), floor, strict=True)]
    calibration = {"size": pinhole.size, "height": pinhole.position[2], "points": points}
    camera = {"url": "rtsp://h/s", "calibration": calibration} | settings
    return site_from({"cameras": {"c": camera}}).cameras["c"].input_pixels


def test_the_smallest_head_is_at_the_top_of_the_picture():
    depth = (1.65 - STEEP.position[2]) / STEEP.rays()[2, 0, 512]
    expected = 0.2 * STEEP.focal_px / depth
    assert smallest_head_px(calibration_of(STEEP, FLOORS[STEEP]), []) == pytest.approx(expected, rel=0.05)


def test_only_a_camera_with_no_far_heads_is_counted_smaller_and_a_given_size_stands():
    assert input_pixels(SHALLOW) == input_pixels(STEEP, input_pixels=STANDARD_PIXELS) == STANDARD_PIXELS
    assert input_pixels(STEEP) < 0.7 * STANDARD_PIXELS
    assert input_pixels(SHALLOW, masks=[[(0, 0), (1, 0), (1, 0.75), (0, 0.75)]]) < STANDARD_PIXELS


def test_a_crush_reads_no_lower_at_the_smaller_size():
    rng, runtime = np.random.default_rng(0), Counter(runtime="cpu").runtime
    rgb = Renderer(Hall(rng), STEEP).paint(standing_crowd(4, (4, 5), (16, 14), rng)).rgb
    standard, smaller = (
        runtime.density([fit(rgb, pixels)])[0].sum() for pixels in (STANDARD_PIXELS, input_pixels(STEEP))
    )
    assert 0.97 < smaller / standard < 1.1
