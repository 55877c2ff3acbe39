"""Opening a live source with FFmpeg, whose errors may hold a URL with its password and so never get out."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import av
from av.container import InputContainer

from ingest.errors import Fault, SourceError

OPEN_TIMEOUT_S = 20
NO_PROBING = {"probesize": "32", "analyzeduration": "0"}  # it would block for a whole keyframe interval


class Intermediary(Protocol):
    """It stands between FFmpeg and a camera. FFmpeg sees only that its input has ended, and this knows why."""

    problem: SourceError | None


@contextmanager
def open_through(
    camera: Intermediary, file: Any, options: dict[str, str], read_timeout_s: float | None, **arguments: Any
) -> Iterator[InputContainer]:
    timeout = (OPEN_TIMEOUT_S, read_timeout_s)
    try:
        container = av.open(file, "r", container_options=options, timeout=timeout, **arguments)
    except av.FFmpegError as error:
        container, failure = None, _diagnose(error)
    if container is None:
        raise camera.problem or failure
    with container:
        try:
            yield container
        except SourceError as error:
            raise (camera.problem or error) from None
        if camera.problem:
            raise camera.problem


def _diagnose(error: av.FFmpegError) -> SourceError:
    if isinstance(error, TimeoutError | av.error.ExitError):
        return SourceError(Fault.STALLED, "the camera answers, but sends no video")
    if error.errno == errno.EPROTONOSUPPORT:
        return SourceError(Fault.UNREADABLE, "the camera sends this stream over neither TCP nor, without TLS, UDP")
    return SourceError(Fault.UNREADABLE, f"what the camera sends is not a readable video ({error.strerror})")
