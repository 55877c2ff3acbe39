"""Telling a frozen picture from a quiet place, even while the camera's clock runs on over it."""

import cv2
import numpy as np

from ingest.edges import Floats, Grey, shrink

FROZEN_AFTER_S = 30
MOTION_LEVEL = 12
MIN_CROWD = 5
MIN_MOVING_SHARE = 0.25  # of the people; a clock lies over fewer
# Shares of the pixels that differ at all from one keyframe to the next. A live sensor's noise changes 45% and more.
NO_NOISE = 0.2
LOST_NOISE = 0.6  # of what is usual for the camera
CLIPPED = 8  # grey levels from black or white, where there is no noise
MIN_KEYFRAMES = 2


class FreezeDetector:
    """A picture is still if its people do not move, or if it has lost its sensor's noise.

    A frozen picture that is encoded afresh differs a little between keyframes, but by far less than it did when live.
    """

    def __init__(self) -> None:
        self._anchor: Grey | None = None  # the picture in which someone last moved
        self._moved_at = self._crowd_since = 0.0
        self._keyframe: tuple[Grey, int] | None = None
        self._noisy_at, self._quiet_keyframes = 0.0, 0
        self._usual_noise = 0.0

    def still_for_s(self, grey: Grey, density: Floats, keyframes: int, now: float) -> float:
        people = float(density.sum())
        if self._anchor is None:
            self._crowd_since = self._noisy_at = now
        if self._anchor is None or _moving_people(grey, self._anchor, density) > max(MIN_MOVING_SHARE * people, 0.3):
            self._anchor, self._moved_at = grey, now
        if people < MIN_CROWD:  # the few may be posters or false positives
            self._crowd_since = now
        self._follow_noise(grey, keyframes, now)
        noiseless_since = self._noisy_at if self._quiet_keyframes >= MIN_KEYFRAMES else now
        return now - max(self._moved_at, min(self._crowd_since, noiseless_since))

    def _follow_noise(self, grey: Grey, keyframes: int, now: float) -> None:
        """Between keyframes, an encoder may repeat every block of a still scene."""
        if self._keyframe and self._keyframe[1] == keyframes:
            return
        before, self._keyframe = self._keyframe, (grey, keyframes)
        if before is None:
            return
        difference = cv2.absdiff(grey, before[0])[(grey > CLIPPED) & (grey < 255 - CLIPPED)]
        noise = np.count_nonzero(difference) / max(difference.size, 1)
        if np.count_nonzero(difference > MOTION_LEVEL) > difference.size / 2:  # other light brings other noise
            self._usual_noise = 0
        elif noise < max(NO_NOISE, LOST_NOISE * self._usual_noise):
            self._quiet_keyframes += 1
            return
        else:
            self._usual_noise += 0.1 * (noise - self._usual_noise)
        self._noisy_at, self._quiet_keyframes = now, 0


def _moving_people(grey: Grey, before: Grey, density: Floats) -> float:
    changed = cv2.dilate((cv2.absdiff(grey, before) > MOTION_LEVEL).view(np.uint8), np.ones((5, 5), np.uint8))
    return float(density[shrink(changed.astype(np.float32), density.shape[::-1]) > 0].sum())
