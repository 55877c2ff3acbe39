"""The demo's story: a crowd builds at the ticket gates, and one of three overlapping cameras dies."""

import threading
import time
from collections import deque

import numpy as np

from counting.pictures import to_jpeg
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.simulator.walking import Walkers

PEOPLE = 190
GATES = (10.0, 22.0)
PINHOLES = {
    "ticket-gates": PinholeCamera((15, 13, 6.5), (10, 21.5), 62),
    "mid-hall": PinholeCamera((0.8, 20, 7), (7.5, 17.5), 80),
    "west-entrance": PinholeCamera((10, 0.8, 6), (10, 6.6), 90),
}
FAILING_CAMERA = "west-entrance"
STORY_S, CROWD_S, OUTAGE_S = 120, (6, 65), (30, 80)


class Station:
    def __init__(self) -> None:
        rng = np.random.default_rng(2027)
        self.hall = Hall(rng)
        self._renderers = {name: Renderer(self.hall, pinhole) for name, pinhole in PINHOLES.items()}
        self._walkers, self._gathering = Walkers(PEOPLE, rng), False
        self._shown: dict[str, deque[tuple[float, int]]] = {name: deque(maxlen=40) for name in PINHOLES}
        self._lock = threading.Lock()
        self._started: float | None = None
        self._advanced = 0.0

    def picture(self, camera: str) -> bytes | None:
        """What the camera sees now, or None while it is dead. The story begins with the first picture."""
        with self._lock:
            self._started = self._started or time.monotonic()
            elapsed = time.monotonic() - self._started
            if (CROWD_S[0] <= elapsed % STORY_S < CROWD_S[1]) != self._gathering:
                self._gathering = not self._gathering
                self._walkers.gather(GATES, 0.62 * self._gathering, 1.7)
            crowd = self._walkers.advance(min(elapsed - self._advanced, 5))
            self._advanced = elapsed
        if camera == FAILING_CAMERA and OUTAGE_S[0] <= elapsed % STORY_S < OUTAGE_S[1]:
            return None
        view = self._renderers[camera].paint(crowd)
        jpeg = to_jpeg(view.rgb)
        self._shown[camera].append((time.monotonic(), len(view.heads_xy)))
        return jpeg

    def heads_in_view(self, camera: str, received: float) -> int:
        """In the picture that arrived at that time."""
        return next((heads for sent, heads in reversed(self._shown[camera].copy()) if sent <= received), 0)
