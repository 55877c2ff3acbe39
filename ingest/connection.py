"""One attempt to read a camera or a file, with every failure given its cause."""

import errno
import math
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias, cast
from urllib.parse import urlsplit

import av
from av import error as ffmpeg
from av.container import InputContainer
from av.stream import Disposition
from av.video import VideoStream

from ingest.address import Address
from ingest.errors import Fault, SourceError
from ingest.rtp import PacketLoss

Packet: TypeAlias = "av.Packet[VideoStream]"

OPEN_TIMEOUT_S = 8
RTSP_TIMEOUT_S = 4  # a stall surfaces after twice this
HTTP_TIMEOUT_S = 12  # an HLS segment may take ten seconds to appear
MAX_PIXELS = 8192 * 8192
NETWORK_PROTOCOLS = "tcp,tls,http,https,rtp,crypto"

CAUSES: list[tuple[type[Exception] | tuple[type[Exception], ...], Fault, str]] = [
    (ffmpeg.HTTPUnauthorizedError, Fault.LOGIN, "the camera refused the username or password"),
    (ffmpeg.HTTPForbiddenError, Fault.LOGIN, "the account is locked, or may not view this stream"),
    (ffmpeg.HTTPNotFoundError, Fault.NOT_FOUND, "the camera has no stream at this path"),
    (
        ffmpeg.HTTPBadRequestError,
        Fault.NOT_FOUND,
        "the camera answered 400: the path is wrong, or it takes no more viewers",
    ),
    (ffmpeg.HTTPClientError, Fault.BUSY, "the camera turned us away (as with 453): it may take no more viewers"),
    (ffmpeg.HTTPServerError, Fault.BUSY, "the camera answered with a server error: it may take no more viewers"),
    (ConnectionRefusedError, Fault.OFFLINE, "connection refused: check the port, and that streaming is turned on"),
    ((TimeoutError, ffmpeg.ExitError), Fault.OFFLINE, "no answer in time: check the address and the network"),
    ((ffmpeg.EOFError, ConnectionResetError), Fault.OFFLINE, "the camera hangs up without answering"),
    (ffmpeg.InvalidDataError, Fault.OFFLINE, "it accepts the connection, but sends no video"),
]


@contextmanager
def connect(address: Address) -> Iterator[VideoStream]:
    """The source's video stream. Its container is closed on the way out."""
    with _open(address) as container:
        moving = [stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition]
        if not moving or moving[0].codec_context is None:
            raise SourceError(Fault.UNREADABLE, "it holds no video that can be decoded")
        yield moving[0]


def packets(stream: VideoStream) -> Iterator[Packet]:
    assert isinstance(stream.container, InputContainer)
    # When an RTSP read times out, FFmpeg hands over the picture that its parser held, which is then seconds old.
    stale_after_s = RTSP_TIMEOUT_S if stream.container.format.name == "rtsp" else math.inf
    try:
        waiting_since, loss = time.monotonic(), PacketLoss()
        for packet in stream.container.demux():
            if packet.stream_index == stream.index and packet.size:
                if loss.touches_next_picture():
                    packet.is_corrupt = True
                if time.monotonic() - waiting_since < stale_after_s:
                    yield cast(Packet, packet)
                waiting_since = time.monotonic()
            elif time.monotonic() - waiting_since > HTTP_TIMEOUT_S:  # no time-out fires while other tracks flow
                raise SourceError(Fault.STALLED, "the video stopped, though its other tracks go on")
        return
    except av.FFmpegError as error:
        cause = error.strerror
    # FFmpeg's errors hold the URL with its password. Raised out here, ours has no link to them.
    raise SourceError(Fault.STALLED, f"the video stopped ({cause})")


def _open(address: Address) -> InputContainer:
    try:
        return av.open(
            address.secret_url,
            container_options=_options(address),
            timeout=None if address.scheme == "file" else (OPEN_TIMEOUT_S, _read_timeout_s(address)),
            metadata_errors="ignore",
        )
    except av.FFmpegError as error:
        fault, cause = _diagnose(error, address)
    raise SourceError(fault, cause)


def _read_timeout_s(address: Address) -> int:
    return RTSP_TIMEOUT_S if address.scheme.startswith("rtsp") else HTTP_TIMEOUT_S


def _options(address: Address) -> dict[str, str]:
    if address.scheme == "file":
        return {"protocol_whitelist": "file"}  # a playlist on disk must not lead to the network
    options = {"protocol_whitelist": NETWORK_PROTOCOLS, "timeout": str(_read_timeout_s(address) * 10**6)}
    if address.scheme.startswith("rtsp"):
        # Probing would block for a whole keyframe interval. Audio would keep a dead picture from timing out.
        options |= {"rtsp_transport": "tcp", "allowed_media_types": "video", "probesize": "32", "analyzeduration": "0"}
        options["reorder_queue_size"] = "2"  # over TCP, FFmpeg otherwise ignores the packets' numbers
    else:
        options |= {"analyzeduration": "100000", "fpsprobesize": "0", "live_start_index": "-1"}
    return options


def _diagnose(error: av.FFmpegError, address: Address) -> tuple[Fault, str]:
    if address.scheme == "file":
        if isinstance(error, FileNotFoundError):
            return Fault.NOT_FOUND, "no such file"
        if isinstance(error, PermissionError):
            return Fault.UNREADABLE, str(error.strerror)
        return Fault.UNREADABLE, f"not a readable video ({error.strerror})"
    if isinstance(error, ffmpeg.HTTPUnauthorizedError) and _offers_only_sha_digest(address):
        return Fault.LOGIN, "the camera offers only SHA-256 digest logins; turn on MD5 digest in its security settings"
    if error.errno == errno.EIO:
        return Fault.OFFLINE, "the host name is unknown, or the connection broke"
    known = ((fault, cause) for kinds, fault, cause in CAUSES if isinstance(error, kinds))
    return next(known, (Fault.OFFLINE, f"cannot connect ({error.strerror})"))


def _offers_only_sha_digest(address: Address) -> bool:
    """FFmpeg reports this as a wrong password. We ask with no login, which counts toward no lock-out."""
    url = urlsplit(address.secret_url)
    if address.scheme != "rtsp":
        return False
    try:
        with socket.create_connection((url.hostname, url.port or 554), RTSP_TIMEOUT_S) as camera:
            camera.sendall(f"DESCRIBE {address.shown}{url.path} RTSP/1.0\r\nCSeq: 1\r\n\r\n".encode())
            offers = [line for line in camera.recv(8192).lower().splitlines() if line.startswith(b"www-authenticate")]
    except OSError:
        return False
    return bool(offers) and all(b"sha-" in offer for offer in offers)
