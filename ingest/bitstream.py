"""Making the headers of a real camera's H.264 or HEVC acceptable to a strict decoder.

We decode strictly so that a damaged picture is never counted. Cameras list their parameter sets in any order, leave
stale or broken ones in their SDP, and write malformed SEI messages. None of that harms a picture.
"""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import av
from av.video import VideoStream
from av.video.codeccontext import VideoCodecContext

from ingest.connection import Packet
from ingest.h264 import START_CODE

MAX_PARAMETER_SETS, MAX_PARAMETER_SET_BYTES = 64, 4096
NEEDED_SEI = {6, 47}  # a recovery point, and the display orientation
SEI_NUMBER = re.compile(b"\xff*.", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Syntax:
    """Of NAL units: ITU-T H.264 table 7-1, and H.265 table 7-1."""

    kind_of: Callable[[int], int]  # from the first byte
    slices: range
    parameter_sets: tuple[int, ...]  # each depends on the one before
    sei: int
    filler_byte: int  # the first byte of a unit that decoders skip
    header_bytes: int
    length_size_at: int  # in an MP4's configuration record


SYNTAXES = {
    "h264": Syntax(lambda first: first & 31, range(1, 6), (7, 8), 6, 12, 1, 4),
    "hevc": Syntax(lambda first: first >> 1 & 63, range(32), (32, 33, 34), 39, 38 << 1, 2, 21),
}


class Bitstream:
    """`inspect` every packet, even one that is not decoded, and `prime` the decoder before each keyframe."""

    def __init__(self, stream: VideoStream) -> None:
        context = stream.cctx
        self.extradata = context.extradata or None  # what the decoder should be opened with
        self._syntax = SYNTAXES.get(context.codec.canonical_name)
        self._length_size = 0  # Annex B has start codes in place of lengths
        self.slice_start = b""  # the first bytes of the last packet's picture
        self._known: dict[bytes, None] = {}  # the newest last
        self._at_keyframe: list[bytes] = []
        self._primed: tuple[VideoCodecContext, list[bytes]] | None = None
        # A file may state an aspect of its own, which overrides the pictures'.
        stated = stream.sample_aspect_ratio
        self._container_aspect = stated if stated not in (1, context.sample_aspect_ratio) else None
        if self._syntax and self.extradata:
            if self.extradata[0] == 1 and len(self.extradata) > self._syntax.length_size_at:
                self._length_size = (self.extradata[self._syntax.length_size_at] & 3) + 1
            elif START_CODE.search(self.extradata):
                self._inspect_units(memoryview(bytearray(self.extradata)), self._syntax)
                self.extradata = None

    def inspect(self, packet: Packet) -> None:
        if syntax := self._syntax:
            self._inspect_units(memoryview(packet), syntax)
            if packet.is_keyframe:
                self._at_keyframe = sorted(self._known, key=lambda unit: syntax.kind_of(unit[0]))

    def prime(self, context: VideoCodecContext) -> bytes:
        """Give the decoder the parameter sets that it lacks, each alone so that a broken one spoils no other."""
        if self._primed == (context, self._at_keyframe):
            return b""
        self._primed = context, self._at_keyframe
        units = [self._framed(unit) for unit in self._at_keyframe]
        for unit in units:
            with contextlib.suppress(av.FFmpegError):
                context.decode(av.Packet(unit))
        return b"".join(units)

    def pixel_aspect(self, context: VideoCodecContext) -> float:
        """Of the picture last decoded. A stream that is joined between keyframes has not stated one before that."""
        return float(self._container_aspect or context.sample_aspect_ratio or 1)

    def _inspect_units(self, data: memoryview, syntax: Syntax) -> None:
        for unit in self._units_up_to_picture(data, syntax):
            kind = syntax.kind_of(unit[0])
            if kind in syntax.slices:
                self.slice_start = bytes(unit[:16])
            elif kind == syntax.sei and not _is_needed_sei(bytes(unit[syntax.header_bytes :])):
                unit[0] = syntax.filler_byte
            elif kind in syntax.parameter_sets and len(unit) <= MAX_PARAMETER_SET_BYTES:
                self._known.pop(content := bytes(unit).rstrip(b"\0"), None)
                self._known[content] = None
                if len(self._known) > MAX_PARAMETER_SETS:
                    del self._known[next(iter(self._known))]

    def _units_up_to_picture(self, data: memoryview, syntax: Syntax) -> Iterator[memoryview]:
        end = 0
        while (start := self._unit_start(data, end)) < len(data):
            if syntax.kind_of(data[start]) in syntax.slices:
                yield data[start:]
                return
            if self._length_size:
                end = start + int.from_bytes(data[end:start])
            else:
                end = following.start() if (following := START_CODE.search(data, start)) else len(data)
            if end > start:
                yield data[start:end]

    def _unit_start(self, data: memoryview, after: int) -> int:
        if self._length_size:
            return after + self._length_size
        return code.end() if (code := START_CODE.search(data, after)) else len(data)

    def _framed(self, unit: bytes) -> bytes:
        return (len(unit).to_bytes(self._length_size) if self._length_size else b"\0\0\0\1") + unit


def _is_needed_sei(escaped: bytes) -> bool:
    """Whether it holds a message that decoding needs, and all its messages have the sizes that they state."""
    payload, at, kinds = escaped.replace(b"\0\0\3", b"\0\0").rstrip(b"\0"), 0, set()
    while at < len(payload) - 1 and (kind := SEI_NUMBER.match(payload, at)):
        if not (size := SEI_NUMBER.match(payload, kind.end())):
            return False
        kinds.add(sum(kind[0]))
        at = size.end() + sum(size[0])
    return at <= len(payload) and bool(kinds & NEEDED_SEI)
