"""Label Studio's JSON export."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np

from counting.formats import PICTURE_SUFFIXES
from train.data.entry import Entry
from train.data.sample import as_points

SHAPES = ("rectangle", "polygon", "ellipse", "brush", "bitmask", "vector", "magicwand")
NOT_SHAPES = ("", "relation", "choices", "textarea", "number", "rating", "taxonomy", "datetime")
USE_JSON = 'in Label Studio, export the project as "JSON"'


def label_studio_entries(tasks: list[Any]) -> Iterator[Entry]:
    """The last finished annotation of each task."""
    for task in tasks:
        if "annotation_id" in task:
            raise ValueError(f"it is Label Studio's JSON-MIN, which leaves out who is one person; {USE_JSON}")
        annotations = task.get("annotations") or task.get("completions") or []
        if done := [each for each in annotations if not each.get("was_cancelled")]:
            yield _entry(_picture_name(task["data"]), done[-1]["result"])


def _entry(name: str, marks: list[Any]) -> Entry:
    """Keypoints of different labels under one parent are one person, as a nose and two eyes are."""
    groups, shapes = defaultdict(list), []
    labels = {mark.get("id"): mark["value"]["labels"] for mark in marks if mark["type"] == "labels"}
    for number, mark in enumerate(marks):
        kind = mark["type"].lower().removesuffix("labels")
        value = mark.get("value", {})
        label = " ".join(value.get(f"{kind}labels") or labels.get(mark.get("id")) or ())
        if kind == "keypoint":
            groups[mark.get("parentID") or number].append((label, (value["x"], value["y"])))
        elif kind in SHAPES:
            shapes.append(label)
        elif kind not in NOT_SHAPES:
            raise ValueError(f'{name} has a mark of the unknown type "{mark["type"]}"; mark each head with a keypoint')
    heads: list[Any] = []
    for group in groups.values():
        points = [point for _, point in group]
        is_one_person = len({label for label, _ in group}) == len(group)
        heads += [np.mean(points, axis=0)] if is_one_person else points
    if shapes and not heads:
        raise ValueError(f"{name} has boxes or other shapes, and no points")
    return Entry(name, as_points(heads), in_percent=True, other_shapes=shapes)


def _picture_name(data: dict[str, Any]) -> str:
    names = [_path(value) for value in data.values() if isinstance(value, str)]
    pictures = [name for name in names if PurePosixPath(name).suffix.lower() in PICTURE_SUFFIXES]
    return _path(data["image"]) if "image" in data else (pictures or names)[0]


def _path(reference: str) -> str:
    """Local storage names the file in the query, and cloud storage signs its URLs there."""
    if "/local-files" in reference and (named := parse_qs(urlsplit(reference).query.replace("+", "%2B")).get("d")):
        return named[0]
    return unquote(urlsplit(reference).path if "://" in reference else reference)
