"""Pictures with no labels, and nested crops of them (Liu, van de Weijer and Bagdanov, CVPR 2018)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.random import Generator

from counting.errors import InputError
from counting.formats import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from counting.pictures import read_picture, upright_size
from counting.sizing import STANDARD_PIXELS, Rgb, Size, fit, resize
from train.data.datasets import read_dataset
from train.recipe import Pictures

VIDEO_STEP_S = 2
CACHED_PICTURES = 1000
NESTED, SHRINK, ANCHOR_AREA = 5, 0.75, 1 / 8


@dataclass(frozen=True, slots=True)
class Still:
    path: Path
    time_s: float | None = None  # in a video
    input_pixels: int = STANDARD_PIXELS


def find_stills(sources: Sequence[Pictures], videos: object = None) -> list[Still]:
    """Every file is opened now, so that a bad one is named before training starts."""
    stills = []
    for source in sources:
        if source.split:
            paths = [sample.picture for sample in read_dataset(source.path, source.split)]
        else:
            paths = sorted(source.path.rglob("[!.]*")) if source.path.is_dir() else [source.path]
        found = [still for path in paths for still in _stills_in(path)]
        if not found:
            raise InputError(f"{source.path}: no pictures or videos")
        stills += found
    return stills


@lru_cache(CACHED_PICTURES)
def load_still(still: Still) -> Rgb:
    if still.time_s is None:
        return fit(read_picture(still.path), still.input_pixels)
    with _open_video(still.path) as video:
        video.seek(int(still.time_s * av.time_base))
        for frame in video.decode(video=0):
            if (frame.time or 0) >= still.time_s:
                break
        upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
        return fit(np.ascontiguousarray(upright, np.uint8), still.input_pixels)


def nested_crops(rgb: Rgb, side: int, rng: Generator) -> Rgb:
    """Concentric squares, largest first, each resized to `side`: none holds more people than the one before."""
    size = np.array(rgb.shape[1::-1])
    anchor = size * (0.5 + ANCHOR_AREA**0.5 * rng.uniform(-0.5, 0.5, 2))
    reaches = np.minimum(anchor, size - anchor).min() * SHRINK ** np.arange(NESTED)
    boxes = (np.concatenate([anchor - reach, anchor + reach]).round().astype(int) for reach in reaches)
    return np.stack([resize(rgb[top:bottom, left:right], Size(side, side)) for left, top, right, bottom in boxes])


def _open_video(path: Path) -> InputContainer:
    return av.open(f"file:{path}", container_options={"protocol_whitelist": "file"}, metadata_errors="ignore")


def _stills_in(path: Path) -> list[Still]:
    if path.suffix.lower() in PICTURE_SUFFIXES:
        upright_size(path)
        return [Still(path)]
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        return []
    try:
        with _open_video(path) as video:
            start_s = next(video.decode(video=0)).time or 0
            return [
                Still(path, start_s + second)
                for second in range(0, (video.duration or 0) // av.time_base or 1, VIDEO_STEP_S)
            ]
    except (av.FFmpegError, IndexError, StopIteration) as error:
        raise InputError(f"{path}: not a readable video") from error
