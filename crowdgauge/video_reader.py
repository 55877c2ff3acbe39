"""The reader that `train` is handed, so that it learns from a video's frames as they would be served."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from counting.errors import InputError
from counting.sizing import Rgb, input_size
from ingest import stills
from ingest.errors import SourceError


class FileVideoReader:
    def duration_s(self, path: Path) -> float:
        with _naming(path):
            return stills.duration_s(path)

    def frame_at(self, path: Path, time_s: float, input_pixels: int) -> Rgb:
        with _naming(path):
            return stills.frame_at(path, time_s, partial(input_size, pixels=input_pixels))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        raise InputError(f"{path}: {error}") from error
