"""Which frames are worth keeping, and worth a person's time. Nothing here reads a clock or a disk."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from counting.sizing import Rgb, Size, resize
from crowdgauge.retraining.frame_store import KeptFrame

BLOCK_S = 3 * 3600
HOLD_OUT_EVERY = 5  # blocks. A day has eight, so the held-out ones move through its hours
LOOK = Size(48, 27)
CHANGED_LEVEL, CHANGED_CELLS = 16, 6

Kind = tuple[str, int, int, bool]


def held_out(time: float) -> bool:
    """By time alone, since frames that are minutes apart show the same people."""
    return int(time // BLOCK_S) % HOLD_OUT_EVERY == 0


def kind(camera: str, time: float, people: float, alerting: bool) -> Kind:
    """A camera, a part of the day, a size of crowd by doublings, and whether it was in alert."""
    return camera, int(time % 86400 // BLOCK_S), round(math.log2(1 + people)), bool(alerting)


def kind_of(frame: KeptFrame) -> Kind:
    return kind(frame.camera, frame.time, frame.people, frame.alerting)


def look_of(rgb: Rgb) -> bytes:
    return cv2.cvtColor(resize(rgb, LOOK), cv2.COLOR_RGB2GRAY).tobytes()


def seen_before(look: bytes, others: Sequence[bytes]) -> bool:
    """Nearly the same picture as one of the others, apart from its brightness."""
    cells = np.frombuffer(b"".join([look, *others]), np.uint8).reshape(-1, len(look)).astype(np.float32)
    change = cells[1:] - cells[0]
    change -= np.median(change, axis=1, keepdims=True) if others else 0
    return bool(((np.abs(change) > CHANGED_LEVEL).sum(axis=1) < CHANGED_CELLS).any())


def surplus(frames: Sequence[KeptFrame], oldest: float, quota: int) -> list[str]:
    """The frames that are too old, and then the oldest of the commonest kinds until the rest fit. None is labelled."""
    going = [frame for frame in frames if not frame.labelled and frame.time < oldest]
    excess = sum(frame.bytes for frame in frames) - sum(frame.bytes for frame in going) - quota
    newer, ranked = Counter[Kind](), []
    for frame in sorted(frames, key=lambda frame: -frame.time):
        newer[kind_of(frame)] += 1
        if not frame.labelled and frame.time >= oldest:
            ranked.append((-newer[kind_of(frame)], frame.time, frame.id, frame))
    for *_, frame in sorted(ranked, key=lambda entry: entry[:3]):
        if excess <= 0:
            break
        going.append(frame)
        excess -= frame.bytes
    return [frame.id for frame in going]


def most_useful(frames: Sequence[KeptFrame]) -> Iterator[KeptFrame]:
    """Unlabelled frames: first those that the model doubts, of cameras and kinds that have few labels.

    Each camera also needs held-out labels, about one for every three, or the gate cannot judge it.
    """
    of_kind, of_side = Counter[Kind](), Counter[tuple[str, bool]]()

    def note(frame: KeptFrame) -> None:
        of_kind[kind_of(frame)] += 1
        of_side[frame.camera, frame.held_out] += 3 if frame.held_out else 1

    def worth(frame: KeptFrame) -> float:
        interest = (1 + frame.doubt + frame.alerting) * (0.3 + min(frame.people, 10) / 10)
        return interest / (1 + of_kind[kind_of(frame)]) / (1 + of_side[frame.camera, frame.held_out])

    for frame in filter(lambda frame: frame.labelled, frames):
        note(frame)
    queue = sorted((-worth(frame), index) for index, frame in enumerate(frames) if not frame.labelled)
    while queue:  # a worth only falls, so one that is still true at the top is the greatest
        claimed, index = heapq.heappop(queue)
        if (now := -worth(frames[index])) > claimed:
            heapq.heappush(queue, (now, index))
        else:
            yield frames[index]
            note(frames[index])
