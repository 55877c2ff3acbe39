"""The real teacher, on pictures of one window each, and a site that nobody labels."""

import json
import os
from urllib.request import urlopen

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from counting.bundle import open_bundle
from counting.pictures import read_picture, to_jpeg
from counting.sizing import Size
from crowdgauge import Counter
from crowdgauge.config.site import site_from
from crowdgauge.retraining.frame_store import KeptFrame, frame_id
from crowdgauge.retraining.job import retrain
from crowdgauge.retraining.second_opinion import compare_with_teacher, read_gaps, write_gaps
from crowdgauge.retraining.teaching import read_site_pictures, trusted_model_labels
from crowdgauge.simulator.clip import CameraKind, write_clip
from tests.support.needs import need_data, need_module
from tests.support.product import Site, crowdgauge, invoke
from tests.support.site_frames import SIZE, thermal_frames
from train.data.datasets import read_dataset
from train.teacher.runtime import teacher_bundle
from train.teacher.windows import CELLS, count_by_windows

PIXELS = SIZE.width * SIZE.height


def keep_all(frame_store, frames, camera="c"):
    """Every third is held out."""
    kept = []
    for number, (rgb, _) in enumerate(frames):
        jpeg = to_jpeg(rgb, 93)
        kept.append(KeptFrame(frame_id(jpeg), camera, 2e9 + number, number % 3 == 0, PIXELS, len(jpeg)))
        frame_store.add(kept[-1], jpeg)
    return kept


@given(st.integers(1, 40), st.integers(1, 40))
def test_windows_cover_any_picture_and_count_nothing_twice(columns, rows):
    windows = []

    def one_in_each_cell(batch):
        windows.extend(batch)
        return np.full((len(batch), CELLS, CELLS), np.e - 1, np.float32)

    density = count_by_windows(np.zeros((32 * rows, 32 * columns, 3), np.uint8), one_in_each_cell)
    assert density.shape == (4 * rows, 4 * columns)
    assert density == pytest.approx(density.mean(), rel=1e-4)
    assert 0.69 <= density.mean() <= 1.78  # as much as the picture was squeezed or stretched
    assert len(windows) <= (columns // 11 + 1) * (rows // 11 + 1)


def test_the_teacher_counts_heads_and_not_things_in_either_runtime(tmp_path):
    need_module("torch")
    import torch

    from train.teacher.loading import in_pytorch

    sample = read_dataset(need_data("ShanghaiTech/part_B_final"), "val")[0]
    crowd, people = read_picture(sample.picture)[:384, 320:704], ((sample.heads_xy - (320, 0)) // 384 == 0).all(1).sum()
    Image.fromarray(crowd).save(tmp_path / "crowd.png")
    nobody = read_dataset(need_data("empty"), "val")[0].picture
    done = crowdgauge(
        "count", "crowd.png", nobody, "--model", "teacher", "--input-pixels", 384**2, "--json", cwd=tmp_path
    )
    counted, none = (json.loads(line)["people"] for line in done.stdout.splitlines())
    assert (counted, none) == (pytest.approx(people, rel=0.15, abs=2), pytest.approx(0, abs=0.3))
    assert count_by_windows(crowd, in_pytorch(teacher_bundle(), torch.device("cpu"))).sum() == pytest.approx(
        counted, rel=0.03
    )


def test_without_its_backbone_the_teacher_says_where_to_put_it(tmp_path, crowd):
    need_module("torch")
    Image.fromarray(crowd.rgb).save(tmp_path / "a.png")
    offline = os.environ | {"CROWDGAUGE_BACKBONE_DIR": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    done = invoke("count", tmp_path / "a.png", "--model", "teacher", env=offline)
    assert (done.returncode, f"{tmp_path}/model.safetensors" in done.stderr) == (2, True)


def test_adapt_takes_a_plain_video_and_leaves_out_what_cannot_be_counted(tmp_path):
    need_module("torch")
    (rgb, heads), clip = thermal_frames(1)[0], tmp_path / "site.mp4"
    rgb, heads = rgb[:128, 128:256], heads[((heads - (128, 0)) // 128 == 0).all(axis=1)]  # one window, once enlarged
    write_clip(clip, [255 - rgb] * 2 + [0 * rgb] * 2, CameraKind(Size(128, 128), fps=1))
    found = read_site_pictures(clip, "train", None, Counter(), tmp_path, deadline=0)
    assert [len(sample.heads_xy) for sample in found.model_labelled] == [pytest.approx(len(heads), rel=0.25)]
    assert not found.labelled


def test_labels_in_an_unknown_layout_are_refused_and_not_replaced_by_the_teachers(tmp_path, crowd):
    (deep := tmp_path / "data/a/b").mkdir(parents=True)
    Image.fromarray(crowd.rgb).save(deep / "a.png")
    (deep / "a.json").write_text("{}")
    assert (
        "no labelled pictures in a known layout" in invoke("adapt", tmp_path / "data", "--out", tmp_path / "b").stderr
    )


def test_a_site_with_no_labels_is_retrained_and_gets_a_second_opinion(frame_store):
    need_module("torch")
    frames = thermal_frames(14)[4:]  # the four held out have people enough for a second opinion
    kept = keep_all(frame_store, frames)
    for frame, (_, heads) in zip(kept[:6], frames, strict=False):
        frame_store.model_label(frame.id, heads)  # as if on an earlier night
    site = site_from({"data_dir": frame_store.path.parent, "cameras": {"c": "rtsp://192.0.2.1/"}})
    outcome = retrain(site, minutes=0.01)
    assert (outcome.result, outcome.reason.partition(" teacher")[0]) == (
        "promoted",
        "model-labelled frames: mean difference from the",
    )
    card = (bundle := open_bundle(next((site.data_dir / "models").glob("[!.]*/")))).card
    assert frame_store.model_labels().keys() == {frame.id for frame in kept}
    assert set(card["site_frames"]) == {frame.id for frame in kept if not frame.held_out}
    assert (frame_store.labels(), abs(read_gaps(site.data_dir, bundle.version)["c"]) < 0.2) == ({}, True)
    assert retrain(site, minutes=0.01).reason == "no label is new"


@pytest.mark.parametrize(("teachers_error", "trusted"), [(0, 3), (200, 0)])
def test_peoples_labels_outrank_the_teachers_and_judge_it(frame_store, teachers_error, trusted):
    frames = thermal_frames(6)
    for number, (frame, (_, heads)) in enumerate(zip(keep_all(frame_store, frames), frames, strict=True)):
        frame_store.model_label(frame.id, np.ones((len(heads) + teachers_error, 2)))
        if number < 3:
            frame_store.label(frame.id, heads)
    taught = trusted_model_labels(frame_store, Counter())
    assert (len(taught), taught.keys() & frame_store.labels().keys()) == (trusted, set())


def test_a_camera_that_reads_low_is_exported_and_the_label_page_starts_from_the_teacher(tmp_path, frame_store):
    frames, serving = thermal_frames(4), Counter()
    for frame, (_, heads) in zip(kept := keep_all(frame_store, frames), frames, strict=True):
        frame_store.model_label(frame.id, np.tile(heads, (2, 1)))
    write_gaps(
        frame_store.path.parent,
        serving.bundle.version,
        compare_with_teacher(frame_store, frame_store.model_labels(), serving),
    )
    assert read_gaps(frame_store.path.parent, "another model") == {}
    (tmp_path / "none.mp4").touch()
    with Site(tmp_path, {"cameras": {"c": "none.mp4"}}) as site:
        assert site.metric("camera_teacher_gap_ratio", camera="c") < -0.4
        with urlopen(f"{site.url}/api/frames/heads?id={kept[0].id}") as answer:
            found = json.load(answer)
    assert (len(found["heads"]), found.get("labelled")) == (2 * len(frames[0][1]), None)
