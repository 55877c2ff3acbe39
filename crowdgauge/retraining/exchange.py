"""Labels from other tools into the frame store, and the frame store as a folder that they and `adapt` can read."""

import logging
import time
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from counting.counter import Counter
from counting.errors import InputError
from counting.pictures import read_picture, to_jpeg
from crowdgauge.retraining.frame_selection import HOLD_OUT_EVERY
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame, frame_id
from train.data.exports import write_labels
from train.data.sample import Points, Sample

log = logging.getLogger(__name__)

SURELY_SOMEBODY = 3
ROUNDING_PX = 0.75


class Imported(NamedTuple):
    labelled: int
    outdated: int  # left out, since the site's own label is the newer
    deleted: int  # left out, since someone deleted the frame


def finished(samples: Sequence[Sample], counter: Counter) -> list[Sample]:
    """CVAT and COCO list a picture that nobody opened just as they do an empty one, and it would teach "nobody"."""
    skipped = [s for s in samples if not len(s.heads_xy) and counter.count(s.picture).people >= SURELY_SOMEBODY]
    for sample in skipped:
        log.warning("%s: taken as unlabelled, since it has no points and the model sees people in it", sample.picture)
    return [sample for sample in samples if sample not in skipped]


def import_labels(
    frame_store: FrameStore, samples: Sequence[Sample], taken_by: tuple[str, int] | None, overwrite: bool = False
) -> Imported:
    """`taken_by` is a camera and its input size. A picture from `export_frames` needs none: it is a known frame.

    The others carry no times, so the last fifth in the order of their names is the block that is held out.
    """
    known, deleted = {frame.id for frame in frame_store.frames()}, frame_store.deleted()
    by_id, jpegs = dict[str, Sample](), dict[str, bytes]()
    for sample in samples:  # of two labels for one picture, the later is the correction
        if (id := frame_id(sample.picture.read_bytes())) not in known and id not in deleted:
            jpeg = to_jpeg(read_picture(sample.picture), 95)  # upright, and without its metadata
            jpegs[id := frame_id(jpeg)] = jpeg
        if len(sample.heads_xy) or id not in by_id:
            by_id[id] = sample
    new = sorted(by_id.keys() - known - deleted, key=lambda id: _name_order(by_id[id].picture))
    if new and not taken_by:
        raise InputError(f"{by_id[new[0]].picture} is not one of the site's frames; name its camera with --camera")

    labels, exchanged, taken, outdated = frame_store.labels(), frame_store.exchanged(), list(new), 0
    for id, heads in ((id, sample.heads_xy) for id, sample in by_id.items() if id in known):
        if id in labels and not len(heads) and len(labels[id]):  # it was passed over in the other tool
            continue
        if id in labels and not _same(heads, labels[id]) and not overwrite:
            corrected = any(_same(heads, earlier) for earlier in frame_store.earlier_labels(id))
            if corrected or id not in exchanged:
                outdated += 1
                continue
        frame_store.label(id, heads)
        taken.append(id)
    first_held = len(new) - round(len(new) / HOLD_OUT_EVERY)
    for index, id in enumerate(new):
        assert taken_by
        (camera, pixels), heads = taken_by, by_id[id].heads_xy
        frame = KeptFrame(id, camera, time.time(), index >= first_held, pixels, len(jpegs[id]), len(heads))
        frame_store.add(frame, jpegs[id], heads_xy=heads)
    frame_store.mark_exchanged(taken)
    return Imported(len(taken), outdated, len(by_id.keys() & deleted - known))


def _name_order(picture: Path) -> tuple[Path, int, str]:
    return picture.parent, len(picture.name), picture.name


def _same(heads_xy: Points, others_xy: Points) -> bool:
    """Other tools reorder and round the points."""
    if len(heads_xy) != len(others_xy) or not len(heads_xy):
        return len(heads_xy) == len(others_xy)
    return bool(max(KDTree(a).query(b)[0].max() for a, b in permutations((heads_xy, others_xy))) <= ROUNDING_PX)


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
