"""The demo's story: a crowd builds at the ticket gates, and one camera dies."""

import threading
import time
from collections import deque
from typing import Any

import numpy as np

from counting.pictures import to_jpeg
from crowdgauge.simulator.floor_plan import marks_of
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.simulator.walking import Walkers

PEOPLE = 190
GATES = (10.0, 22.0)
PINHOLES = {
    "ticket-gates": PinholeCamera((10, 12, 6.5), (10, 22.5), 62),
    "concourse": PinholeCamera((4, 2, 7), (11, 13), 70),
    "west-entrance": PinholeCamera((13, 13, 5), (6, 5), 65),
}
FAILING_CAMERA = "west-entrance"
STORY_S, CROWD_S, OUTAGE_S = 120, (6, 65), (30, 80)


class Station:
    def __init__(self) -> None:
        rng = np.random.default_rng(2027)
        hall = Hall(rng)
        self._renderers = {name: Renderer(hall, pinhole) for name, pinhole in PINHOLES.items()}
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


def camera_settings(base_url: str) -> dict[str, Any]:
    gate_line = {
        "floor": [[6, 18], [14, 18], [14, 25], [6, 25]],
        "kind": "queue",
        "alerts": {
            "warning": {"people": 60, "hold": "3s", "clear_hold": "8s"},
            "critical": {"density": 3, "hold": "8s", "clear_hold": "8s"},
        },
    }
    settings: dict[str, dict[str, Any]] = {
        "ticket-gates": {"calibration": _calibration("ticket-gates", 6, 18, 14, 25), "zones": {"gate-line": gate_line}},
        "concourse": {
            "calibration": _calibration("concourse", 7, 9, 13, 15),
            "zones": {
                "meeting-point": {"floor": [[7, 9], [13, 9], [13, 15], [7, 15]], "alerts": {"warning": {"people": 40}}}
            },
        },
        "west-entrance": {"alerts": {"warning": {"people": 120}}},
    }
    return {name: {"url": f"{base_url}/{name}"} | camera for name, camera in settings.items()}


def _calibration(camera: str, left: int, near: int, right: int, far: int) -> dict[str, Any]:
    pinhole, corners = PINHOLES[camera], [(left, near), (right, near), (right, far), (left, far)]
    points = [
        {"image": mark, "floor": list(spot)} for mark, spot in zip(marks_of(pinhole, corners), corners, strict=True)
    ]
    return {"size": list(pinhole.size), "height": pinhole.position[2], "points": points}
