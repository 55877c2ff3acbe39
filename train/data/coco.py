"""COCO keypoints, which hold either heads or whole poses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from train.data.entry import Entry
from train.data.label_studio import USE_JSON
from train.data.sample import Points, as_points

HEAD_PART = re.compile("head|nose|eye|(?<![a-z])ear|face", re.IGNORECASE)
USUAL_POSE = ["nose", "left eye", "right eye", "left ear", "right ear", *["limb"] * 12]


def coco_entries(parsed: Any) -> Iterator[Entry]:
    if "label studio" in str((parsed.get("info") or {}).get("contributor")).lower():
        raise ValueError(f"Label Studio's COCO export keeps one keypoint a picture for each label; {USE_JSON}")
    part_names = {category["id"]: category.get("keypoints") for category in parsed.get("categories", [])}
    records = defaultdict(list)
    for record in parsed["annotations"]:
        records[str(record["image_id"])].append(record)
    if strays := records.keys() - {str(image["id"]) for image in parsed["images"]}:
        raise ValueError(f"it has annotations for image {min(strays)}, which it does not list")
    for image in parsed["images"]:
        name, own = image["file_name"], records[str(image["id"])]
        people = [record for record in own if not record.get("iscrowd")]
        heads = [head for record in people for head in _heads(name, record, part_names.get(record.get("category_id")))]
        size = (image["width"], image["height"]) if image.get("width") and image.get("height") else None
        yield Entry(name, as_points(heads), size, has_crowd_region=len(people) < len(own))


def _heads(name: str, record: Any, parts: list[str] | None) -> list[Points]:
    if not record.get("keypoints"):
        raise ValueError(f"{name} has boxes or other shapes, and no points")
    points = np.reshape(record["keypoints"], (-1, 3))
    marked = points[:, 2] > 0
    if parts is None and len(points) == len(USUAL_POSE):
        parts = USUAL_POSE
    is_pose = parts is not None and len({re.sub(r"\d", "", part) for part in parts}) > 1
    if parts is None or not is_pose:
        if not marked.any() or marked.sum() < record.get("num_keypoints", 0):
            raise ValueError(f"the export has dropped points of {name}; use the labelling tool's own format")
        return list(points[marked, :2])
    if len(face := points[marked & [bool(HEAD_PART.search(part)) for part in parts], :2]):
        return [np.asarray(face.mean(axis=0), np.float32)]
    x, y, width, height = record["bbox"]  # still a person, whose head is at the top of the box
    return [np.array([x + width / 2, y + height / 12])]
