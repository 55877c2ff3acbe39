"""Recognise a data set from its folder and pick a split."""

from pathlib import Path

from counting.errors import InputError
from train.data.layouts import LAYOUTS, Splits
from train.data.sample import Sample

VALIDATION_EVERY = 10


def read_dataset(folder: Path, split: str | None = None) -> list[Sample]:
    """The samples of `split`; by default those of the most held-out split that the set's authors made.

    A set with no `val` of its own gives every tenth training picture to it. `fit` is `train` less `val`.
    """
    splits = _recognise(folder)
    split = split or next(name for name in ("test", "val", "train") if name in splits)
    if train := splits.get("train"):
        held_out = set(splits.setdefault("val", train[VALIDATION_EVERY - 1 :: VALIDATION_EVERY]))
        splits["fit"] = [sample for sample in train if sample not in held_out]
    if not splits.get(split):
        present = ", ".join(name for name, samples in splits.items() if samples)
        raise InputError(f'{folder}: no pictures in split "{split}"; it has {present}')
    return splits[split]


def _recognise(folder: Path) -> Splits:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    for layout in LAYOUTS.values():
        if splits := {name: samples for name, samples in layout(folder).items() if samples}:
            return splits
    if parts := sorted(path.name for path in folder.glob("part_*")):
        raise InputError(f"{folder}: name one of its parts: {', '.join(parts)}")
    raise InputError(f"{folder}: no labelled pictures in a known layout ({', '.join(LAYOUTS)})")
