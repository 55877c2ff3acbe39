"""Single frames from anywhere in a video file, in the shape and orientation in which they would be served."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from ingest.address import Address
from ingest.bitstream import Bitstream
from ingest.connection import MAX_PIXELS, connect
from ingest.errors import Fault, SourceError
from ingest.scaler import Scaler, SizeFor


def duration_s(path: Path) -> float:
    """Zero if the file does not state it."""
    with _opened(path) as (container, stream):
        _decode_until(container, stream, 0)
        return (container.duration or 0) / av.time_base


def frame_at(path: Path, time_s: float, size_for: SizeFor) -> NDArray[np.uint8]:
    """The first frame from `time_s` after the start on, or else the last one."""
    with _opened(path) as (container, stream):
        stamp_s = (container.start_time or 0) / av.time_base + time_s
        if time_s:
            container.seek(round(stamp_s * av.time_base))
        bitstream, frame = Bitstream(stream), _decode_until(container, stream, stamp_s)
        return Scaler(size_for).rgb(frame, bitstream.pixel_aspect(stream.cctx))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    with connect(Address.of_file(path)) as stream:
        stream.cctx.options = {"max_pixels": str(MAX_PIXELS)}
        try:
            yield cast(InputContainer, stream.container), stream
        except av.FFmpegError as error:
            raise SourceError(Fault.UNREADABLE, f"not a readable video ({error.strerror})") from error


def _decode_until(container: InputContainer, stream: av.VideoStream, stamp_s: float) -> av.VideoFrame:
    frame = None
    for frame in container.decode(stream):
        if frame.time is None or frame.time >= stamp_s - 1e-6:
            break
    if frame is None:
        raise SourceError(Fault.UNREADABLE, "it holds no whole picture")
    return frame
