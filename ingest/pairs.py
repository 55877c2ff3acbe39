"""Pairing each sample with the picture a moment after it, from which motion is measured."""

import math
from dataclasses import dataclass, replace

from av.video import VideoFrame

from ingest.cadence import Pace
from ingest.connection import Packet
from ingest.decoder import Decoder

MIN_GAP_S = 0.06  # two frames at 25 a second, so that a camera that sends each picture twice is measured too
MIN_UNSTAMPED_GAP_S = 0.12  # arrival times jitter more
MAX_GAP_S = 0.26  # any longer, and one head is taken for the next
MAX_WAIT_S = 0.75  # B-frames hold pictures back
PICTURE_CODECS = {"mjpeg", "png", "webp", "bmp", "gif", "tiff"}  # the first picture of these may be the only one


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    picture: VideoFrame
    received: float
    later: VideoFrame | None = None
    gap_s: float = 0  # from `picture` to `later`


class Pairing:
    """`stamped` says that the time stamps are the camera's own. Otherwise pictures are timed as they arrive."""

    def __init__(self, decoder: Decoder, stamped: bool) -> None:
        self._decoder, self._stamped = decoder, stamped
        self._waiting: Sample | None = None
        self._last_packet_at = -math.inf if decoder.codec in PICTURE_CODECS else math.inf

    @property
    def waits(self) -> bool:
        return self._waiting is not None

    def step(self, due: VideoFrame | None, packet: Packet, now: float, pace: Pace) -> Sample | None:
        """Call with each packet that the decoder has been given, and its picture if a sample is due."""
        more_will_follow = now - self._last_packet_at <= MAX_WAIT_S  # a snapshot must not wait for the next one
        self._last_packet_at = now
        finished = self._finish(self._waiting, due, packet, now) if self._waiting else None
        if finished:
            self._waiting = None
        if due and not self._waiting:
            if not (pace.paired and more_will_follow):
                return Sample(due, now)
            self._waiting = Sample(due, now)
        return finished

    def _finish(self, first: Sample, due: VideoFrame | None, packet: Packet, now: float) -> Sample | None:
        waited_s, stamped = now - first.received, self._stamped and first.picture.pts is not None
        if waited_s > MAX_WAIT_S or not self._decoder.intact:
            return first
        if not stamped and waited_s < MIN_UNSTAMPED_GAP_S:
            return None
        if not (later := due or self._decoder.picture()):
            return None
        gap_s = float(((later.pts or 0) - (first.picture.pts or 0)) * packet.time_base) if stamped else waited_s
        if gap_s < MIN_GAP_S:
            return None
        same_size = (later.width, later.height) == (first.picture.width, first.picture.height)
        return replace(first, later=later, gap_s=gap_s) if gap_s <= MAX_GAP_S and same_size else first
