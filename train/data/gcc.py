"""GCC (Wang, Gao, Lin and Yuan, CVPR 2019): its layout, lists and splits."""

from pathlib import Path
from typing import Any

from counting.errors import InputError
from train.data.sample import Conditions, Sample, Splits, as_points, pictures_in, read_labels

LISTS = {
    "all": "all_list.txt",
    "train": "train_list.txt",
    "test": "test_list.txt",
    **{f"{by}-{part}": f"cross_{by}_{part}_list.txt" for by in ("camera", "location") for part in ("train", "test")},
}


def read_list(path: Path) -> dict[tuple[str, str], Conditions]:
    """By scene folder and stem. A row is `level hour weather folder stem count`."""
    return read_labels(
        path, lambda rows: {(row[3].split("/")[-1], row[4]): Conditions(*map(int, row[:3])) for row in rows}
    )


def gcc(folder: Path) -> Splits:
    scenes = sorted(folder.glob("scene_*"))
    pictures = {
        (scene.name, p.stem): p for scene in scenes for p in pictures_in(scene / "pngs") or pictures_in(scene / "jpgs")
    }
    if not pictures:
        return {}
    found = {split: path for split, name in LISTS.items() for path in (*folder.glob(f"*/{name}"), *folder.glob(name))}
    lists = {split: read_list(path) for split, path in found.items()}
    conditions = {key: each for listed in lists.values() for key, each in listed.items()}
    if absent := [key for key in conditions if key not in pictures and (folder / key[0]).exists()]:
        raise InputError(f"{folder / absent[0][0]}: {absent[0][1]} is in the lists, but its picture is missing")
    samples = {
        key: Sample(picture, read_labels(folder / key[0] / f"jsons/{key[1]}.json", _heads), conditions.get(key))
        for key, picture in pictures.items()
    }
    splits = {split: [samples[key] for key in listed if key in samples] for split, listed in lists.items()}
    splits["all"] = list(samples.values())
    splits.setdefault("train", [sample for key, sample in samples.items() if key not in lists.get("test", ())])
    return splits


def _heads(record: Any) -> Any:
    return as_points(record["image_info"])[:, ::-1]  # stored as (y, x)
