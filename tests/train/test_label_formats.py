import json
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from counting.errors import InputError
from tests.support.needs import need_data
from train.data.datasets import read_dataset
from train.data.gcc import read_list
from train.data.selection import select
from train.recipe import Labelled


def heads(folder, split=None):
    return [sample.heads_xy.round(1).astype(float).round(1).tolist() for sample in read_dataset(folder, split)]


def picture(path, size=(200, 100)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size).save(path)


def test_cvat_exports():
    cvat, three = need_data("formats/cvat"), [[1, 2], [3, 4], [5, 6]]
    assert heads(cvat / "for_images/export_task") == heads(cvat / "for_images/export_project", "val") == [[], three]
    assert read_dataset(cvat / "for_images/export_project")[0].picture.parent.name == "Test"
    assert [len(frame) for frame in heads(cvat / "for_video")] == [3, 0]  # the second is marked as outside


def test_coco_points_and_poses(tmp_path):
    assert heads(need_data("formats/coco_keypoints"), "train") == [[[0, 2], [4, 1]]]
    picture(tmp_path / "a.jpg")
    poses = [[10, 20, 2, 30, 20, 2, *[0] * 9, *[90, 90, 2] * 12], [0] * 51]
    records = [{"image_id": 1, "keypoints": pose, "bbox": [40, 0, 20, 60]} for pose in poses]
    (tmp_path / "coco.json").write_text(
        json.dumps({"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": records})
    )
    assert heads(tmp_path) == [[[20, 20], [50, 5]]]


def test_label_studio_exports(tmp_path):
    for number, name in ((1, "image1.jpg"), (2, "test_image1.jpg")):
        shutil.copy(need_data(f"formats/label_studio/keypoints_{number}.json"), tmp_path)
        picture(tmp_path / "images" / name)
    assert heads(tmp_path) == [[[128.9, 34.1]], [[45.2, 31.8], [35.6, 28.5]]]  # a nose and two eyes are one person


def test_label_studio_tasks_that_nobody_finished_are_not_empty_scenes(tmp_path):
    mark = {"type": "keypointlabels", "value": {"x": 50, "y": 10}}
    tasks = [
        {"data": {"image": "/data/upload/1/0a1b2c3d-my%20hall.jpg"}, "completions": [{"result": [mark]}]},
        {"data": {"image": "b.jpg"}, "annotations": [{"result": [], "was_cancelled": True}]},
        {"data": {"image": "c.jpg"}, "annotations": [], "predictions": [{"result": [mark]}]},
    ]
    (tmp_path / "export.json").write_text(json.dumps(tasks), "utf-8-sig")
    with pytest.raises(InputError, match="no pictures in this folder are named"):
        read_dataset(tmp_path)
    picture(tmp_path / "my hall.jpg")
    assert heads(tmp_path) == [[[100, 10]]]


def test_format_1_of_our_own_labels(tmp_path):
    for split in ("train", "test"):
        picture(tmp_path / split / "a.png")
        (tmp_path / split / "labels.json").write_text(
            f'{{"format": 1, "pictures": {{"a.png": [[{len(split)}, 2.5]]}}}}'
        )
    assert (heads(tmp_path), heads(tmp_path, "train")) == ([[[4, 2.5]]], [[[5, 2.5]]])
    (tmp_path / "test/labels.json").write_text('{"format": "1", "pictures": {"a.png": [["4", "2.5"]]}}')
    assert heads(tmp_path) == [[[4, 2.5]]]
    (tmp_path / "test/labels.json").write_text('{"format": 1, "pictures": {"a.png": [[1, 2, 3], [4, 5, 6]]}}')
    with pytest.raises(InputError, match="not two numbers"):
        read_dataset(tmp_path)


def test_ucf_sets(tmp_path):
    folds = [read_dataset(need_data("UCF_CC_50"), split) for split in ("fold-2", "without-fold-2")]
    assert ([len(fold) for fold in folds], round(sum(len(s.heads_xy) for fold in folds for s in fold), -3)) == (
        [10, 40],
        64000,
    )
    picture(tmp_path / "Train/img_0001.jpg")
    shutil.copy(need_data("formats/UCF-QNRF/img_0001_ann.mat"), tmp_path / "Train")
    assert len(heads(tmp_path)[0]) > 100


def test_nwpu_and_jhu(tmp_path):
    for path in ("nwpu/images/0001.jpg", "nwpu/images/3610.jpg", "jhu/val/images/1.jpg", "jhu/val/images/2.jpg"):
        picture(tmp_path / path)
    for folder in ("nwpu/mats", "jhu/val/gt"):
        (tmp_path / folder).mkdir()
    savemat(tmp_path / "nwpu/mats/0001.mat", {"annPoints": [[7, 8]]})
    (tmp_path / "jhu/val/gt/1.txt").write_text("7 8 20 20 1 0\r\n")
    (tmp_path / "jhu/val/gt/2.txt").write_text("")
    assert (heads(tmp_path / "nwpu"), heads(tmp_path / "jhu")) == ([[[7, 8]]], [[[7, 8]], []])


def test_unity_measures_from_the_bottom():
    sample = read_dataset(need_data("Unity"))[0]
    x, y = np.loadtxt(need_data(f"Unity/points/{sample.picture.stem}.txt"))[0]
    assert sample.heads_xy[0].tolist() == [x, Image.open(sample.picture).height - y]


def test_the_real_gcc_lists():
    everything, test = (read_list(need_data(f"formats/GCC/{name}_list.txt")) for name in ("all", "test"))
    assert (len(everything), len(test), test.keys() <= everything.keys()) == (15212, 3768, True)
    assert everything["scene_00_0", "1536371984"].hour == 14


def test_gcc_splits_and_scene_filter(scenes):
    def cameras(split):
        return {sample.picture.parents[1].name for sample in read_dataset(scenes, split)}

    assert (cameras("camera-test"), cameras("camera-train") & cameras("camera-test")) == ({"scene_00_3"}, set())
    rows = [line.split() for line in (scenes / "all_list.txt").read_text().splitlines()]
    kept = select(Labelled(path=scenes, split="all", scenes={"hours": (6, 20), "people": (10, 600)}))
    assert [sample.picture.stem for sample in kept] == [
        row[4] for row in rows if 6 <= int(row[1]) <= 20 and int(row[5]) >= 10
    ]
    assert 0 < len(kept) < len(rows)


def test_a_name_from_macos_is_found_and_outlines_are_not_taken_for_nobody(tmp_path):
    Image.new("RGB", (200, 100)).save(tmp_path / "cafe\u0301.jpg")

    def export(mark):
        task = {"data": {"image": "caf\u00e9.jpg"}, "annotations": [{"result": [mark]}]}
        (tmp_path / "export.json").write_text(json.dumps([task]))

    export({"type": "keypointlabels", "value": {"x": 50, "y": 50}})
    assert read_dataset(tmp_path)[0].heads_xy.tolist() == [[100, 50]]
    export({"type": "polygonlabels", "value": {"points": [[1, 1], [2, 2], [3, 1]]}})
    with pytest.raises(InputError, match="other shapes, and no points"):
        read_dataset(tmp_path)


def test_a_label_file_that_would_never_end_is_refused(tmp_path):
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    for name, content in (("a.json", "[" * 10**6), ("b.xml", f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><a>&e9;</a>')):
        (tmp_path / name).write_text(content)
        with pytest.raises(InputError, match=f"{name}: cannot read"):
            read_dataset(tmp_path)
        os.truncate(tmp_path / name, 2**31)
        with pytest.raises(InputError, match="too large"):
            read_dataset(tmp_path)
        (tmp_path / name).unlink()
