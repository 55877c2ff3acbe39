"""A stream's packets as frames at a pace. Live feeds and recordings share this step."""

import math
from dataclasses import dataclass

from av.video import VideoFrame, VideoStream

from ingest.cadence import Cadence, Need, Pace
from ingest.connection import Packet
from ingest.decoder import Decoder
from ingest.pairs import Pairing
from ingest.scaler import Scaler, SizeFor
from ingest.slots import Frame
from ingest.source import Source

INVENTED_STAMPS = {"mpjpeg", "h264", "hevc"}  # formats in which FFmpeg makes them up


@dataclass(frozen=True, slots=True)
class StreamFacts:
    codec: str
    decoder: str


class Sampler:
    """For one connection or file. Have it `take` every packet. `keyframes` is how many the camera has sent before."""

    def __init__(self, stream: VideoStream, source: Source, size_for: SizeFor, keyframes: int = 0) -> None:
        self.decoder, self.keyframes = Decoder(stream, source.gpu), keyframes
        self._cadence, self._scaler = Cadence(), Scaler(size_for, source.rotate, source.aspect)
        self._pairing = Pairing(
            self.decoder, source.trust_stamps and stream.container.format.name not in INVENTED_STAMPS
        )

    @property
    def facts(self) -> StreamFacts:
        return StreamFacts(self.decoder.codec, self.decoder.device)

    def idle_until(self, pace: Pace) -> float:
        """No packet is expected to be wanted before this time."""
        return -math.inf if self._pairing.waits else self._cadence.idle_until(pace)

    def take(self, packet: Packet, now: float, pace: Pace, late: bool = False) -> Frame | None:
        self.keyframes += packet.is_keyframe
        due = sample(packet, now, pace, self._cadence, self.decoder, self._pairing.waits)
        if not (taken := self._pairing.step(due, packet, now, pace)):
            return None
        pixel_aspect = self.decoder.pixel_aspect
        picture, size = taken.picture, self._scaler.upright_size(taken.picture, pixel_aspect)
        rgb = self._scaler.rgb(picture, pixel_aspect)
        pair = taken.pair(rgb.shape[0] * rgb.shape[1], self._scaler.quarter_turns(picture))
        self.decoder.will_shrink = picture.width * picture.height >= 2 * rgb.shape[0] * rgb.shape[1]
        return Frame(rgb, size, taken.received, self.keyframes, late, pair)


def sample(
    packet: Packet, now: float, pace: Pace, cadence: Cadence, decoder: Decoder, wanted: bool = False
) -> VideoFrame | None:
    """Take in one packet, and return a picture if one is due. If it is `wanted`, the caller will decode it."""
    need = cadence.need(packet.is_keyframe, now, pace)
    decoder.add(packet)
    if need is Need.DECODE and not wanted:
        decoder.advance()
    elif need is Need.SAMPLE and (picture := decoder.picture()):
        cadence.sampled(now, pace)
        return picture
    return None
