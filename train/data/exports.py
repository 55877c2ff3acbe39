"""A site's own labels: our plain format, and exports from CVAT, Label Studio and COCO."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from counting.errors import InputError
from counting.files import write_atomically
from counting.formats import PICTURE_SUFFIXES
from counting.pictures import upright_size
from train.data.sample import Points, Sample, Splits, as_points, read_labels

FORMAT = 1
OWN_LABELS = "labels.json"
POSE_KEYPOINTS, HEAD_KEYPOINTS = 17, 5
CVAT_SHAPES = ("box", "polygon", "ellipse", "mask", "skeleton")
SPLIT_WORDS = {"val": "val", "valid": "val", "validation": "val", "test": "test"}

Entry = tuple[str, str, Points, bool]  # a picture's name, its subset, its heads, and whether those are in percent


def write_labels(folder: Path, heads: Mapping[str, Points]) -> None:
    pictures = {name: points.astype(float).round(1).tolist() for name, points in heads.items()}
    write_atomically(folder / OWN_LABELS, json.dumps({"format": FORMAT, "pictures": pictures}).encode())


def exported(folder: Path) -> Splits:
    """Label files in the folder or one below it. A file, folder or subset named val or test gives that split."""
    near = (path for pattern in ("[!.]*", "[!.]*/[!.]*") for path in folder.glob(pattern))
    labels = (path for path in near if path.suffix.lower() in (".json", ".xml"))
    files = sorted(labels, key=lambda path: (path.name != OWN_LABELS, path))  # another tool's are the corrections
    by_stem = defaultdict(list)
    for path in folder.rglob("[!.]*") if files else ():
        if path.suffix.lower() in PICTURE_SUFFIXES:
            by_stem[normalize("NFC", path.stem)].append(path)
    splits: Splits = defaultdict(list)
    for file in files:
        for name, subset, heads, in_percent in read_labels(file, lambda parsed: list(_entries(parsed))):
            words = re.findall("[a-z]+", (subset or str(file.relative_to(folder))).lower())
            picture = _find(by_stem, file, name, words)
            scale = np.divide(upright_size(picture), 100, dtype=np.float32) if in_percent else np.float32(1)
            splits[next((SPLIT_WORDS[word] for word in words if word in SPLIT_WORDS), "train")].append(
                Sample(picture, heads * scale)
            )
    return splits


def _find(by_stem: Mapping[str, list[Path]], file: Path, name: str, words: list[str]) -> Path:
    if (beside := file.parent / name).is_file():
        return beside
    wanted = Path(normalize("NFC", name).replace("\\", "/"))  # macOS spells accents otherwise
    stems = (wanted.stem, wanted.name, re.sub("^[0-9a-f]{8}-", "", wanted.stem))  # Label Studio prefixes its uploads
    found = next((by_stem[stem] for stem in stems if stem in by_stem), [])
    for folders in ({wanted.parent.name.lower()}, set(words)):
        found = [path for path in found if path.parent.name.lower() in folders] or found
    if len(found) != 1:
        raise InputError(f'{file}: {len(found) or "no"} pictures in this folder are named "{wanted.name}"')
    return found[0]


def _entries(parsed: Any) -> Iterator[Entry]:
    if isinstance(parsed, Element):
        yield from _cvat(parsed)
    elif isinstance(parsed, list):
        yield from _label_studio(parsed)
    elif "pictures" in parsed:
        if parsed["format"] > FORMAT:
            raise ValueError(f"format {parsed['format']} needs a newer crowdgauge")
        yield from ((name, "", as_points(heads), False) for name, heads in parsed["pictures"].items())
    elif "annotations" in parsed:
        yield from _coco(parsed)


def _cvat(root: Element) -> Iterator[Entry]:
    def heads(shapes: list[Element]) -> Points:
        shown = (shape.attrib["points"] for shape in shapes if shape.get("outside") != "1")
        return as_points([point.split(",") for points in shown for point in points.split(";")])

    if root.find("*/points") is None and any(root.find(f"*/{tag}") is not None for tag in CVAT_SHAPES):
        raise ValueError("it has boxes or other shapes, and no points")
    for image in root.findall("image"):
        yield image.attrib["name"], image.get("subset", ""), heads(image.findall("points")), False
    by_frame = defaultdict(list)
    for shape in root.findall("track/points"):
        by_frame[int(shape.attrib["frame"])].append(shape)
    yield from ((f"frame_{frame:06}", "", heads(shapes), False) for frame, shapes in sorted(by_frame.items()))


def _label_studio(tasks: list[Any]) -> Iterator[Entry]:
    """The last finished annotation of each task. Keypoints that share a parent are one person."""
    for task in tasks:
        done = [
            each for each in task.get("annotations") or task.get("completions") or [] if not each.get("was_cancelled")
        ]
        if done:
            people = defaultdict(list)
            for number, mark in enumerate(done[-1]["result"]):
                if mark["type"] in ("keypointlabels", "keypoint"):
                    people[mark.get("parentID") or mark.get("id") or number].append(
                        (mark["value"]["x"], mark["value"]["y"])
                    )
            if not people and any(mark.get("value", {}).keys() & {"x", "points", "rle"} for mark in done[-1]["result"]):
                raise ValueError(f"task {task.get('id')} has boxes or other shapes, and no points")
            name = unquote(task["data"].get("image") or next(iter(task["data"].values())))
            yield name, "", as_points([np.mean(points, axis=0) for points in people.values()]), True


def _coco(parsed: Any) -> Iterator[Entry]:
    heads: dict[int, list[Points]] = defaultdict(list)
    for record in parsed["annotations"]:
        points = np.reshape(record["keypoints"], (-1, 3))
        if len(points) != POSE_KEYPOINTS:
            heads[record["image_id"]] += list(points[points[:, 2] > 0, :2])
        elif len(face := points[:HEAD_KEYPOINTS][points[:HEAD_KEYPOINTS, 2] > 0]):
            heads[record["image_id"]].append(face[:, :2].mean(axis=0))
        else:  # still a person, whose head is at the top of the box
            x, y, width, height = record["bbox"]
            heads[record["image_id"]].append(np.array([x + width / 2, y + height / 12]))
    yield from ((image["file_name"], "", as_points(heads[image["id"]]), False) for image in parsed["images"])
