"""One labelled picture, and what every reader of labels needs."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import scipy
from numpy.typing import NDArray

from counting.errors import InputError
from counting.formats import PICTURE_SUFFIXES
from counting.pictures import read_picture
from counting.runtimes.protocol import Density
from counting.sizing import STANDARD_PIXELS, Rgb, fit

Points = NDArray[np.float32]
Features = NDArray[np.float16]  # unit vectors (rows, columns, FEATURE_CHANNELS)

NO_HEADS: Points = np.zeros((0, 2), np.float32)
FEATURE_CHANNELS, FEATURE_STRIDE = 96, 16
MAX_LABEL_BYTES = 2**30
MALFORMED = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, SyntaxError)

PARSERS: dict[str, Callable[[Path], Any]] = {
    ".json": lambda path: json.loads(path.read_bytes()),
    ".mat": lambda path: scipy.io.loadmat(path),  # SciPy loads `io` at first use, and a monitor never needs it
    ".txt": lambda path: [line.split() for line in path.read_text("utf-8-sig").splitlines() if line.strip()],
    ".xml": lambda path: ElementTree.parse(path).getroot(),
}


@dataclass(frozen=True, slots=True)
class Conditions:
    """What GCC records of a scene."""

    level: int
    hour: int
    weather: int


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    picture: Path
    heads_xy: Points  # (people, 2), in the upright picture's pixels; a head may lie just outside it
    conditions: Conditions | None = None
    input_pixels: int = STANDARD_PIXELS  # the area at which its camera is counted
    teacher_density: Density | None = None  # is learned instead of the heads, which were taken from it
    teacher_features: Features | None = None


Splits = dict[str, list[Sample]]


def load_fitted(sample: Sample) -> tuple[Rgb, Points]:
    """The picture and its heads at the size at which it would be served."""
    original = read_picture(sample.picture)
    rgb = fit(original, sample.input_pixels)
    size = np.array(rgb.shape[1::-1], np.float32)
    return rgb, np.clip(sample.heads_xy * size / original.shape[1::-1], 0, size - 0.01).astype(np.float32)


def pictures_in(folder: Path) -> list[Path]:
    found = (p for p in folder.glob("[!.]*") if p.suffix.lower() in PICTURE_SUFFIXES)
    return sorted(found, key=lambda path: (len(path.name), path.name))  # IMG_2 before IMG_10


def as_points(values: Iterable[Any]) -> Points:
    points = np.asarray(values, np.float32)
    if points.size and (points.shape[-1] != 2 or not np.isfinite(points).all()):
        raise ValueError("a point is not two numbers")
    return points.reshape(-1, 2)


def read_labels[Picked](path: Path, pick: Callable[[Any], Picked]) -> Picked:
    if not path.is_file():
        raise InputError(f"{path}: the label file is missing")
    if path.stat().st_size > MAX_LABEL_BYTES:
        raise InputError(f"{path}: too large; a label file may have {MAX_LABEL_BYTES // 2**30} GB")
    try:
        return pick(PARSERS[path.suffix.lower()](path))
    except InputError:
        raise
    except (*MALFORMED, scipy.io.matlab.MatReadError) as error:
        raise InputError(f"{path}: cannot read head points from it ({type(error).__name__}: {error})") from error
