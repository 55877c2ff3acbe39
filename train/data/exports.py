"""A site's own labels: our plain format, and exports from CVAT, Label Studio and COCO."""

import json
import logging
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from unicodedata import normalize
from xml.etree.ElementTree import Element

import numpy as np

from counting.errors import InputError
from counting.files import write_atomically
from counting.formats import PICTURE_SUFFIXES
from counting.pictures import upright_size
from train.data.coco import coco_entries
from train.data.cvat import cvat_entries
from train.data.entry import Entry, check_shapes
from train.data.label_studio import label_studio_entries
from train.data.sample import Points, Sample, Splits, as_points, read_labels

log = logging.getLogger(__name__)

FORMAT = 1
OWN_LABELS = "labels.json"
SPLIT_WORDS = {"val": "val", "valid": "val", "validation": "val", "test": "test"}
UPLOAD_PREFIX = re.compile("^[0-9a-f]{8}(-|__)")  # Label Studio's


def write_labels(folder: Path, heads: Mapping[str, Points]) -> None:
    pictures = {name: points.astype(float).round(1).tolist() for name, points in heads.items()}
    write_atomically(folder / OWN_LABELS, json.dumps({"format": FORMAT, "pictures": pictures}).encode())


def exported(folder: Path) -> Splits:
    """Label files in the folder or one below it. A file, folder or subset named val or test gives that split."""
    near = (path for pattern in ("[!.]*", "[!.]*/[!.]*") for path in folder.glob(pattern))
    labels = (path for path in near if path.suffix.lower() in (".json", ".xml"))
    files = sorted(labels, key=lambda path: (path.name != OWN_LABELS, path))  # another tool's are the corrections
    pictures = _Pictures(folder.rglob("[!.]*") if files else ())
    splits: Splits = defaultdict(list)
    for file in files:
        for entry in read_labels(file, partial(_entries, file)):
            words = re.findall("[a-z]+", (entry.subset or str(file.relative_to(folder))).lower())
            picture = pictures.find(file, entry.name, words)
            split = next((SPLIT_WORDS[word] for word in words if word in SPLIT_WORDS), "train")
            splits[split].append(Sample(picture, _in_pixels(entry, picture, file)))
    return splits


class _Pictures:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        self._by_upload_stem: dict[str, list[Path]] = defaultdict(list)
        for path in (path for path in paths if path.suffix.lower() in PICTURE_SUFFIXES):
            stem = normalize("NFC", path.stem)  # macOS spells accents otherwise
            self._by_stem[stem].append(path)
            self._by_upload_stem[_as_uploaded(stem)].append(path)

    def find(self, file: Path, name: str, split_words: list[str]) -> Path:
        if (beside := file.parent / name).is_file():
            return beside
        wanted = Path(normalize("NFC", name).replace("\\", "/"))
        found = self._by_stem[wanted.stem] or self._by_stem[wanted.name]
        found = found or self._by_upload_stem[_as_uploaded(UPLOAD_PREFIX.sub("", wanted.stem))]
        found = [path for path in found if path.suffix.lower() == wanted.suffix.lower()] or found
        for depth, folder in enumerate(reversed(wanted.parent.parts), 2):
            found = [path for path in found if folder.lower() == "".join(path.parts[-depth:][:1]).lower()] or found
        found = [path for path in found if path.parent.name.lower() in split_words] or found
        if len(found) != 1:
            raise InputError(f'{file}: {len(found) or "no"} pictures in this folder are named "{wanted.name}"')
        return found[0]


def _as_uploaded(stem: str) -> str:
    """Label Studio turns the spaces of an upload's name into underscores, and drops its other symbols."""
    return re.sub(r"[^-\w.]", "", stem.strip().replace(" ", "_"))


def _in_pixels(entry: Entry, picture: Path, file: Path) -> Points:
    """The pictures at hand may be smaller or larger copies of those that were labelled."""
    if not (marked_on := (100, 100) if entry.in_percent else entry.size):
        return entry.heads
    size = upright_size(picture)
    scale = np.divide(size, marked_on, dtype=np.float32)
    if not entry.in_percent and not math.isclose(*scale, rel_tol=0.02):
        shapes = f"a picture of {marked_on[0]:g}x{marked_on[1]:g}, but {picture.name} is {size.width}x{size.height}"
        raise InputError(f"{file}: its heads were marked on {shapes}; it was cropped or turned")
    return np.asarray(entry.heads * scale, np.float32)


def _entries(file: Path, parsed: Any) -> list[Entry]:
    if isinstance(parsed, Element):
        return _checked(file, list(cvat_entries(parsed)))
    if isinstance(parsed, list):
        return _checked(file, list(label_studio_entries(parsed)))
    if "pictures" in parsed:
        if int(parsed["format"]) > FORMAT:
            raise ValueError(f"format {parsed['format']} needs a newer crowdgauge")
        return [Entry(name, as_points(heads)) for name, heads in parsed["pictures"].items()]
    return _checked(file, list(coco_entries(parsed))) if "annotations" in parsed else []


def _checked(file: Path, entries: list[Entry]) -> list[Entry]:
    """A head that is lost on the way teaches a model to read low."""
    if entries and not any(len(entry.heads) or entry.has_crowd_region for entry in entries):
        if any(entry.other_shapes for entry in entries):
            raise ValueError("it has boxes or other shapes, and no points")
        advice = 'export in a format that keeps points; pictures of nobody go in a folder named "empty"'
        raise ValueError(f"it has no points at all, so the export may have dropped them; {advice}")
    whole = [entry for entry in entries if not entry.has_crowd_region]
    for entry in whole:
        check_shapes(entry)
    _report(file, "left out, since a region marked iscrowd has no count", [e for e in entries if e.has_crowd_region])
    _report(file, "with boxes or outlines, which are not counted", [entry for entry in whole if entry.other_shapes])
    _report(file, "with no points, and so taken to show nobody", [entry for entry in whole if not len(entry.heads)])
    return whole


def _report(file: Path, what: str, entries: list[Entry]) -> None:
    if entries:
        log.warning("%s: pictures %s: %d, such as %s", file, what, len(entries), entries[0].name)
