"""Pictures labelled by the teacher. It takes seconds for each."""

import io
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counting.bundle import checksum
from counting.cores import usable_cores
from counting.heads import propose_heads
from counting.pictures import read_picture, upright_size
from counting.runtimes.cache import cache_folder, read_cached, store_cached
from counting.runtimes.protocol import Density
from counting.sizing import Rgb, fit
from train.data.sample import Sample, as_points
from train.teacher.runtime import TeacherRuntime, open_teacher, teacher_bundle

log = logging.getLogger(__name__)

LOG_EVERY = 100


def teacher_density(fitted: Rgb) -> Density:
    return _teacher().density([fitted])[0]


def model_labelled(samples: Sequence[Sample], pixels: int) -> list[Sample]:
    """For a recipe. The maps are cached, so that a run resumes at once."""
    labelled = []
    for sample in _with_progress(samples):
        density = _cached(teacher_density, sample.picture, pixels)
        heads = as_points(propose_heads(density) * upright_size(sample.picture))
        labelled.append(replace(sample, heads_xy=heads, teacher_density=density))
    return labelled


def with_features(samples: Sequence[Sample]) -> list[Sample]:
    from train.teacher.features import teacher_features  # which needs PyTorch

    return [
        replace(sample, teacher_features=_cached(teacher_features, sample.picture, sample.input_pixels))
        for sample in _with_progress(samples)
    ]


def _with_progress(samples: Sequence[Sample]) -> Iterator[Sample]:
    for number, sample in enumerate(samples, start=1):
        yield sample
        if number % LOG_EVERY == 0:
            log.info("the teacher has seen %d of %d pictures", number, len(samples))


def _cached(map_of: Callable[[Rgb], NDArray[Any]], picture: Path, pixels: int) -> NDArray[Any]:
    name = f"{map_of.__name__}-{checksum(picture.read_bytes())[:24]}-{pixels}"
    path = cache_folder() / f"teacher-{teacher_bundle().version}" / name
    if stored := read_cached(path):
        return np.asarray(np.load(io.BytesIO(stored)))
    made, file = map_of(fit(read_picture(picture), pixels)), io.BytesIO()
    np.save(file, made)
    store_cached(path, file.getvalue())
    return made


@cache
def _teacher() -> TeacherRuntime:
    return open_teacher("auto", "auto", usable_cores(), lanes=1)
