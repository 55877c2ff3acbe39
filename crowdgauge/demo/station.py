"""The demo's story: a crowd builds at the ticket gates, and one camera dies."""

import threading
import time
from collections import deque
from typing import Any

import numpy as np

from counting.pictures import to_jpeg
from crowdgauge.simulator.floor_plan import marks_of
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.lens import Lens
from crowdgauge.simulator.painter import Painter
from crowdgauge.simulator.walking import Walkers

PEOPLE = 190
GATES = (10.0, 22.0)
LENSES = {
    "ticket-gates": Lens((10, 12, 6.5), (10, 22.5), 62),
    "concourse": Lens((4, 2, 7), (11, 13), 70),
    "west-entrance": Lens((13, 13, 5), (6, 5), 65),
}
FAILING_CAMERA = "west-entrance"
STORY_S, CROWD_S, OUTAGE_S = 120, (6, 65), (30, 80)


class Station:
    def __init__(self) -> None:
        rng = np.random.default_rng(2027)
        hall = Hall(rng)
        self._painters = {name: Painter(hall, lens) for name, lens in LENSES.items()}
        self._walkers, self._gathering = Walkers(PEOPLE, rng), False
        self._shown: dict[str, deque[tuple[float, int]]] = {name: deque(maxlen=40) for name in LENSES}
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
        view = self._painters[camera].paint(crowd)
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
    lens, corners = LENSES[camera], [(left, near), (right, near), (right, far), (left, far)]
    points = [{"image": mark, "floor": list(spot)} for mark, spot in zip(marks_of(lens, corners), corners, strict=True)]
    return {"size": list(lens.size), "height": lens.position[2], "points": points}
