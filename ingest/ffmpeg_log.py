"""Damage of which the only sign is a line in FFmpeg's log, written on the thread that reads or decodes the stream.

When RTP packets are lost, FFmpeg joins what is left of a picture, and its HEVC decoder makes a smeared one of that with
no error. It does the same with a picture that a recorder passes on without its end.
"""

import logging
import threading
import warnings

import av.error
import av.logging

MAX_WITH_GAPS_IN_A_ROW = 40  # pictures


class _Unseen(threading.local):
    lost_packets = False
    damage = False


class _Listener(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        line = str(record.msg)
        if line.startswith("RTP:"):  # "missed N packets", "bad cseq" or "dropping old packet"
            _unseen.lost_packets = True
        elif line.startswith(("CABAC_MAX_BIN", "error while decoding MB")):  # HEVC's and H.264's
            _unseen.damage = True


_unseen = _Unseen()
_ffmpeg_log = logging.getLogger("libav")
_ffmpeg_log.addHandler(_Listener())
_ffmpeg_log.setLevel(logging.WARNING)
_ffmpeg_log.propagate = False  # its lines may hold a URL with its password
av.logging.set_level(av.logging.WARNING)
av.logging.set_skip_repeated(False)
# Options are given before the format is known, so most are for another demuxer.
warnings.filterwarnings("ignore", category=av.error.UnusedOptionWarning)


def forget_losses() -> None:
    """Call before a stream is opened, since opening reads its first packets."""
    _unseen.lost_packets = False


def logged_damage() -> bool:
    """Whether a decoder has, on this thread, since the last call."""
    found, _unseen.damage = _unseen.damage, False
    return found


class PacketLoss:
    """For one stream, on the thread that reads it.

    Some cameras skip packet numbers, so that every picture seems to have lost a part. If the `decoder_notices` such a
    hole by itself, as H.264's nearly always does, it is then left to judge.
    """

    def __init__(self, decoder_notices: bool) -> None:
        self._decoder_notices = decoder_notices
        self._pictures_in_doubt = self._with_gaps_in_a_row = 0

    def touches_next_picture(self) -> bool:
        """A picture is handed over once the next has begun, so a loss may belong to either."""
        if _unseen.lost_packets:
            _unseen.lost_packets, self._pictures_in_doubt = False, 2
        in_doubt = self._pictures_in_doubt > 0
        self._pictures_in_doubt = max(self._pictures_in_doubt - 1, 0)
        self._with_gaps_in_a_row = self._with_gaps_in_a_row + 1 if in_doubt else 0
        return in_doubt and not (self._decoder_notices and self._with_gaps_in_a_row > MAX_WITH_GAPS_IN_A_ROW)
