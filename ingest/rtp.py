"""Noticing lost RTP packets, as when a camera's send buffer overflows.

FFmpeg joins what is left of a picture, and its HEVC decoder often makes a smeared one of that with no error.
The only sign of the loss is a line in FFmpeg's log, written on the thread that reads the stream.
"""

import logging
import threading

import av.logging


class _Losses(threading.local):
    unseen = False


class _LossListener(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith("RTP:"):  # "missed N packets", "bad cseq" or "dropping old packet"
            _losses.unseen = True


_losses = _Losses()
_ffmpeg_log = logging.getLogger("libav")
_ffmpeg_log.addHandler(_LossListener())
_ffmpeg_log.setLevel(logging.WARNING)
_ffmpeg_log.propagate = False  # its lines may hold a URL with its password
av.logging.set_level(av.logging.WARNING)
av.logging.set_skip_repeated(False)


def forget_losses() -> None:
    """Call before a stream is opened, since opening reads its first packets."""
    _losses.unseen = False


class PacketLoss:
    """For one stream, on the thread that reads it."""

    def __init__(self) -> None:
        self._pictures_in_doubt = 0

    def touches_next_picture(self) -> bool:
        """A picture is handed over once the next has begun, so a loss may belong to either."""
        if _losses.unseen:
            _losses.unseen, self._pictures_in_doubt = False, 2
        in_doubt = self._pictures_in_doubt > 0
        self._pictures_in_doubt = max(self._pictures_in_doubt - 1, 0)
        return in_doubt
