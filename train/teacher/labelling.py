"""Pictures labelled by the teacher. It takes seconds for each."""

import io
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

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
    for number, sample in enumerate(samples, start=1):
        heads = propose_heads(_cached_density(sample.picture, pixels)) * upright_size(sample.picture)
        labelled.append(replace(sample, heads_xy=as_points(heads)))
        if number % LOG_EVERY == 0:
            log.info("the teacher has labelled %d of %d pictures", number, len(samples))
    return labelled


def _cached_density(picture: Path, pixels: int) -> Density:
    name = f"{checksum(picture.read_bytes())[:24]}-{pixels}"
    path = cache_folder() / f"teacher-{teacher_bundle().version}" / name
    if stored := read_cached(path):
        return np.asarray(np.load(io.BytesIO(stored)))
    density = teacher_density(fit(read_picture(picture), pixels))
    file = io.BytesIO()
    np.save(file, density)
    store_cached(path, file.getvalue())
    return density


@cache
def _teacher() -> TeacherRuntime:
    return open_teacher("auto", "auto", usable_cores(), lanes=1)
