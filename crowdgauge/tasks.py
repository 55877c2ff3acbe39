"""Every loop of the application runs here, on a thread that is started again when it fails."""

import logging
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

log = logging.getLogger(__name__)

RESTART_AFTER_S = 2
HEALTHY_AFTER_S = 10  # without a failure; a health check that comes later than the restart still sees one


@dataclass(frozen=True, slots=True, eq=False)
class Task:
    """`work` is called again and again, with a pause between the calls."""

    name: str
    work: Callable[[], object]
    pause_s: float = 0
    wake: threading.Event | None = None  # ends a pause early
    interrupt: Callable[[], object] | None = None  # makes a `work` that blocks return
    stuck_after_s: float = math.inf  # for a task without which the process is of no use


class SupervisedTask:
    def __init__(self, task: Task) -> None:
        self.task = task
        self._stopping = threading.Event()
        self._succeeded_at, self._failed_at, self._error = time.monotonic(), -math.inf, ""
        self._thread = threading.Thread(target=self._run, name=task.name, daemon=True)
        self._thread.start()

    @property
    def alive(self) -> bool:
        return self._thread.is_alive()

    @property
    def stuck(self) -> bool:
        return time.monotonic() - self._succeeded_at > self.task.stuck_after_s

    @property
    def problem(self) -> str | None:
        if self.stuck:
            return f"{self.task.name} is stuck"
        if time.monotonic() - self._failed_at < HEALTHY_AFTER_S:
            return f"{self.task.name} failed ({self._error}), and was started again"
        return None

    def stop(self) -> None:
        """Returns at once."""
        self._stopping.set()
        if self.task.wake:
            self.task.wake.set()
        if self.task.interrupt:
            self.task.interrupt()

    def join(self, timeout_s: float) -> None:
        self._thread.join(timeout_s)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self.task.work()
            except (Exception, SystemExit) as error:
                log.exception("%s failed, and will be started again", self.task.name)
                self._failed_at, self._error = time.monotonic(), type(error).__name__  # its text may hold a secret
                self._stopping.wait(RESTART_AFTER_S)
            else:
                self._succeeded_at = time.monotonic()
                self._pause()

    def _pause(self) -> None:
        if self.task.wake and not self._stopping.is_set():
            self.task.wake.wait(self.task.pause_s)
            self.task.wake.clear()
        else:
            self._stopping.wait(self.task.pause_s)


class Supervisor:
    """The tasks of one process."""

    def __init__(self) -> None:
        self._tasks: list[SupervisedTask] = []
        self._lock = threading.Lock()

    def start(self, task: Task) -> SupervisedTask:
        with self._lock:
            running = SupervisedTask(task)
            self._tasks = [*(each for each in self._tasks if each.alive), running]
        return running

    def problems(self) -> list[str]:
        return [problem for task in self._tasks if (problem := task.problem)]

    @property
    def progressing(self) -> bool:
        return not any(task.stuck for task in self._tasks)

    def stop(self, timeout_s: float) -> None:
        """A task that is still waiting on the network after this time is left to the process's end."""
        tasks, deadline = self._tasks, time.monotonic() + timeout_s
        for task in tasks:
            task.stop()
        for task in tasks:
            task.join(max(deadline - time.monotonic(), 0))
