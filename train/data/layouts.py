"""Where each published data set keeps its pictures and head points.

A layout takes a folder and returns its samples by split, or nothing if the folder is not of its kind.
"""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from counting.errors import InputError
from counting.pictures import PICTURE_SUFFIXES
from train.data.sample import Points, Sample

Splits = dict[str, list[Sample]]

MALL_TRAINING_FRAMES = 800


def shanghaitech(folder: Path) -> Splits:
    def sample(picture: Path) -> Sample:
        part = picture.parent.parent
        labels = next(part.glob("ground[_-]truth"), part / "ground_truth") / f"GT_{picture.stem}.mat"
        return Sample(picture, _read(labels, lambda mat: _points(mat["image_info"][0, 0][0, 0]["location"])))

    return {split: [sample(p) for p in _pictures(folder / f"{split}_data/images")] for split in ("train", "test")}


def mall(folder: Path) -> Splits:
    labels = folder / "mall_gt.mat"
    if not labels.exists():
        return {}
    heads = _read(labels, lambda mat: [_points(frame[0][0][0]) for frame in mat["frame"][0]])
    splits: Splits = {"train": [], "test": []}
    for number, points in enumerate(heads, start=1):
        if (picture := folder / f"frames/seq_{number:06}.jpg").exists():
            splits["train" if number <= MALL_TRAINING_FRAMES else "test"].append(Sample(picture, points))
    return splits


def beijing_brt(folder: Path) -> Splits:
    def sample(picture: Path) -> Sample:
        labels = picture.parent.parent / f"ground_truth/{picture.stem}.mat"
        return Sample(picture, _read(labels, lambda mat: _points(mat["loc"])))

    return {split: [sample(p) for p in _pictures(folder / split / "frame")] for split in ("train", "test")}


def gcc(folder: Path) -> Splits:
    def sample(picture: Path) -> Sample:
        labels = picture.parent.parent / f"jsons/{picture.stem}.json"
        return Sample(picture, _read(labels, lambda record: _points(record["image_info"])[:, ::-1]))  # stored (y, x)

    scenes = sorted(folder.glob("scene_*"))
    return {"train": [sample(p) for scene in scenes for p in _pictures(scene / "pngs") or _pictures(scene / "jpgs")]}


def empty_scenes(folder: Path) -> Splits:
    """Pictures with nobody in them.

    Only a folder named "empty" is read so: a crowd whose labels are missing must not pass for one.
    """
    if folder.resolve().name != "empty":
        return {}
    places = {"train": [folder, folder / "train"], "val": [folder / "val"], "test": [folder / "test"]}
    return {
        split: [Sample(picture, _points([])) for place in folders for picture in _pictures(place)]
        for split, folders in places.items()
    }


LAYOUTS: dict[str, Callable[[Path], Splits]] = {
    "ShanghaiTech": shanghaitech,
    "Mall": mall,
    "Beijing-BRT": beijing_brt,
    "GCC": gcc,
    'a folder named "empty"': empty_scenes,
}


def _pictures(folder: Path) -> list[Path]:
    found = (p for p in folder.glob("[!.]*") if p.suffix.lower() in PICTURE_SUFFIXES)
    return sorted(found, key=lambda path: (len(path.name), path.name))  # IMG_2 before IMG_10


def _points(values: Iterable[Any]) -> Points:
    return np.asarray(values, np.float32).reshape(-1, 2)


def _read(labels: Path, pick: Callable[[Any], Any]) -> Any:
    if not labels.is_file():
        raise InputError(f"{labels}: the label file is missing")
    try:
        return pick(json.loads(labels.read_bytes()) if labels.suffix == ".json" else loadmat(labels))
    except (OSError, ValueError, LookupError, TypeError, MatReadError) as error:
        raise InputError(f"{labels}: cannot read head points from it ({type(error).__name__}: {error})") from error
