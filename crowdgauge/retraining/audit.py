"""How wrong the live model is on each camera, by the labelled frames that it never learned from."""

import time
from collections import defaultdict
from dataclasses import dataclass

from counting.counter import Counter
from counting.runtimes.protocol import Density
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame, at_input_size
from train.scores import score

COUNTING_S = 0.5  # for each request, since the cameras share this counter
LOW_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class ScoredFrame:
    id: str
    counted: float
    true: int


@dataclass(frozen=True, slots=True)
class CameraError:
    frames: int
    mean_people: float
    mae: float
    bias: float
    reads_low: bool
    worst: ScoredFrame


@dataclass(frozen=True, slots=True)
class CameraAudit:
    camera: str
    kept: int
    labelled: int
    held_out: int
    error: CameraError | None


class Audit:
    def __init__(self, frame_store: FrameStore) -> None:
        self._frame_store = frame_store
        self._counted: dict[tuple[str, str], float] = {}

    def advance(self, counter: Counter) -> tuple[list[CameraAudit], int]:
        """Counts a few more frames, and says how many are still to be counted."""
        version, learned = counter.bundle.version, set(counter.bundle.card.get("site_frames", ()))
        labels, by_camera = self._frame_store.labels(), defaultdict[str, list[KeptFrame]](list)
        deadline, pending = time.monotonic() + COUNTING_S, 0
        for frame in self._frame_store.frames():
            by_camera[frame.camera].append(frame)
            if frame.id in labels and frame.id not in learned and (version, frame.id) not in self._counted:
                if time.monotonic() > deadline:
                    pending += 1
                elif jpeg := self._frame_store.jpeg(frame.id):
                    self._counted[version, frame.id] = round(float(density_of(counter, frame, jpeg).sum()), 1)
        audits = []
        for camera, frames in by_camera.items():
            labelled = [frame for frame in frames if frame.id in labels]
            scored = [
                ScoredFrame(frame.id, self._counted[version, frame.id], len(labels[frame.id]))
                for frame in labelled
                if (version, frame.id) in self._counted
            ]
            held_out = sum(frame.held_out for frame in labelled)
            audits.append(CameraAudit(camera, len(frames), len(labelled), held_out, _error(scored) if scored else None))
        return audits, pending


def density_of(counter: Counter, frame: KeptFrame, jpeg: bytes) -> Density:
    return counter.count_fitted(at_input_size(frame, jpeg)).density


def _error(frames: list[ScoredFrame]) -> CameraError:
    scores = score([frame.counted for frame in frames], [frame.true for frame in frames])
    reads_low = scores.bias < -LOW_SHARE * scores.mean_people - 0.5
    worst = max(frames, key=lambda frame: abs(frame.counted - frame.true))
    return CameraError(len(frames), scores.mean_people, scores.mae, scores.bias, bool(reads_low), worst)
