"""Pairing each sample with the picture a moment after it, from which motion is measured."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

from av.video import VideoFrame

from ingest.cadence import Pace
from ingest.connection import Packet
from ingest.decoder import Decoder
from ingest.luma import Luma, luma_of, upright_copy
from ingest.repeats import Repeats, change_between
from ingest.slots import PicturePair

MIN_GAP_S = 0.03
MIN_UNSTAMPED_GAP_S = 0.12  # arrival times jitter more
MAX_GAP_S = 0.26  # any longer, and one head is taken for the next
SURVEY_S = 0.23
MAX_WAIT_S = 0.75  # B-frames hold pictures back
PICTURE_CODECS = {"mjpeg", "png", "webp", "bmp", "gif", "tiff"}  # the first picture of these may be the only one
PAIR_PIXELS = 0.75  # of those that the counter is given; a head can be tracked in fewer than it takes to find it


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    picture: VideoFrame
    received: float
    lumas: tuple[Luma, Luma] | None = None  # its own, and that of a later picture
    gap_s: float = 0

    def pair(self, counted_pixels: int, quarter_turns: int) -> PicturePair | None:
        if not self.lumas:
            return None
        first, second = (upright_copy(each, PAIR_PIXELS * counted_pixels, quarter_turns) for each in self.lumas)
        return PicturePair(first, second, self.gap_s)


class Pairing:
    """`stamped` says that the time stamps are the camera's own. Otherwise pictures are timed as they arrive."""

    def __init__(self, decoder: Decoder, stamped: bool) -> None:
        self._decoder, self._stamped, self._repeats = decoder, stamped, Repeats()
        self._waiting: Sample | None = None
        self._pictures: list[tuple[Luma, float]] = []  # the sample's and those after it, with their gaps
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
            self._waiting, self._pictures = None, []
        if due and not self._waiting:
            if not (pace.paired and more_will_follow):
                return Sample(due, now)
            self._waiting, self._pictures = Sample(due, now), [(luma_of(due), 0)]
        return finished

    def _finish(self, first: Sample, due: VideoFrame | None, packet: Packet, now: float) -> Sample | None:
        waited_s, stamped = now - first.received, self._stamped and first.picture.pts is not None
        if waited_s > MAX_WAIT_S or not self._decoder.intact:
            return first
        if not stamped and waited_s < MIN_UNSTAMPED_GAP_S:
            return None
        if not (later := due or self._decoder.picture()):
            return None
        if (later.width, later.height) != (first.picture.width, first.picture.height):
            return first
        gap_s = float(((later.pts or 0) - (first.picture.pts or 0)) * packet.time_base) if stamped else waited_s
        if gap_s <= 0:
            return None
        surveying = self._pictures[-1][1] >= MIN_GAP_S
        self._pictures.append((luma_of(later), gap_s))
        if gap_s < MIN_GAP_S:
            return None
        if not surveying:
            change = change_between(self._pictures[0][0], self._pictures[-1][0])
            if not (stamped and gap_s < SURVEY_S / 2 and self._repeats.wants_survey(change, now)):
                return self._paired(first, *self._pictures[-1])
        return self._after_survey(first, now) if gap_s >= SURVEY_S else None

    def _after_survey(self, first: Sample, now: float) -> Sample:
        changes = [change_between(one, other) for (one, _), (other, _) in pairwise(self._pictures)]
        if (new := self._repeats.survey(changes, now)) is None:
            return self._paired(first, *next(each for each in self._pictures if each[1] >= MIN_GAP_S))
        frame_s = self._pictures[-1][1] / len(changes)
        return self._paired(first, self._pictures[new + 1][0], frame_s * self._repeats.copies)

    def _paired(self, first: Sample, later: Luma, gap_s: float) -> Sample:
        return replace(first, lumas=(self._pictures[0][0], later), gap_s=gap_s) if gap_s <= MAX_GAP_S else first
