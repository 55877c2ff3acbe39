"""Why a camera gives no picture."""

import socket
import ssl
from enum import StrEnum

NO_KEYFRAME_ADVICE = 'no whole picture came; shorten its keyframe interval, or turn off its "smart" codec'


class Fault(StrEnum):
    CONNECTING = "connecting"
    OFFLINE = "offline"
    LOGIN = "login_refused"
    CERTIFICATE = "certificate"
    NOT_FOUND = "not_found"
    BUSY = "busy"
    STALLED = "stalled"
    UNREADABLE = "unreadable"
    NO_KEYFRAME = "no_keyframe"
    LATE = "late"
    DARK = "dark"
    COVERED = "covered"
    BLURRED = "blurred"
    HAZY = "hazy"
    NOISY = "noisy"
    OBSTRUCTED = "obstructed"
    FROZEN = "frozen"
    MOVED = "moved"
    ROTATED = "rotated"


class SourceError(Exception):
    """A camera or file cannot be read. The message never holds a secret, and neither does a chained error."""

    def __init__(self, fault: Fault, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.fault, self.retry_after_s = fault, retry_after_s


def status_error(status: int) -> SourceError:
    """What an RTSP or HTTP status of 300 or more means for a camera."""
    if status == 401:
        return SourceError(Fault.LOGIN, "the camera refused the username or password")
    if status == 403:
        return SourceError(Fault.LOGIN, "the account is locked, or may not view this stream")
    if status in (404, 410):
        return SourceError(Fault.NOT_FOUND, "the camera has no stream at this path")
    if status == 400:
        return SourceError(Fault.NOT_FOUND, "the camera answered 400: the path is wrong, or it takes no more viewers")
    if status in (429, 453) or status >= 500:
        return SourceError(Fault.BUSY, f"the camera answered {status}: it may take no more viewers")
    return SourceError(Fault.NOT_FOUND, f"the camera answered {status}: check the path, and that the stream is on")


def network_error(error: OSError) -> SourceError:
    if isinstance(error, ConnectionRefusedError):
        cause = "connection refused: check the port, and that streaming is turned on"
    elif isinstance(error, TimeoutError):
        cause = "no answer in time: check the address and the network"
    elif isinstance(error, socket.gaierror):
        cause = "the host name is unknown"
    elif isinstance(error, ConnectionError | ssl.SSLEOFError):
        cause = "the camera closed the connection"
    elif isinstance(error, ssl.SSLError):
        cause = f"TLS failed ({error.reason}): check that this port takes rtsps:// or https://"
    else:
        cause = f"cannot connect ({error.strerror})"
    return SourceError(Fault.OFFLINE, cause)
