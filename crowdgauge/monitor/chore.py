"""Slow work that must hold up neither counting nor the worker's clock."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)

PAUSE_AFTER_ERROR_S = 5


class Chore:
    """Does `work` again and again on a thread of its own, with a pause before each time."""

    def __init__(self, name: str, work: Callable[[], object], pause_s: float) -> None:
        self._work, self._pause_s, self._stopping = work, pause_s, threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join(2)

    def _run(self) -> None:
        while not self._stopping.wait(self._pause_s):
            try:
                self._work()
            except Exception:  # it must live to try again
                log.exception("%s failed", self._thread.name)
                self._stopping.wait(PAUSE_AFTER_ERROR_S)
