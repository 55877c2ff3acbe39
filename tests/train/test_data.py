import json
import shutil
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.errors import InputError
from counting.sizing import input_size
from crowdgauge.simulator.dataset import simulate
from crowdgauge.video_reader import FileVideoReader
from ingest.recording import read_video
from tests.support.clips import number_of, numbered_clip
from tests.support.needs import need_data
from train.data.datasets import read_dataset
from train.data.selection import select
from train.data.targets import density_target
from train.data.unlabelled import find_stills, load_still
from train.recipe import Labelled, Pictures
from train.scores import score, score_by_size

COORDINATE = st.floats(0, 63.5, width=32)


@given(st.lists(st.tuples(COORDINATE, COORDINATE), max_size=40))
def test_a_target_sums_to_its_heads_even_at_the_border(heads):
    assert density_target(np.array(heads, np.float32).reshape(-1, 2), 64, 8, (4, 8)).sum() == pytest.approx(
        len(heads), rel=1e-5
    )


def test_a_target_peaks_in_its_heads_cell():
    assert np.unravel_index(density_target(np.array([[52, 20]], np.float32), 64, 8, (4, 8)).argmax(), (8, 8)) == (2, 6)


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


def test_a_source_can_keep_only_the_pictures_with_so_many_people(scenes):
    counts = sorted(len(sample.heads_xy) for sample in read_dataset(scenes, "all"))
    kept = select(Labelled(path=scenes, split="all", people=(counts[2], counts[6])))
    assert sorted(len(sample.heads_xy) for sample in kept) == counts[2:7]
    with pytest.raises(InputError, match="no picture has from 9000 to 9001 people"):
        select(Labelled(path=scenes, split="all", people=(9000, 9001)))


def test_videos_give_a_still_every_two_seconds(tmp_path):
    numbered_clip(tmp_path / "c.mp4", 150, gop_s=3)
    stills = find_stills([Pictures(path=tmp_path)], FileVideoReader())
    assert [number_of(load_still(still)) for still in stills] == [0, 50, 100]


def test_a_video_with_wide_pixels_is_learned_in_the_shape_in_which_it_is_served(tmp_path):
    with av.open(str(tmp_path / "c.mp4"), "w") as video:
        stream = video.add_stream("h264", 25, width=320, height=360)
        stream.codec_context.sample_aspect_ratio = Fraction(2)
        for frame in (av.VideoFrame.from_ndarray(np.zeros((360, 320, 3), np.uint8)), None):
            video.mux(stream.encode(frame))
    [still] = find_stills([Pictures(path=tmp_path)], FileVideoReader())
    [served] = read_video(tmp_path / "c.mp4", input_size)
    assert load_still(still).shape == served.rgb.shape == (672, 1184, 3)


def test_a_file_that_is_no_video_is_named(tmp_path):
    (tmp_path / "c.mp4").write_text("no")
    with pytest.raises(InputError, match=r"c\.mp4: not a readable video"):
        find_stills([Pictures(path=tmp_path)], FileVideoReader())
