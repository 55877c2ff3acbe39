"""Whether a camera still points where its zones were drawn."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from ingest.health import Grey

Outline = NDArray[np.float32]

OUTLINE = (96, 54)
WINDOW = np.sqrt(cv2.createHanningWindow(OUTLINE, cv2.CV_32F))
MOVED_CELLS = 3  # about 3% of the picture's width
MATCH, NO_MATCH = 0.12, 0.05  # heights of the phase-correlation peak
SHIFTED_FOR_S = 6
UNRECOGNISED_FOR_S = 180  # longer than a train stands
QUIET_PEOPLE = 10
LEARNING_S = 600


def outline(grey: Grey) -> Outline:
    """Where the edges are, whichever side is brighter, so that the switch to infrared changes little."""
    small = cv2.resize(cv2.blur(grey, (3, 3)), OUTLINE)
    edges = cv2.magnitude(cv2.Sobel(small, cv2.CV_32F, 1, 0), cv2.Sobel(small, cv2.CV_32F, 0, 1))
    return np.asarray(cv2.sqrt(edges), np.float32)


class Aim:
    """Compares each picture with the scene's edges averaged over time, in which people fade out.

    The camera has moved if the scene is found somewhere else, and stays there. A crowd or a train only hides
    the scene, which proves nothing; a nearly empty place that stays unrecognisable for minutes does.
    """

    def __init__(self, scene: Outline | None = None, moved: bool = False) -> None:
        self.scene, self.moved = scene, moved
        self._learned = 0 if scene is None else math.inf
        self._last: float | None = None
        self._shift, self._shifted_s, self._unrecognised_s = (0, 0), 0.0, 0.0

    def see(self, grey: Grey, people: float, now: float) -> None:
        elapsed, self._last = min(now - (self._last or now), 5), now
        seen = outline(grey)
        if self.scene is None:
            self.scene = seen
        if self.moved:
            return
        peaks = _correlate(self.scene, seen)
        in_place = float(np.roll(peaks, (1, 1), (0, 1))[:3, :3].max())
        _, best, _, (x, y) = cv2.minMaxLoc(peaks)
        shift = min(x, x - OUTLINE[0], key=abs), min(y, y - OUTLINE[1], key=abs)

        elsewhere = best > max(MATCH, 2.5 * in_place) and math.hypot(*shift) >= MOVED_CELLS
        self._shifted_s = self._shifted_s + elapsed if elsewhere and math.dist(shift, self._shift) < 2 else 0
        self._shift = shift
        lost = in_place < NO_MATCH and people < QUIET_PEOPLE
        self._unrecognised_s = self._unrecognised_s + elapsed if lost else 0
        self.moved = self._shifted_s >= SHIFTED_FOR_S or self._unrecognised_s >= UNRECOGNISED_FOR_S
        if in_place >= max(NO_MATCH, best):
            self._learned += 1
            self.scene = self.scene + (seen - self.scene) * max(1 / (self._learned + 1), elapsed / LEARNING_S)


def _correlate(scene: Outline, seen: Outline) -> Outline:
    first, second = (cv2.dft((each - each.mean()) * WINDOW, flags=cv2.DFT_COMPLEX_OUTPUT) for each in (scene, seen))
    cross = cv2.mulSpectrums(second, first, 0, conjB=True).view(np.complex64)
    whitened = (cross / (np.abs(cross) + 1e-6)).view(np.float32)
    return np.asarray(cv2.idft(whitened, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE), np.float32)
