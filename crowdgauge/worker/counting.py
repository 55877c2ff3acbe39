"""The step from frames to readings, which a live worker and a replay share."""

from collections.abc import Iterator, Sequence

import numpy as np

from counting.counter import Counter
from counting.runtimes.protocol import Density, Runtime
from crowdgauge.store.status import ZoneStatus
from crowdgauge.worker.pipeline import CameraPipeline
from crowdgauge.worker.window import density_outside_masks
from ingest.orientation import count_turned
from ingest.slots import Frame


def count_frames(
    counter: Counter, batch: Sequence[tuple[CameraPipeline, Frame]]
) -> Iterator[tuple[CameraPipeline, Frame, tuple[dict[str, ZoneStatus], Density]]]:
    """What each pipeline has to publish, for the frames that give a reading."""
    for (pipeline, frame), density in zip(batch, _maps(counter.runtime, batch), strict=True):
        if not np.isfinite(density.sum()):
            pipeline.reject("the model's output is not a number")
            continue
        on_trial = pipeline.wants_turned_counts(frame)
        turned = count_turned(frame.rgb, counter.density, counter.bundle.stride) if on_trial else []
        if seen := pipeline.observe(frame, density, turned):
            yield pipeline, frame, seen


def _maps(runtime: Runtime, batch: Sequence[tuple[CameraPipeline, Frame]]) -> list[Density]:
    """A GPU counts whole frames, since it needs an engine for each size and gains more from its batches."""
    if runtime.batch > 1:
        return runtime.density([frame.rgb for _, frame in batch])
    return [density_outside_masks(runtime, frame.rgb, pipeline.config.masks) for pipeline, frame in batch]
