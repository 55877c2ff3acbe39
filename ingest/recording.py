"""The frames of a video file, as fast as they decode."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from ingest.address import Address
from ingest.connection import MOST_PIXELS, connect, packets
from ingest.errors import Fault, SourceError
from ingest.scaler import Scaler, SizeFor


@dataclass(frozen=True, slots=True, eq=False)
class RecordedFrame:
    index: int
    time_s: float
    rgb: NDArray[np.uint8]


def read_video(path: Path, size_for: SizeFor, fps: float | None = None) -> Iterator[RecordedFrame]:
    """Every frame, or `fps` of them a second. Damage or a missing end is an error, after the frames before it."""
    scaler, start, due, index = Scaler(size_for), None, 0.0, -1
    with connect(Address.of_file(path)) as stream:
        rate = float(stream.average_rate or 25)
        for index, frame in enumerate(_frames(stream)):
            stamp = frame.time if frame.time is not None else index / rate
            start = stamp if start is None else start
            if fps is None or stamp - start >= due - 1e-6:
                due = (int((stamp - start) * fps + 1e-6) + 1) / fps if fps else 0
                yield RecordedFrame(index, round(stamp - start, 3), scaler.rgb(frame))
    if index < 0:
        raise SourceError(Fault.UNREADABLE, "it holds no whole picture")


def frames_in(path: Path, fps: float | None = None) -> int:
    """An estimate, for a progress bar."""
    try:
        with connect(Address.of_file(path)) as stream:
            rate = float(stream.average_rate or 25)
            return round(min(fps or rate, rate) * (cast(InputContainer, stream.container).duration or 0) / av.time_base)
    except SourceError:
        return 0


def _frames(stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    context = stream.codec_context
    context.options = {"err_detect": "explode", "max_pixels": str(MOST_PIXELS)}
    read = 0
    try:
        for read, packet in enumerate(packets(stream), start=1):  # noqa: B007
            yield from context.decode(packet)
        for frame in context.decode(None):
            frame.time_base = stream.time_base
            yield frame
    except av.FFmpegError as error:
        raise SourceError(Fault.UNREADABLE, f"damaged at frame {read} ({error.strerror})") from error
    if read < stream.frames and "mp4" in stream.container.format.name:  # whose index is exact
        raise SourceError(Fault.UNREADABLE, f"cut short: it holds {read} of {stream.frames} frames")
