"""Exports as labelling tools really write them. No head may be lost in silence."""

import json

import pytest
from PIL import Image

from counting.errors import InputError
from train.data.datasets import read_dataset


@pytest.fixture
def read(tmp_path):
    def read(export, pictures=("a.jpg",)):
        for name in pictures:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (200, 100)).save(tmp_path / name)
        is_xml = isinstance(export, str)
        content = f"<annotations>{export}</annotations>" if is_xml else json.dumps(export)
        (tmp_path / ("e.xml" if is_xml else "e.json")).write_text(content)
        return {str(each.picture.relative_to(tmp_path)): each.heads_xy.tolist() for each in read_dataset(tmp_path)}

    return read


def mark(kind="keypointlabels", label="head", x=50, **more):
    return {"type": kind, "value": {"x": x, "y": 10, kind: [label]}, **more}


def task(*marks, **data):
    return [{"data": data or {"image": "a.jpg"}, "annotations": [{"result": list(marks)}]}]


def coco(*records, size=(200, 100), images=("a.jpg",), **more):
    listed = [{"id": n, "file_name": name, "width": size[0], "height": size[1]} for n, name in enumerate(images)]
    return {"images": listed, "annotations": [{"image_id": 0, "category_id": 1, **each} for each in records], **more}


HEAD = {"keypoints": [100, 10, 2]}


@pytest.mark.parametrize(
    ("reference", "picture", "others"),
    [
        ("/data/local-files/?d=a.jpg", "a.jpg", []),
        ("/data/local-files/?d=site%2Fnorth/day/a%20b+c.jpg", "north/day/a b+c.jpg", ["south/day/a b+c.jpg"]),
        ("/data/upload/3/0a1b2c3d-gate_1.jpg", "gate 1.jpg", ["gate 2.jpg"]),
        ("/data/upload/3/0a1b2c3d-gate_1.jpg", "gate (1).jpg", []),
        ("/data/upload/3/0a1b2c3d-a.png", "img/a.png", ["img/a.jpg"]),
        ("https://bucket.example/frames/a.jpg?Signature=x/y.z&Expires=1", "a.jpg", []),
        ("s3://bucket/a.jpg", "a.jpg", []),
    ],
)
def test_label_studios_names_are_matched(read, reference, picture, others):
    assert read(task(mark(), camera="north", img=reference), [picture, *others]) == {picture: [[100, 10]]}


def test_an_upload_that_could_be_either_of_two_pictures_is_refused(read):
    with pytest.raises(InputError, match="2 pictures"):
        read(task(mark(), image="0a1b2c3d-gate_1.jpg"), ["gate 1.jpg", "gate_1.jpg"])


def test_heads_that_are_grouped_under_one_region_stay_apart(read):
    marks = [mark(x=x, parentID="group") for x in (10, 20)]
    assert read(task(*marks, {"type": "choices", "value": {"choices": ["night"]}})) == {"a.jpg": [[20, 10], [40, 10]]}


@pytest.mark.parametrize(
    ("export", "cause"),
    [
        (coco(HEAD, info={"contributor": "Label Studio"}), 'export the project as "JSON"'),
        ([{"image": "a.jpg", "annotation_id": 1, "kp": [{"x": 1, "y": 1}]}], 'JSON-MIN.*as "JSON"'),
        (task(mark(), mark("dotlabels")), 'a.jpg has a mark of the unknown type "dotlabels"'),
        ('<image name="a.jpg"><points points="1,1"/><dot/></image>', 'unknown type "dot"'),
        (task(mark(), mark("rectanglelabels", "Person"), mark("ellipselabels", "head")), "no point on the head"),
        (
            '<image name="a.jpg"><points points="1,1"/></image><image name="b.jpg"><box label="head"/></image>',
            "in b.jpg",
        ),
        (coco(), "no points at all"),
        ('<image name="a.jpg"/>', "no points at all"),
        (task(), "no points at all"),
        (coco({"bbox": [1, 1, 5, 5]}), "boxes or other shapes, and no points"),
        (coco(HEAD, {"keypoints": [0, 0, 0]}), "dropped points of a.jpg"),
        (coco(HEAD | {"num_keypoints": 30}), "dropped points of a.jpg"),
        (coco(HEAD, HEAD | {"image_id": 7}), "image 7, which it does not list"),
        (coco(HEAD, size=(100, 200)), "cropped or turned"),
    ],
)
def test_an_export_that_would_read_low_is_refused(read, export, cause):
    with pytest.raises(InputError, match=cause):
        read(export)


def test_a_picture_with_a_crowd_region_is_left_out_and_reported(read, caplog):
    export = coco(HEAD, HEAD | {"iscrowd": 1}, HEAD | {"image_id": "1"}, images=["a.jpg", "b.jpg"])
    assert read(export, ["a.jpg", "b.jpg"]) == {"b.jpg": [[100, 10]]}
    assert "iscrowd has no count: 1, such as a.jpg" in caplog.text


def test_pictures_with_no_points_or_with_other_shapes_are_reported(read, caplog):
    export = '<image name="a.jpg"><points points="1,1"/><box label="bench"/></image><image name="b.jpg"/>'
    assert read(export, ["a.jpg", "b.jpg"]) == {"a.jpg": [[1, 1]], "b.jpg": []}
    assert "not counted: 1, such as a.jpg" in caplog.text
    assert "taken to show nobody: 1, such as b.jpg" in caplog.text


def test_heads_follow_a_picture_that_was_resized(read):
    assert read(coco(HEAD, size=(400, 200))) == {"a.jpg": [[50, 5]]}


@pytest.mark.parametrize(
    ("parts", "points", "heads"), [([], 17, 17), (["1", "2", "3"], 3, 3), (["top of head", "neck", "forearm"], 3, 1)]
)
def test_a_pose_is_told_from_a_group_of_heads_by_its_names(read, parts, points, heads):
    export = coco({"keypoints": [9, 9, 2] * points}, categories=[{"id": 1, "keypoints": parts}])
    assert len(read(export)["a.jpg"]) == heads
