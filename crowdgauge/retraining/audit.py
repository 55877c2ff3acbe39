"""How wrong the live model is on each camera, by the labelled frames that it never learned from."""

import time
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from counting.counter import Counter
from counting.runtimes.protocol import Density
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame, at_input_size
from train.scores import score

COUNTING_S = 0.5  # for each request, since the cameras share this counter


class Audit:
    def __init__(self, frame_store: FrameStore) -> None:
        self._frame_store = frame_store
        self._counted: dict[tuple[str, str], float] = {}

    def advance(self, counter: Counter) -> dict[str, Any]:
        """Counts a few more frames. Ask again until none is `pending`."""
        version, learned = counter.bundle.version, set(counter.bundle.card.get("site_frames", ()))
        labels, frames = self._frame_store.labels(), self._frame_store.frames()
        fair = [frame for frame in frames if frame.id in labels and frame.id not in learned]
        deadline = time.monotonic() + COUNTING_S
        for frame in (frame for frame in fair if (version, frame.id) not in self._counted):
            if time.monotonic() < deadline and (jpeg := self._frame_store.jpeg(frame.id)):
                self._counted[version, frame.id] = float(density_of(counter, frame, jpeg).sum())
        cameras: dict[str, dict[str, Any]] = defaultdict(
            lambda: {"kept": 0, "labelled": 0, "held_out": 0, "frames": []}
        )
        for frame in frames:
            row = cameras[frame.camera]
            row["kept"] += 1
            row["labelled"] += frame.id in labels
            row["held_out"] += frame.id in labels and frame.held_out
            if frame.id in labels and (version, frame.id) in self._counted:
                counted = round(self._counted[version, frame.id], 1)
                row["frames"].append({"id": frame.id, "counted": counted, "true": len(labels[frame.id])})
        for row in (row for row in cameras.values() if row["frames"]):
            row["scores"] = asdict(score(*([each[key] for each in row["frames"]] for key in ("counted", "true"))))
        pending = sum((version, frame.id) not in self._counted for frame in fair)
        return {"model": counter.bundle.name, "cameras": cameras, "pending": pending}


def density_of(counter: Counter, frame: KeptFrame, jpeg: bytes) -> Density:
    return counter.count_fitted(at_input_size(frame, jpeg)).density
