"""Opening an RTSP camera: by FFmpeg alone if it can, and otherwise through our proxy."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import av
from av import error as ffmpeg
from av.container import InputContainer

from ingest.address import Address, request_url
from ingest.errors import Fault, SourceError, network_error, status_error
from ingest.net.auth import challenges
from ingest.net.container import NO_PROBING, open_through
from ingest.net.pauses import Pauses
from ingest.net.rtsp_proxy import RtspProxy
from ingest.net.rtsp_wire import RtspMessage, RtspPeer
from ingest.net.session import Session
from ingest.net.tls import CONNECT_TIMEOUT_S, Trust, dial

RTSP_TIMEOUT_S = 4  # a stall surfaces after twice this
FFMPEG_DIGESTS = {name + ending for name in ("MD5", "SHA-256", "SHA-512-256") for ending in ("", "-sess")}
MAX_LOGIN_BYTES = 126  # FFmpeg cuts the encoded user name and password here
OPTIONS = NO_PROBING | {
    "rtsp_transport": "tcp",
    "protocol_whitelist": "tcp,rtp,udp",  # with no "rtsp", FFmpeg follows no redirect, which would carry the login
    "allowed_media_types": "video",  # audio would keep a dead picture from timing out
    "reorder_queue_size": "8",  # over TCP, FFmpeg otherwise ignores the packets' numbers
}
UDP_OPTIONS = {
    "rtsp_transport": "tcp+udp+udp_multicast",
    "rtsp_flags": "prefer_tcp",
    "buffer_size": str(4 * 2**20),  # a keyframe comes in one burst
}


@contextmanager
def open_rtsp(address: Address, trust: Trust, pauses: Pauses) -> Iterator[InputContainer]:
    login, _, _ = urlsplit(address.secret_url).netloc.rpartition("@")
    if not address.origin.tls and len(login) < MAX_LOGIN_BYTES and (container := _open_directly(address)):
        pauses.possible = True
        with container:
            yield container
        return
    options = OPTIONS if address.origin.tls else OPTIONS | UDP_OPTIONS  # UDP would leave the encrypted connection
    with closing(RtspProxy(address, trust, pauses)) as proxy:
        try:
            with open_through(proxy, proxy.url, options, RTSP_TIMEOUT_S) as container:
                pauses.possible = not proxy.over_udp
                yield container
        except SourceError as error:
            if proxy.over_udp and error.fault is Fault.STALLED:
                raise SourceError(error.fault, f"{error}; it sends only over UDP, which a firewall may block") from None
            raise


def _open_directly(address: Address) -> InputContainer | None:
    """None if the camera answers in a way that the proxy may cope with, or will at least name."""
    session, options = Session(address), OPTIONS | {"timeout": str(RTSP_TIMEOUT_S * 10**6)}
    with session.backoff.turn():
        started, timeout = time.monotonic(), (CONNECT_TIMEOUT_S, RTSP_TIMEOUT_S)
        try:
            container = av.open(address.secret_url, container_options=options, timeout=timeout)
        except av.FFmpegError as error:
            kind = type(error)  # the error itself holds the password
        else:
            session.accepted()
            return container
        if kind is ffmpeg.HTTPUnauthorizedError and address.login and _ffmpeg_sent_login(address):
            raise session.refused()
    if kind is ffmpeg.HTTPForbiddenError:
        raise status_error(403)
    if kind is ffmpeg.HTTPUnauthorizedError and not address.login:
        raise session.no_login_error(address.origin)
    if kind is not ffmpeg.HTTPUnauthorizedError and time.monotonic() - started >= RTSP_TIMEOUT_S:
        raise network_error(TimeoutError())
    return None


def _ffmpeg_sent_login(address: Address) -> bool:
    """It reports a challenge that it cannot answer as a wrong password. Asking with no login locks no account."""
    if "{password}" in address.path_as_typed:
        return True
    request = RtspMessage(f"DESCRIBE {request_url(address.secret_url)} RTSP/1.0")
    request.set("CSeq", "1")
    request.set("Accept", "application/sdp")
    with dial(address.origin, Trust()) as connection:
        try:
            headers = RtspPeer(connection).ask(request, RTSP_TIMEOUT_S).headers.get_all("WWW-Authenticate", [])
        except OSError:
            return True
    offers = [list(challenges(header)) for header in headers]
    if not offers or any(len(in_one_header) != 1 for in_one_header in offers):
        return False
    digests = [offer for [offer] in offers if offer.scheme == "digest"]
    if not digests:
        return any(offer.scheme == "basic" for [offer] in offers)
    return digests[-1].parameters.get("algorithm", "MD5") in FFMPEG_DIGESTS  # it heeds only the last
