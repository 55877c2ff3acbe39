"""Counting pictures, videos and folders of them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from counting.errors import InputError
from counting.formats import PICTURE_SUFFIXES, UNSUPPORTED_PICTURES, VIDEO_SUFFIXES
from counting.heatmap import heat_picture
from counting.pictures import read_picture, to_jpeg
from counting.sizing import Rgb, input_size, resize
from crowdgauge.counter import Counter
from ingest.aspect import display_size
from ingest.errors import Fault, SourceError

WANTED = PICTURE_SUFFIXES | VIDEO_SUFFIXES | UNSUPPORTED_PICTURES  # those last are reported, not passed over


@dataclass(frozen=True, slots=True)
class Row:
    source: str
    frame: int
    time: float | None  # seconds into a video
    people: float | None
    unusable: Fault | None  # why there is no count


@dataclass(frozen=True, slots=True, eq=False)
class _Job:
    path: Path
    heat_map: Path | None
    frame: int = 0
    time_s: float | None = None
    rgb: Rgb | None = None  # a picture file is read by the thread that counts it


def find_files(paths: Iterable[Path]) -> list[Path]:
    """Folders are searched to any depth, in order, leaving out hidden files and our own heat maps."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        found = list(_walk(path)) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: no pictures or videos in this folder")
        files += found
    return files


def is_video(path: Path) -> bool:
    return path.suffix.lower() not in PICTURE_SUFFIXES | UNSUPPORTED_PICTURES


def count_files(
    counter: Counter, files: Sequence[Path], fps: float | None, heat_folder: Path | None, aspect: float | None = None
) -> Iterator[Row | InputError]:
    """Rows in order. A file that cannot be read gives an error in its place, and the rest go on."""

    def count(job: _Job | InputError) -> Row | InputError:
        if isinstance(job, InputError):
            return job
        try:
            rgb = _fitted(read_picture(job.path), counter.input_pixels, aspect) if job.rgb is None else job.rgb
        except InputError as error:
            return error
        counted = counter.count_fitted(rgb)
        if job.heat_map:
            job.heat_map.write_bytes(to_jpeg(heat_picture(rgb, counted.density)))
        people = None if counted.unusable else round(counted.people, 2)
        return Row(str(job.path), job.frame, job.time_s, people, counted.unusable)

    return counter.map(count, _jobs(files, counter.input_pixels, fps, heat_folder, aspect))


def _fitted(rgb: Rgb, pixels: int, aspect: float | None) -> Rgb:
    """A recorder's snapshot is as squeezed as its video."""
    height, width = rgb.shape[:2]
    return resize(rgb, input_size(*display_size(width, height, aspect=aspect), pixels))


def _jobs(
    files: Sequence[Path], pixels: int, fps: float | None, heat_folder: Path | None, aspect: float | None
) -> Iterator[_Job | InputError]:
    taken: dict[str, int] = {}
    for path in files:
        number = taken[path.stem.lower()] = taken.get(path.stem.lower(), 0) + 1
        stem = path.stem if number == 1 else f"{path.stem}~{number}"
        if not is_video(path):
            yield _Job(path, heat_folder and heat_folder / f"{stem}.heat.jpg")
            continue
        from ingest.recording import read_video  # FFmpeg takes a while to load

        try:
            for frame in read_video(path, partial(input_size, pixels=pixels), fps, aspect=aspect):
                heat_map = heat_folder and heat_folder / f"{stem}.{frame.index:06}.heat.jpg"
                yield _Job(path, heat_map, frame.index, frame.time_s, frame.rgb)
        except SourceError as error:
            yield InputError(f"{path}: {error}")


def _walk(folder: Path) -> Iterator[Path]:
    if not os.access(folder, os.R_OK | os.X_OK):
        yield folder  # to be reported in its turn, like a bad file
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.endswith(".heat.jpg"):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path)
        elif path.suffix.lower() in WANTED:
            yield path


def expected_frames(files: Sequence[Path], fps: float | None) -> int:
    from ingest.recording import frames_in

    return sum(frames_in(path, fps) if is_video(path) else 1 for path in files)
