"""Recognise a data set from its folder and pick a split."""

import re
from collections.abc import Callable
from pathlib import Path

from counting.errors import InputError
from train.data import published
from train.data.exports import exported
from train.data.gcc import gcc
from train.data.sample import NO_HEADS, Sample, Splits, pictures_in

VALIDATION_EVERY = 10
FOLDS = 5
LABEL_SUFFIXES = (".json", ".xml", ".mat")
LAYOUTS: dict[str, Callable[[Path], Splits]] = {
    "ShanghaiTech": published.shanghaitech,
    "UCF": published.ucf,
    "NWPU-Crowd": published.nwpu,
    "JHU-Crowd++": published.jhu,
    "Mall": published.mall,
    "Beijing-BRT": published.beijing_brt,
    "Unity": published.unity,
    "GCC": gcc,
    "labels.json, CVAT, Label Studio, COCO": exported,
    'a folder named "empty"': published.empty_scenes,
}


def read_dataset(folder: Path, split: str | None = None) -> list[Sample]:
    """The samples of `split`; by default those of the most held-out split that the set's authors made.

    `S-val` is every tenth picture of split S and `S-fit` the rest; `val` and `fit` are those of `train`, unless the
    set has a `val` of its own. `fold-N` is a fifth of `train`, and `without-fold-N` the rest.
    """
    return _split_of(folder, _recognise(folder), split)


def read_pictures(folder: Path, split: str) -> list[Sample]:
    """A folder of pictures with no labels, which are its `train` split. They come with no heads."""
    return _split_of(folder, {"train": [Sample(picture, NO_HEADS) for picture in pictures_in(folder)]}, split)


def _split_of(folder: Path, splits: Splits, split: str | None) -> list[Sample]:
    split = split or next((name for name in ("test", "val", "train") if name in splits), "all")
    if not (samples := splits.get(split) or _derived(splits, split)):
        raise InputError(f'{folder}: no pictures in split "{split}"; it has {", ".join(splits)}')
    return samples


def looks_labelled(path: Path) -> bool:
    """Label files in no known layout count too, so that they are refused, and not passed over in silence."""
    return path.is_dir() and (
        any(file.suffix.lower() in LABEL_SUFFIXES for file in path.rglob("[!.]*"))
        or any(samples for layout in LAYOUTS.values() for samples in layout(path).values())
    )


def read_every_split(folder: Path) -> list[Sample]:
    return list({sample.picture: sample for samples in _recognise(folder).values() for sample in samples}.values())


def _derived(splits: Splits, split: str) -> list[Sample]:
    if split == "fit" and "val" in splits:
        return splits.get("train", [])
    if match := re.fullmatch(r"(?:(.+)-)?(fit|val)", split):
        whole = splits.get(match[1] or "train", [])
        return _part(whole, VALIDATION_EVERY - 1, VALIDATION_EVERY, inside=match[2] == "val")
    if match := re.fullmatch(rf"(without-)?fold-([0-{FOLDS - 1}])", split):
        return _part(splits.get("train", []), int(match[2]), FOLDS, inside=not match[1])
    return []


def _part(samples: list[Sample], first: int, every: int, inside: bool) -> list[Sample]:
    part = samples[first::every]
    return part if inside else [sample for index, sample in enumerate(samples) if index % every != first]


def _recognise(folder: Path) -> Splits:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    for layout in LAYOUTS.values():
        if splits := {name: samples for name, samples in layout(folder).items() if samples}:
            return splits
    if parts := sorted(path.name for path in folder.glob("part_*")):
        raise InputError(f"{folder}: name one of its parts: {', '.join(parts)}")
    raise InputError(f"{folder}: no labelled pictures in a known layout ({'; '.join(LAYOUTS)})")
