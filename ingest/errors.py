"""Why a camera gives no picture."""

from enum import StrEnum


class Fault(StrEnum):
    CONNECTING = "connecting"
    OFFLINE = "offline"
    LOGIN = "login_refused"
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

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault
