"""One newest-frame slot for each camera, emptied fairly."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ingest.edges import Grey, thumbnail


@dataclass(frozen=True, slots=True, eq=False)
class PicturePair:
    """A sample and the picture a moment after it, in grey."""

    first: NDArray[np.uint8]
    second: NDArray[np.uint8]
    gap_s: float


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    rgb: NDArray[np.uint8]
    source_size: tuple[int, int]
    received: float  # on the monotonic clock
    keyframes: int  # how many the camera has sent so far
    late: bool = False  # it shows the past
    pair: PicturePair | None = None  # for measuring motion
    grey: Grey = field(init=False)  # the thumbnail that every check looks at

    def __post_init__(self) -> None:
        object.__setattr__(self, "grey", thumbnail(self.rgb))


class Slots[Key: Hashable]:
    """A camera keeps its place in the line when its frame is replaced, so all are served in turn."""

    def __init__(self) -> None:
        self._waiting: dict[Key, Frame] = {}
        self._changed = threading.Condition()

    def put(self, camera: Key, frame: Frame) -> bool:
        """Never blocks. True if an uncounted frame was dropped for this one."""
        with self._changed:
            replaced = camera in self._waiting
            self._waiting[camera] = frame
            self._changed.notify()
        return replaced

    def take(self, max_frames: int, timeout_s: float) -> list[tuple[Key, Frame]]:
        """The camera that has waited longest, and others whose frames have the same size."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting, timeout_s):
                return []
            shape = next(iter(self._waiting.values())).rgb.shape
            cameras = [camera for camera, frame in self._waiting.items() if frame.rgb.shape == shape][:max_frames]
            return [(camera, self._waiting.pop(camera)) for camera in cameras]
