import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.counter import Counter
from counting.geometry.zones import Zone, ZoneGrid
from counting.sizing import fit
from crowdgauge.worker.window import density_outside_masks, open_window


def box(left, top, right, bottom):
    return (left, top), (right, top), (right, bottom), (left, bottom)


def unmasked(masks, shape):
    return ZoneGrid({"all": Zone()}, masks, None, shape).unmasked


@pytest.mark.parametrize("masks", [(box(0, 0, 1, 0.4),), (box(0, 0, 0.45, 1), box(0, 0.8, 1, 1))])
def test_a_masked_camera_counts_as_it_would_have_on_the_whole_picture(crowd, masks):
    runtime, rgb = Counter(runtime="cpu").runtime, fit(crowd.rgb)
    [whole], cropped = runtime.density([rgb]), density_outside_masks(runtime, rgb, masks)
    share = unmasked(masks, whole.shape)
    assert (cropped * share).sum() == pytest.approx((whole * share).sum(), rel=0.03)
    assert rgb[open_window(masks, *rgb.shape[:2])].size < 0.7 * rgb.size


sides = st.sampled_from([0, 0.1, 0.33, 0.5, 0.77, 1])
boxes = st.builds(box, sides, sides, sides, sides).filter(lambda each: len(set(each)) == 4)


@given(st.lists(boxes, min_size=1, max_size=4).map(tuple))
def test_nothing_that_is_outside_the_masks_is_cropped_away(masks):
    left_out = np.repeat(np.repeat(unmasked(masks, (84, 148)), 8, 0), 8, 1)
    left_out[open_window(masks, 672, 1184)] = 0
    assert left_out.max() < 0.02
