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
from ingest.bitstream import Bitstream
from ingest.connection import MAX_PIXELS, connect, packets
from ingest.errors import Fault, SourceError
from ingest.scaler import Scaler, SizeFor
from ingest.timing import Timeline, frame_rate


@dataclass(frozen=True, slots=True, eq=False)
class RecordedFrame:
    index: int
    time_s: float
    rgb: NDArray[np.uint8]


def read_video(
    path: Path, size_for: SizeFor, fps: float | None = None, rotate: int = 0, aspect: float | None = None
) -> Iterator[RecordedFrame]:
    """Every whole frame, or `fps` of them a second. Damage or a missing end is an error, raised after them all."""
    found, due_s = False, 0.0
    with connect(Address.of_file(path)) as stream:
        scaler, bitstream = Scaler(size_for, rotate, aspect), Bitstream(stream)
        timeline = Timeline.of(stream)
        for index, frame in _frames(stream, bitstream):
            found, time_s = True, timeline.at(frame.time)
            if fps is None or time_s >= due_s - 1e-6:
                due_s = (int(time_s * fps + 1e-6) + 1) / fps if fps else 0
                rgb = scaler.rgb(frame, bitstream.pixel_aspect(stream.codec_context))
                yield RecordedFrame(index, round(time_s, 3), rgb)
    if not found:
        raise SourceError(Fault.UNREADABLE, "it holds no whole picture")


def frames_in(path: Path, fps: float | None = None) -> int:
    """An estimate, for a progress bar."""
    try:
        with connect(Address.of_file(path)) as stream:
            rate = frame_rate(stream)
            return round(min(fps or rate, rate) * (cast(InputContainer, stream.container).duration or 0) / av.time_base)
    except SourceError:
        return 0


def _frames(stream: av.VideoStream, bitstream: Bitstream) -> Iterator[tuple[int, av.VideoFrame]]:
    """A recording cut from a stream may begin between keyframes; that is no damage."""
    context = stream.codec_context
    context.extradata = bitstream.extradata
    context.options = {"err_detect": "explode", "max_pixels": str(MAX_PIXELS)}
    index, lost, intact, end = 0, 0, False, 0
    for packet in chain(packets(stream), [None]):
        if packet:
            bitstream.inspect(packet)
            end = max(end, (packet.dts or 0) + (packet.duration or 0))
            if packet.is_keyframe:
                intact = True
                bitstream.prime(context)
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
