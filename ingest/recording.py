"""The frames of a video file, as fast as they decode."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from ingest.address import Address
from ingest.connection import MAX_PIXELS, connect, packets
from ingest.errors import Fault, SourceError
from ingest.scaler import Scaler, SizeFor


@dataclass(frozen=True, slots=True, eq=False)
class RecordedFrame:
    index: int
    time_s: float
    rgb: NDArray[np.uint8]


def read_video(path: Path, size_for: SizeFor, fps: float | None = None) -> Iterator[RecordedFrame]:
    """Every whole frame, or `fps` of them a second. Damage or a missing end is an error, raised after them all."""
    start, due = None, 0.0
    with connect(Address.of_file(path)) as stream:
        scaler, rate = Scaler(size_for, stream), float(stream.average_rate or 25)
        for index, frame in _frames(stream):
            stamp = frame.time if frame.time is not None else index / rate
            start = stamp if start is None else start
            if fps is None or stamp - start >= due - 1e-6:
                due = (int((stamp - start) * fps + 1e-6) + 1) / fps if fps else 0
                yield RecordedFrame(index, round(stamp - start, 3), scaler.rgb(frame))
    if start is None:
        raise SourceError(Fault.UNREADABLE, "it holds no whole picture")


def frames_in(path: Path, fps: float | None = None) -> int:
    """An estimate, for a progress bar."""
    try:
        with connect(Address.of_file(path)) as stream:
            rate = float(stream.average_rate or 25)
            return round(min(fps or rate, rate) * (cast(InputContainer, stream.container).duration or 0) / av.time_base)
    except SourceError:
        return 0


def _frames(stream: av.VideoStream) -> Iterator[tuple[int, av.VideoFrame]]:
    """A recording cut from a stream may begin between keyframes; that is no damage."""
    context = stream.codec_context
    context.options = {"err_detect": "explode", "max_pixels": str(MAX_PIXELS)}
    index, lost, intact, end = 0, 0, False, 0
    for packet in chain(packets(stream), [None]):
        intact = intact or bool(packet and packet.is_keyframe)
        end = max(end, (packet.dts or 0) + (packet.duration or 0)) if packet else end
        try:
            frames = context.decode(packet) if intact else []
        except av.FFmpegError:
            frames, intact = [], False
            context.flush_buffers()
        if packet and index and not intact:
            index, lost = index + 1, lost + 1
        for frame in frames:
            frame.time_base = stream.time_base
            yield index, frame
            index += 1
    if lost:
        raise SourceError(Fault.UNREADABLE, f"damaged: {lost} of its {index} frames were left out")
    missing_s = float(((stream.start_time or 0) + (stream.duration or 0) - end) * (stream.time_base or 0))
    if end and missing_s > 1:
        raise SourceError(Fault.UNREADABLE, f"cut short: its last {missing_s:.0f} s are missing")
