"""The step from frames to readings, which a live worker and a replay share."""

from collections.abc import Iterator, Sequence

import numpy as np

from counting.counter import Counter
from counting.runtimes.protocol import Density
from crowdgauge.store.status import ZoneStatus
from crowdgauge.worker.pipeline import CameraPipeline
from ingest.orientation import count_turned
from ingest.slots import Frame


def count_frames(
    counter: Counter, batch: Sequence[tuple[CameraPipeline, Frame]]
) -> Iterator[tuple[CameraPipeline, Frame, tuple[dict[str, ZoneStatus], Density]]]:
    """What each pipeline has to publish, for the frames that give a reading."""
    maps = counter.runtime.density([frame.rgb for _, frame in batch])
    for (pipeline, frame), density in zip(batch, maps, strict=True):
        if not np.isfinite(density.sum()):
            pipeline.reject("the model's output is not a number")
            continue
        on_trial = pipeline.wants_turned_counts(frame)
        turned = count_turned(frame.rgb, counter.density, counter.bundle.stride) if on_trial else []
        if seen := pipeline.observe(frame, density, turned):
            yield pipeline, frame, seen
