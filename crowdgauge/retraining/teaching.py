"""Having the teacher label a site's pictures, as many as there is time for."""

import logging
import time
from collections import Counter as Tally
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from counting.counter import Counter
from counting.errors import InputError
from counting.heads import propose_heads
from counting.pictures import jpeg_size, to_jpeg
from crowdgauge.retraining.exchange import finished
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame, at_input_size
from crowdgauge.video_reader import FileVideoReader
from ingest.edges import thumbnail
from ingest.health import picture_fault
from train.data.datasets import looks_labelled
from train.data.sample import Points, Sample, as_points
from train.data.selection import select
from train.data.site import SitePictures
from train.data.unlabelled import Still, find_stills, load_still
from train.recipe import Labelled, Pictures
from train.teacher.labelling import teacher_density

log = logging.getLogger(__name__)


MIN_PICTURES, MAX_PICTURES = 10, 400  # however short or long the time
JUDGED_BY = range(3, 9)  # frames of a camera that a person has labelled
MARGIN_PEOPLE = 0.5


def read_site_pictures(
    data: Path, split: str, unlabelled: Path | None, base: Counter, scratch: Path, deadline: float
) -> SitePictures:
    """What `adapt` was given. If `data` has no labels, the teacher labels it until `deadline`."""
    more = find_stills([Pictures(path=unlabelled)], FileVideoReader()) if unlabelled else []
    if not data.exists():
        raise InputError(f"{data}: no such file or folder")
    if not looks_labelled(data):
        if not (
            samples := _label_stills(find_stills([Pictures(path=data)], FileVideoReader()) + more, scratch, deadline)
        ):
            raise InputError(f"{data}: its pictures are too dark, blank or blurred to count")
        if not any(len(sample.heads_xy) for sample in samples):
            raise InputError(f"{data}: the teacher sees nobody in these pictures, so there is nothing to learn")
        return SitePictures(model_labelled=samples)
    if not (samples := finished(select(Labelled(path=data, split=split)), base)):
        raise InputError(f"{data}: no picture has a point on it")
    return SitePictures(samples, unlabelled=more)


def _label_stills(stills: Sequence[Still], folder: Path, deadline: float) -> list[Sample]:
    """Writes the pictures to `folder`. They are chosen from all over `stills`, and come back in their order."""
    samples = {}
    for number in _until(deadline, np.random.default_rng(0).permutation(len(stills)).tolist()):
        if picture_fault(thumbnail(rgb := load_still(stills[number]))):
            continue  # it would teach that a crowd in the dark is nobody
        (path := folder / f"{number}.jpg").write_bytes(to_jpeg(rgb, 95))
        heads = as_points(propose_heads(teacher_density(rgb)) * rgb.shape[1::-1])
        samples[number] = Sample(path, heads, input_pixels=rgb.shape[0] * rgb.shape[1])
    return [samples[number] for number in sorted(samples)]


def label_kept_frames(frame_store: FrameStore, deadline: float) -> None:
    frames, done = frame_store.frames(), frame_store.model_labels()
    cameras = {frame.camera for frame in frames if not frame.labelled}
    judging = [frame for camera in sorted(cameras) for frame in _judging(frames, camera)]
    waiting = [frame for frame in (*judging, *_in_turn(frames)) if frame.id not in done]
    for frame in _until(deadline, waiting):
        if jpeg := frame_store.jpeg(frame.id):
            heads = propose_heads(teacher_density(at_input_size(frame, jpeg))) * jpeg_size(jpeg)
            frame_store.model_label(frame.id, as_points(heads))


def trusted_model_labels(frame_store: FrameStore, base: Counter) -> dict[str, Points]:
    """Of the frames that no person has labelled, on cameras where people's labels do not show the teacher to be worse
    than the base model."""
    frames, labels, taught = frame_store.frames(), frame_store.labels(), frame_store.model_labels()
    cameras = {frame.camera for frame in frames if frame.id in taught}
    trusted = {name for name in cameras if _is_trusted(frame_store, _judging(frames, name), labels, taught, base)}
    for camera in sorted(cameras - trusted):
        log.warning(
            "%s: by its labelled frames, the teacher counts worse than %s; its labels are not used",
            camera,
            base.bundle.name,
        )
    return {f.id: taught[f.id] for f in frames if f.id in taught and f.id not in labels and f.camera in trusted}


def _is_trusted(
    frame_store: FrameStore,
    frames: Sequence[KeptFrame],
    labels: Mapping[str, Points],
    taught: Mapping[str, Points],
    base: Counter,
) -> bool:
    errors = [
        np.subtract((len(taught[frame.id]), base.count_fitted(rgb).people), len(labels[frame.id]))
        for frame in frames
        if frame.id in taught and frame.id in labels and (rgb := frame_store.picture(frame)) is not None
    ]
    if len(errors) < JUDGED_BY[0]:
        return True
    teachers, bases = np.abs(errors).mean(axis=0)
    return bool(teachers <= bases + MARGIN_PEOPLE)


def _judging(frames: Sequence[KeptFrame], camera: str) -> list[KeptFrame]:
    return [frame for frame in frames if frame.camera == camera and frame.labelled][-JUDGED_BY[-1] :]


def _in_turn(frames: Sequence[KeptFrame]) -> list[KeptFrame]:
    """The unlabelled ones: each camera's newest, then each one's second newest. Held-out frames get a turn of their
    own, at half the rate, since nothing is promoted without them."""
    taken, turns = Tally[tuple[str, bool]](), {}
    for frame in reversed(frames):
        if not frame.labelled:
            turns[frame] = taken[frame.camera, frame.held_out] * (2 if frame.held_out else 1)
            taken[frame.camera, frame.held_out] += 1
    return sorted(turns, key=turns.__getitem__)


def _until[Item](deadline: float, items: Iterable[Item]) -> Iterator[Item]:
    for number, item in enumerate(items):
        if number >= MAX_PICTURES or (number >= MIN_PICTURES and time.monotonic() > deadline):
            return
        if number % MIN_PICTURES == 0:
            log.info("the teacher is labelling pictures: %d so far", number)
        yield item
