"""The cameras' views, made once for all the pages that ask at about the same time."""

import threading
import time
from collections.abc import Callable

from crowdgauge.console.site_state import CameraView

MAX_AGE_S = 1
MAX_SHARE_OF_A_CORE = 0.1


class SharedViews:
    """They are kept only as long as their cost calls for, so those of a small site are always new."""

    def __init__(self, make: Callable[[], list[CameraView]]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._views, self._expires = list[CameraView](), 0.0

    def get(self) -> list[CameraView]:
        with self._lock:
            if (now := time.monotonic()) >= self._expires:
                cpu_s = time.thread_time()
                self._views = self._make()
                self._expires = now + min((time.thread_time() - cpu_s) / MAX_SHARE_OF_A_CORE, MAX_AGE_S)
            return self._views

    def expire(self) -> None:
        with self._lock:
            self._expires = 0
