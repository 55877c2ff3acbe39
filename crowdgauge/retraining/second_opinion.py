"""How the serving model's counts compare with the teacher's, camera by camera."""

import json
from collections.abc import Mapping, Sized
from pathlib import Path

from counting.counter import Counter
from counting.files import write_atomically
from crowdgauge.retraining.frame_store import FrameStore

FORMAT = 1
FILE = Path("retraining", "second-opinion.json")
FRAMES = 12  # of each camera: the newest that the model has not learned from
MIN_PEOPLE = 25  # in all of them; with fewer, a gap is chance


def compare_with_teacher(frame_store: FrameStore, taught: Mapping[str, Sized], serving: Counter) -> dict[str, float]:
    """For each camera, the share by which the serving model reads higher; below zero, it reads low."""
    learned = set(serving.bundle.card.get("site_frames", ()))
    frames = [frame for frame in frame_store.frames() if frame.id in taught and frame.id not in learned]
    gaps = {}
    for camera in sorted({frame.camera for frame in frames}):
        newest = [frame for frame in frames if frame.camera == camera][-FRAMES:]
        pictures = {frame.id: rgb for frame in newest if (rgb := frame_store.picture(frame)) is not None}
        if (people := sum(len(taught[id]) for id in pictures)) >= MIN_PEOPLE:
            counted = sum(count.people for count in serving.map(serving.count_fitted, pictures.values()))
            gaps[camera] = round(counted / people - 1, 3)
    return gaps


def write_gaps(data_dir: Path, model_version: str, gaps: Mapping[str, float]) -> None:
    write_atomically(data_dir / FILE, json.dumps({"v": FORMAT, "model": model_version, "gaps": gaps}).encode())


def read_gaps(data_dir: Path, model_version: str) -> dict[str, float]:
    """None are known of another model than the one that was compared."""
    try:
        stored = json.loads((data_dir / FILE).read_bytes())
        return dict(stored["gaps"]) if (stored["v"], stored["model"]) == (FORMAT, model_version) else {}
    except OSError, ValueError, LookupError, TypeError:
        return {}
