"""Ending a process that has stopped making progress, so that whatever started it starts it again."""

import contextlib
import faulthandler
import os
import socket
from collections.abc import Iterator

START_WITHIN_S = 900  # TensorRT may have engines to build
STUCK_AFTER_S = 90
STDERR = 2


def report_progress() -> None:
    """Call about once a second, and only while real work gets done."""
    _end_after(STUCK_AFTER_S)
    notify_systemd()


def notify_systemd() -> None:
    """The protocol of sd_notify(3). Outside systemd this does nothing."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.sendto(
                b"READY=1\nWATCHDOG=1", socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address
            )


@contextlib.contextmanager
def watchdog() -> Iterator[None]:
    _end_after(START_WITHIN_S)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def _end_after(seconds: float) -> None:
    """This timer needs no GIL, so it also ends a deadlock, and first writes where each thread stands."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=STDERR)
