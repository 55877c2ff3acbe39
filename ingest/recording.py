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
from ingest.connection import MAX_PIXELS, Packet, connect, packets
from ingest.decoder import Decoder
from ingest.errors import Fault, SourceError
from ingest.scaler import Scaler, SizeFor
from ingest.timing import Timeline, frame_rate, stamp_s

CAMERA_CODECS = ("h264", "hevc", "mjpeg")


@dataclass(frozen=True, slots=True, eq=False)
class RecordedFrame:
    index: int
    time_s: float
    rgb: NDArray[np.uint8]


def read_video(
    path: Path, size_for: SizeFor, fps: float | None = None, rotate: int = 0, aspect: float | None = None
) -> Iterator[RecordedFrame]:
    """Every whole frame, or `fps` of them a second. Damage or a missing end is an error, raised after them all."""
    with connect(Address.of_file(path)) as stream:
        reader, context = _Reader(stream, Scaler(size_for, rotate, aspect), fps), stream.cctx
        can_skip = fps and context.codec.canonical_name in CAMERA_CODECS and not context.has_b_frames
        yield from reader.decode_what_is_needed() if can_skip else reader.decode_all()
        reader.check_whole()


def frames_in(path: Path, fps: float | None = None) -> int:
    """An estimate, for a progress bar."""
    try:
        with connect(Address.of_file(path)) as stream:
            rate = frame_rate(stream)
            return round(min(fps or rate, rate) * (cast(InputContainer, stream.container).duration or 0) / av.time_base)
    except SourceError:
        return 0


class _Reader:
    """A recording that was cut from a stream may begin between keyframes, which is no damage."""

    def __init__(self, stream: av.VideoStream, scaler: Scaler, fps: float | None) -> None:
        self._stream, self._scaler, self._fps = stream, scaler, fps
        self._timeline, self._due_s = Timeline.of(stream), 0.0
        self._frames, self._lost, self._end, self._found = 0, 0, 0, False

    def decode_all(self) -> Iterator[RecordedFrame]:
        context, bitstream, intact = self._stream.cctx, Bitstream(self._stream), False
        context.extradata = bitstream.extradata
        context.options = {"err_detect": "explode", "max_pixels": str(MAX_PIXELS)}
        for packet in chain(self._packets(), [None]):
            if packet:
                bitstream.inspect(packet)
                if packet.is_keyframe:
                    intact = True
                    bitstream.prime(context)
            try:
                frames = context.decode(packet) if intact else []
            except av.FFmpegError:
                frames, intact = [], False
                context.flush_buffers()
            if packet and self._frames and not intact:
                self._frames += 1
                self._lost += 1
            for frame in frames:
                frame.time_base = self._stream.time_base
                if self._is_due(time_s := self._timeline.at(frame.time)):
                    yield self._taken(frame, time_s, bitstream.pixel_aspect(context))
                self._frames += 1

    def decode_what_is_needed(self) -> Iterator[RecordedFrame]:
        """For a stream whose packets come in the order in which they are shown, as a camera's do."""
        decoder = Decoder(self._stream)
        for packet in self._packets():
            decoder.add(packet)
            if packet.is_discard or not (self._frames or decoder.intact):  # trimmed off, or before the first keyframe
                continue
            if self._is_due(time_s := self._timeline.at(stamp_s(packet))) and (frame := decoder.picture()):
                yield self._taken(frame, time_s, decoder.pixel_aspect)
            self._frames += 1
            if not decoder.intact:
                self._lost += 1

    def check_whole(self) -> None:
        stream = self._stream
        if not self._found:
            raise SourceError(Fault.UNREADABLE, "it holds no whole picture")
        if self._lost:
            raise SourceError(Fault.UNREADABLE, f"damaged: {self._lost} of its {self._frames} frames were left out")
        missing_s = float(((stream.start_time or 0) + (stream.duration or 0) - self._end) * (stream.time_base or 0))
        if self._end and missing_s > 1:
            raise SourceError(Fault.UNREADABLE, f"cut short: its last {missing_s:.0f} s are missing")

    def _packets(self) -> Iterator[Packet]:
        for packet in packets(self._stream):
            self._end = max(self._end, (packet.dts or 0) + (packet.duration or 0))
            yield packet

    def _is_due(self, time_s: float) -> bool:
        return time_s >= self._due_s - 1e-6

    def _taken(self, frame: av.VideoFrame, time_s: float, pixel_aspect: float) -> RecordedFrame:
        self._found = True
        if self._fps:
            self._due_s = (int(time_s * self._fps + 1e-6) + 1) / self._fps
        return RecordedFrame(self._frames, round(time_s, 3), self._scaler.rgb(frame, pixel_aspect))
