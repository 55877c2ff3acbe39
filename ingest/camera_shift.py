"""Whether a camera still points where its zones were drawn."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from ingest.edges import Floats, Grey
from ingest.health import OVERLAY_ROWS

OUTLINE = (96, 54)
WINDOW = np.sqrt(cv2.createHanningWindow(OUTLINE, cv2.CV_32F))
IN_PLACE, NOWHERE = 0.1, 0.045  # heights of the phase-correlation peak
SEARCH_SIZE = (512, 288)
MOVED_PX = 0.03 * SEARCH_SIZE[0]
MIN_LANDMARKS = 18
SIGHTINGS = 3
SEARCH_EVERY_S, CONFIRM_EVERY_S = 30, 2
UNRECOGNISED_FOR_S = 300  # longer than a train stands
QUIET_PEOPLE = 10
LEARNING_S = 600
MAX_STEP_S = 5


class View(NamedTuple):
    outline: Floats  # the scene's edges averaged over time, in which people fade out
    landmarks: Floats  # (n, 2)
    descriptors: NDArray[np.uint8]  # (n, 32)


class CameraShiftDetector:
    """A cheap test says whether the scene is in its place. Only when it is not do we search for it elsewhere.

    The camera has moved if the scene is found elsewhere, and stays there, until it is back in place.
    A crowd or a train only hides the scene, which proves nothing; a nearly empty place that stays unrecognisable
    for minutes does.
    """

    def __init__(self, view: View | None = None, moved: bool = False) -> None:
        self.view, self.moved = view, moved
        self._pictures = 1 if view is None else math.inf
        self._last: float | None = None
        self._search_at = self._refresh_at = -math.inf
        self._sightings: list[float] = []
        self._unrecognised_s = 0.0
        self._returns = 0

    def see(self, rgb: NDArray[np.uint8], grey: Grey, people: float, now: float) -> None:
        elapsed = min(now - (self._last or now), MAX_STEP_S)
        self._last = now
        outline = _outline(grey)
        if self.view is None:
            self.view = View(outline, *_landmarks(rgb))
        peaks = _correlate(self.view.outline, outline)
        match = float(peaks[np.ix_((-1, 0, 1), (-1, 0, 1))].max())
        if self.moved:
            is_back = match >= IN_PLACE and _slide(peaks) < MOVED_PX
            self._returns = self._returns + 1 if is_back else 0
            if self._returns < SIGHTINGS:
                return
            self._returns = 0
        lost = match < NOWHERE and people < QUIET_PEOPLE
        self._unrecognised_s = self._unrecognised_s + elapsed if lost else 0
        if match >= IN_PLACE:
            self._sightings = []
            self._search_at = min(self._search_at, now + 2 * CONFIRM_EVERY_S)
            self._learn(self.view, rgb, outline, elapsed, now)
        elif now >= self._search_at:
            shift = _slide(peaks) or _displacement(self.view, rgb)
            steady = [earlier for earlier in self._sightings if abs(earlier - shift) < MOVED_PX / 2]
            self._sightings = [*steady, shift] if shift >= MOVED_PX else []
            self._search_at = now + (CONFIRM_EVERY_S if self._sightings else SEARCH_EVERY_S)
        self.moved = len(self._sightings) >= SIGHTINGS or self._unrecognised_s >= UNRECOGNISED_FOR_S

    def _learn(self, view: View, rgb: NDArray[np.uint8], outline: Floats, elapsed: float, now: float) -> None:
        self._pictures += 1
        weight = max(1 / self._pictures, elapsed / LEARNING_S)
        self.view = view._replace(outline=view.outline + (outline - view.outline) * np.float32(weight))
        if now >= self._refresh_at:  # landmarks look different by night
            self.view = View(self.view.outline, *_landmarks(rgb))
            self._refresh_at = now + LEARNING_S


def _outline(grey: Grey) -> Floats:
    """Where the edges are, whichever side is brighter, so that the switch to infrared changes little."""
    small = cv2.resize(cv2.blur(grey[OVERLAY_ROWS:-OVERLAY_ROWS], (3, 3)), OUTLINE)
    return np.asarray(np.sqrt(cv2.magnitude(cv2.Sobel(small, cv2.CV_32F, 1, 0), cv2.Sobel(small, cv2.CV_32F, 0, 1))))


def _correlate(scene: Floats, seen: Floats) -> Floats:
    first, second = (cv2.dft((each - each.mean()) * WINDOW, flags=cv2.DFT_COMPLEX_OUTPUT) for each in (scene, seen))
    cross = cv2.mulSpectrums(second, first, 0, conjB=True).view(np.complex64)
    peaks = cv2.idft((cross / (np.abs(cross) + 1e-6)).view(np.float32), flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)
    return np.asarray(peaks, np.float32)


def _slide(peaks: Floats) -> float:
    """How far the whole scene has slid, in search pixels. This needs no landmarks, but fails once it turns too."""
    _, best, _, (x, y) = cv2.minMaxLoc(peaks)
    cells = math.hypot(min(x, OUTLINE[0] - x), min(y, OUTLINE[1] - y))
    return cells * SEARCH_SIZE[0] / OUTLINE[0] if best >= IN_PLACE else 0


def _landmarks(rgb: NDArray[np.uint8]) -> tuple[Floats, NDArray[np.uint8]]:
    grey = cv2.blur(cv2.cvtColor(cv2.resize(rgb, SEARCH_SIZE), cv2.COLOR_RGB2GRAY), (3, 3))
    finder = cv2.ORB.create(500, nlevels=3, edgeThreshold=16, fastThreshold=8)
    points, descriptors = finder.detectAndCompute(grey, None)
    if not points:
        return np.zeros((0, 2), np.float32), np.zeros((0, 32), np.uint8)
    return np.array([point.pt for point in points], np.float32), np.asarray(descriptors, np.uint8)


def _displacement(view: View, rgb: NDArray[np.uint8]) -> float:
    """How far the scene's landmarks have gone together, in pixels; 0 if they are not found, or many have stayed."""
    points, descriptors = _landmarks(rgb)
    if min(len(points), len(view.landmarks)) < MIN_LANDMARKS:
        return 0
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(view.descriptors, descriptors)
    if len(pairs) < MIN_LANDMARKS:
        return 0
    before, after = view.landmarks[[pair.queryIdx for pair in pairs]], points[[pair.trainIdx for pair in pairs]]
    _, fitting = cv2.findHomography(before, after, cv2.USAC_FAST, 3, maxIters=500)
    if fitting is None:
        return 0
    travelled = np.linalg.norm(after - before, axis=1)
    together = travelled[fitting.ravel() > 0]
    if len(together) < max(MIN_LANDMARKS, 3 * int((travelled < 1.5).sum())):
        return 0
    return float(np.percentile(together, 75))
