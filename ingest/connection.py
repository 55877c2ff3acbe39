"""One attempt to read a camera or a file, with every failure given its cause."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, cast

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video import VideoStream

from ingest.address import Address
from ingest.errors import Fault, SourceError
from ingest.ffmpeg_log import PacketLoss, forget_losses
from ingest.h264 import RECOVERY_POINT, UnmarkedKeyframes
from ingest.net.http_source import open_http
from ingest.net.pauses import Pauses
from ingest.net.rtsp import RTSP_TIMEOUT_S, open_rtsp
from ingest.net.tls import Trust

type Packet = av.Packet[Any]

MAX_VIDEO_GAP_S = 12  # an HLS segment may take ten seconds to appear
MAX_PIXELS = 8192 * 8192

FILE_OPTIONS = {
    "protocol_whitelist": "file",  # a playlist on disk must not lead to the network
    "merge_pmt_versions": "1",  # transport streams that were joined may number their tracks differently
}


@contextmanager
def connect(
    address: Address,
    trust: Trust | None = None,
    wait_for_next: Callable[[], bool] = lambda: True,
    pauses: Pauses | None = None,
) -> Iterator[VideoStream]:
    """The source's video stream. `wait_for_next` paces a camera that gives snapshots, and ends it by saying False."""
    forget_losses()
    opening: AbstractContextManager[InputContainer]
    if address.scheme == "file":
        opening = _open_file(address)
    elif address.scheme.startswith("rtsp"):
        opening = open_rtsp(address, trust or Trust(), pauses or Pauses())
    else:
        opening = open_http(address, trust or Trust(), wait_for_next)
    with opening as container:
        moving = [stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition]
        if not (decodable := [stream for stream in moving if stream.cctx is not None]):
            raise SourceError(Fault.UNREADABLE, "it holds no video that can be decoded")
        yield decodable[0]


def packets(stream: VideoStream) -> Iterator[Packet]:
    assert isinstance(stream.container, InputContainer)
    # When an RTSP read times out, FFmpeg hands over the picture that its parser held, which is then seconds old.
    stale_after_s = RTSP_TIMEOUT_S if stream.container.format.name == "rtsp" else math.inf
    is_h264 = stream.cctx.codec.canonical_name == "h264"
    loss, unmarked, any_came = PacketLoss(decoder_notices=is_h264), UnmarkedKeyframes(), False
    try:
        waiting_since = time.monotonic()
        for packet in stream.container.demux():
            if packet.stream_index == stream.index and packet.size:
                if is_h264 and unmarked.is_one(memoryview(packet), packet.is_keyframe):
                    packet = with_content(packet, RECOVERY_POINT + bytes(packet))
                    packet.is_keyframe = True
                if loss.touches_next_picture():
                    packet.is_corrupt = True
                if time.monotonic() - waiting_since < stale_after_s:
                    any_came = True
                    yield cast(Packet, packet)
                waiting_since = time.monotonic()
            elif packet.size and time.monotonic() - waiting_since > MAX_VIDEO_GAP_S:  # no time-out fires meanwhile
                raise SourceError(Fault.STALLED, "the video stopped, though its other tracks go on")
        return
    except av.FFmpegError as error:
        cause = "nothing came in time" if isinstance(error, TimeoutError | av.error.ExitError) else error.strerror
    # FFmpeg's errors hold the URL with its password. Raised out here, ours has no link to them.
    what = "the video stopped" if any_came else "it sends no video, or not the kind that it announces"
    raise SourceError(Fault.STALLED, f"{what} ({cause})")


def with_content(packet: av.Packet[Any], content: bytes) -> Packet:
    changed = cast(Packet, av.Packet(len(content)))  # one that is made from bytes cannot be written to
    changed.update(content)
    changed.pts, changed.dts, changed.duration = packet.pts, packet.dts, packet.duration
    changed.is_keyframe, changed.is_corrupt = packet.is_keyframe, packet.is_corrupt
    if packet.time_base:
        changed.time_base = packet.time_base
    return changed


def _open_file(address: Address) -> InputContainer:
    try:
        return av.open(address.secret_url, container_options=FILE_OPTIONS)
    except FileNotFoundError:
        raise SourceError(Fault.NOT_FOUND, "no such file") from None
    except av.FFmpegError as error:
        cause = (
            str(error.strerror) if isinstance(error, PermissionError) else f"not a readable video ({error.strerror})"
        )
        raise SourceError(Fault.UNREADABLE, cause) from None
