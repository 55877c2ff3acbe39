"""Where each published data set keeps its pictures and head points.

A layout takes a folder and returns its samples by split, or nothing if the folder is not of its kind.
"""

from pathlib import Path
from typing import Any

from counting.pictures import upright_size
from train.data.sample import Points, Sample, Splits, as_points, pictures_in, read_labels

MALL_TRAINING_FRAMES = 800
LAST_LABELLED_NWPU = 3609


def shanghaitech(folder: Path) -> Splits:
    def sample(picture: Path) -> Sample:
        part = picture.parent.parent
        labels = next(part.glob("ground[_-]truth"), part / "ground_truth") / f"GT_{picture.stem}.mat"
        return Sample(picture, read_labels(labels, lambda mat: as_points(mat["image_info"][0, 0][0, 0]["location"])))

    return {split: [sample(p) for p in pictures_in(folder / f"{split}_data/images")] for split in ("train", "test")}


def ucf(folder: Path) -> Splits:
    """UCF_CC_50 is one folder; UCF-QNRF has Train and Test."""
    places = {"train": folder / "Train", "test": folder / "Test"} if (folder / "Train").is_dir() else {"train": folder}
    return {
        split: [Sample(p, read_labels(p.with_name(f"{p.stem}_ann.mat"), _ann_points)) for p in pictures_in(place)]
        for split, place in places.items()
        if any(place.glob("*_ann.mat"))
    }


def nwpu(folder: Path) -> Splits:
    if not (folder / "mats").is_dir():
        return {}
    pictures = [p for place in sorted(folder.glob("images*")) for p in pictures_in(place) if p.stem.isdigit()]
    labelled = (p for p in pictures if int(p.stem) <= LAST_LABELLED_NWPU)
    samples = {p.stem: Sample(p, read_labels(folder / f"mats/{p.stem}.mat", _ann_points)) for p in labelled}
    if not (folder / "val.txt").exists():
        return {"train": list(samples.values())}
    held_out = read_labels(folder / "val.txt", lambda rows: {row[0] for row in rows})
    return {
        "train": [sample for stem, sample in samples.items() if stem not in held_out],
        "val": [sample for stem, sample in samples.items() if stem in held_out],
    }


def jhu(folder: Path) -> Splits:
    def sample(picture: Path) -> Sample:
        return Sample(picture, read_labels(picture.parent.parent / f"gt/{picture.stem}.txt", _first_two_columns))

    splits = (split for split in ("train", "val", "test") if (folder / split / "gt").is_dir())
    return {split: [sample(p) for p in pictures_in(folder / split / "images")] for split in splits}


def mall(folder: Path) -> Splits:
    labels = folder / "mall_gt.mat"
    if not labels.exists():
        return {}
    heads = read_labels(labels, lambda mat: [as_points(frame[0][0][0]) for frame in mat["frame"][0]])
    splits: Splits = {"train": [], "test": []}
    for number, points in enumerate(heads, start=1):
        if (picture := folder / f"frames/seq_{number:06}.jpg").exists():
            splits["train" if number <= MALL_TRAINING_FRAMES else "test"].append(Sample(picture, points))
    return splits


def beijing_brt(folder: Path) -> Splits:
    def sample(picture: Path) -> Sample:
        labels = picture.parent.parent / f"ground_truth/{picture.stem}.mat"
        return Sample(picture, read_labels(labels, lambda mat: as_points(mat["loc"])))

    return {split: [sample(p) for p in pictures_in(folder / split / "frame")] for split in ("train", "test")}


def unity(folder: Path) -> Splits:
    def sample(picture: Path) -> Sample:
        heads = read_labels(folder / f"points/{picture.stem}.txt", _first_two_columns)
        heads[:, 1] = upright_size(picture).height - heads[:, 1]  # measured from the bottom
        return Sample(picture, heads)

    return {"train": [sample(p) for p in pictures_in(folder / "images")]} if (folder / "points").is_dir() else {}


def empty_scenes(folder: Path) -> Splits:
    """Pictures with nobody in them.

    Only a folder named "empty" is read so: a crowd whose labels are missing must not pass for one.
    """
    if folder.resolve().name != "empty":
        return {}
    places = {"train": [folder, folder / "train"], "val": [folder / "val"], "test": [folder / "test"]}
    return {
        split: [Sample(picture, as_points([])) for place in folders for picture in pictures_in(place)]
        for split, folders in places.items()
    }


def _ann_points(mat: Any) -> Points:
    return as_points(mat["annPoints"])


def _first_two_columns(rows: list[list[str]]) -> Points:
    return as_points([row[:2] for row in rows])
