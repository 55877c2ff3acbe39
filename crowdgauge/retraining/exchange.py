"""Labels from other tools into the frame store, and the frame store as a folder that they and `adapt` can read."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from counting.counter import Counter
from counting.errors import InputError
from counting.pictures import read_picture, to_jpeg
from crowdgauge.retraining.frame_selection import HOLD_OUT_EVERY
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame, frame_id
from train.data.exports import write_labels
from train.data.sample import Sample

log = logging.getLogger(__name__)

SURELY_SOMEBODY = 3


def finished(samples: Sequence[Sample], counter: Counter) -> list[Sample]:
    """CVAT and COCO list a picture that nobody opened just as they do an empty one, and it would teach "nobody"."""
    skipped = [s for s in samples if not len(s.heads_xy) and counter.count(s.picture).people >= SURELY_SOMEBODY]
    for sample in skipped:
        log.warning("%s: taken as unlabelled, since it has no points and the model sees people in it", sample.picture)
    return [sample for sample in samples if sample not in skipped]


def import_labels(frame_store: FrameStore, samples: Sequence[Sample], taken_by: tuple[str, int] | None) -> None:
    """`taken_by` is a camera and its input size. A picture from `export_frames` needs none: it is a known frame.

    The others carry no times, so the last fifth in the order of their names is the block that is held out.
    """
    known, labelled = {frame.id for frame in frame_store.frames()}, frame_store.labels()
    ids = {sample: frame_id(sample.picture.read_bytes()) for sample in samples}
    new = [sample for sample in samples if ids[sample] not in known]
    new.sort(key=lambda sample: (sample.picture.parent, len(sample.picture.name), sample.picture.name))
    if new and not taken_by:
        raise InputError(f"{new[0].picture} is not one of the site's frames; name its camera with --camera")
    jpegs = [to_jpeg(read_picture(sample.picture), 95) for sample in new]  # upright, and without their metadata
    for sample in (sample for sample in samples if ids[sample] in known):
        if len(sample.heads_xy) or ids[sample] not in labelled:  # one that was passed over there keeps its label
            frame_store.label(ids[sample], sample.heads_xy)
    first_held = len(new) - round(len(new) / HOLD_OUT_EVERY)
    for index, (sample, jpeg) in enumerate(zip(new, jpegs, strict=True)):
        assert taken_by
        (camera, pixels), people = taken_by, len(sample.heads_xy)
        frame = KeptFrame(frame_id(jpeg), camera, time.time(), index >= first_held, pixels, len(jpeg), people)
        frame_store.add(frame, jpeg, heads_xy=sample.heads_xy)


def export_frames(frame_store: FrameStore, frames: Sequence[KeptFrame], folder: Path) -> dict[str, Sample]:
    """Every frame that is still there, by id. One with no label has no heads here, and no entry in the label file."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    labels, samples = frame_store.labels(), {}
    for frame in frames:
        if jpeg := frame_store.jpeg(frame.id):
            (path := folder / f"{frame.id}.jpg").write_bytes(jpeg)
            heads = labels.get(frame.id, np.zeros((0, 2), np.float32))
            samples[frame.id] = Sample(path, heads, input_pixels=frame.input_pixels)
    write_labels(folder, {samples[id].picture.name: heads for id, heads in labels.items() if id in samples})
    return samples
