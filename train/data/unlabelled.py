"""Pictures and frames of videos, with no labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from counting.errors import InputError
from counting.formats import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from counting.pictures import read_picture, upright_size
from counting.sizing import STANDARD_PIXELS, Rgb, fit
from train.data.datasets import read_dataset
from train.recipe import Pictures

VIDEO_STEP_S = 2


class VideoReader(Protocol):
    """`train` decodes no video itself, so that it learns from frames as they are served. Both raise `InputError`."""

    def duration_s(self, path: Path) -> float: ...

    def frame_at(self, path: Path, time_s: float, input_pixels: int) -> Rgb: ...


@dataclass(frozen=True, slots=True)
class Still:
    path: Path
    input_pixels: int = STANDARD_PIXELS
    time_s: float = 0  # from a video's start
    video_reader: VideoReader | None = field(default=None, compare=False)  # None for a picture


def find_stills(sources: Sequence[Pictures], videos: VideoReader) -> list[Still]:
    """Every file is opened now, so that a bad one is named before training starts."""
    stills = []
    for source in sources:
        if source.split:
            paths = [sample.picture for sample in read_dataset(source.path, source.split)]
        else:
            paths = sorted(source.path.rglob("[!.]*")) if source.path.is_dir() else [source.path]
        found = [still for path in paths for still in _stills_in(path, source.input_pixels, videos)]
        if not found:
            raise InputError(f"{source.path}: no pictures or videos")
        stills += found
    return stills


def load_still(still: Still) -> Rgb:
    if still.video_reader:
        return still.video_reader.frame_at(still.path, still.time_s, still.input_pixels)
    return fit(read_picture(still.path), still.input_pixels)


def _stills_in(path: Path, input_pixels: int, videos: VideoReader) -> list[Still]:
    if path.suffix.lower() in PICTURE_SUFFIXES:
        upright_size(path)
        return [Still(path, input_pixels)]
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        return []
    seconds = range(0, max(int(videos.duration_s(path)), 1), VIDEO_STEP_S)
    return [Still(path, input_pixels, second, videos) for second in seconds]
