import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.errors import InputError
from crowdgauge.simulator.dataset import simulate
from tests.support.needs import need_data
from train.data.crops import random_crop
from train.data.damage import recolour
from train.data.datasets import read_dataset
from train.data.disguise import hide_behind, recolour_hair
from train.data.targets import density_target
from train.recipe import Crops
from train.scores import score, score_by_size

COORDINATE = st.floats(0, 63.5, width=32)


@given(st.lists(st.tuples(COORDINATE, COORDINATE), max_size=40))
def test_a_target_sums_to_its_heads_even_at_the_border(heads):
    assert density_target(np.array(heads, np.float32).reshape(-1, 2), 64, 8, (4, 8)).sum() == pytest.approx(
        len(heads), rel=1e-5
    )


@given(st.integers(0, 10**6))
def test_a_crop_near_clutter_shows_the_detail_that_is_not_people(seed):
    rng, rgb = np.random.default_rng(seed), np.zeros((320, 640, 3), np.uint8)
    rgb[192:256, 64:128, 0] = rgb[64:128, 512:576, 1] = rng.integers(2, size=(64, 64)) * 255
    crops, heads = Crops(size=128, near_head=0, near_clutter=1), np.array([[530, 80], [560, 110]], np.float32)
    crop, kept = random_crop(rgb, heads, crops, (1, 1), rng)
    assert (crop[..., 0].any(), crop[..., 1].any(), len(kept)) == (True, False, 0)


def test_a_target_peaks_in_its_heads_cell():
    assert np.unravel_index(density_target(np.array([[52, 20]], np.float32), 64, 8, (4, 8)).argmax(), (8, 8)) == (2, 6)


@given(st.integers(0, 10**6), st.sampled_from([Crops(), Crops(skew=1)]))
def test_heads_follow_the_picture_through_zoom_tilt_skew_and_flip(seed, crops):
    rgb = np.zeros((300, 400, 3), np.uint8)
    rgb[116:124, 256:264] = 255
    crop, heads = random_crop(rgb, np.array([[260, 120]], np.float32), crops, (0.7, 1.5), np.random.default_rng(seed))
    for x, y in heads[((heads > 12) & (heads < 244)).all(axis=1)]:
        rows, columns = np.indices(crop.shape[:2]) + 0.5
        assert [np.average(axis, weights=crop[..., 0]) for axis in (columns, rows)] == pytest.approx([x, y], abs=0.2)


@pytest.mark.parametrize(
    ("folder", "split", "images", "mean"),
    [
        ("ShanghaiTech/part_B_final", None, 316, 124),
        ("ShanghaiTech/part_A_final", "test", 182, 434),
        ("Mall", None, 100, 30),
        ("Beijing-BRT", None, 180, 13),
    ],
)
def test_published_sets_are_recognised(folder, split, images, mean):
    samples = read_dataset(need_data(folder), split)
    assert len(samples) >= images
    assert np.mean([len(sample.heads_xy) for sample in samples]) == pytest.approx(mean, rel=0.1)


def test_validation_pictures_are_never_fitted():
    fit, val = (
        {sample.picture for sample in read_dataset(need_data("ShanghaiTech/part_B_final"), split)}
        for split in ("fit", "val")
    )
    assert (len(fit), len(val), fit & val) == (360, 40, set())


def test_simulated_labels_are_stored_y_first_and_read_x_first(tmp_path):
    import cv2

    list(simulate(tmp_path / "scenes", 3, seed=2))
    for sample in read_dataset(tmp_path / "scenes", "all"):
        scene, stem = sample.picture.parents[1], sample.picture.stem
        assert json.loads((scene / f"jsons/{stem}.json").read_text())["image_info"][0] == pytest.approx(
            sample.heads_xy[0, ::-1]
        )
        columns, rows = np.minimum(sample.heads_xy, (1023, 575)).astype(int).T
        assert cv2.imread(str(scene / f"segs/{stem}.png"), 0)[rows, columns].all()


def test_a_missing_or_broken_label_is_named_and_never_read_as_empty(tmp_path):
    [picture] = simulate(tmp_path / "scenes", 1)
    [labels] = tmp_path.rglob("*.json")
    labels.write_text("{")
    with pytest.raises(InputError, match=f"{labels.name}: cannot read"):
        read_dataset(tmp_path / "scenes")
    shutil.rmtree(labels.parent)
    with pytest.raises(InputError, match=f"{labels.name}: the label file is missing"):
        read_dataset(tmp_path / "scenes")
    with pytest.raises(InputError, match="no labelled pictures"):
        read_dataset(picture.parent)


def test_scores():
    overall = score([7, 14], [10, 10])
    assert (overall.images, overall.mae, overall.rmse, overall.bias) == (2, 3.5, 3.536, 0.5)
    assert [quarter.bias for quarter in score_by_size([30, 1, 2, 3], [40, 1, 2, 3])] == [0, 0, 0, -10]


@pytest.mark.parametrize("seed", range(4))
def test_scenery_takes_away_exactly_the_heads_that_it_hides(seed):
    heads = np.random.default_rng(seed).uniform(0, 128, (200, 2)).astype(np.float32)
    crowd, scenery = np.full((128, 128, 3), 200, np.uint8), np.zeros((128, 128, 3), np.uint8)
    rgb, left = hide_behind(crowd, heads, scenery, np.random.default_rng(seed))
    shown = rgb[heads[:, 1].astype(int), heads[:, 0].astype(int), 0]
    assert (shown == 200).sum() <= len(left) <= (shown > 0).sum() < 200
    assert (rgb[left[:, 1].astype(int), left[:, 0].astype(int)] > 0).all()


@given(st.integers(0, 10**6))
def test_false_colours_leave_grey_grey_and_a_head_where_it_was(seed):
    rgb = np.full((64, 64, 3), 220, np.uint8)
    rgb[20:30, 40:50] = 20
    changed = recolour(rgb, np.random.default_rng(seed))
    assert np.ptp(changed, axis=2).max() <= 3
    assert ((changed[..., 0] < changed[0, 0, 0]) == (rgb[..., 0] == 20)).all()


def test_dark_heads_are_given_other_colours_and_light_ground_is_not():
    rgb, heads = np.full((128, 128, 3), 180, np.uint8), np.mgrid[16:128:32, 16:128:32].reshape(2, -1).T
    for x, y in heads:
        rgb[y - 5 : y + 5, x - 5 : x + 5] = 10
    changed = (recolour_hair(rgb, heads.astype(np.float32), np.random.default_rng(0)) != rgb).any(axis=2)
    assert 0 < changed[heads[:, 1], heads[:, 0]].sum() < len(heads)
    assert not changed[rgb[..., 0] == 180].any()
