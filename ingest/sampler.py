"""A stream's packets as frames at a pace. Live feeds and recordings share this step."""

from dataclasses import dataclass

from av.video import VideoFrame, VideoStream

from ingest.cadence import Cadence, Need, Pace
from ingest.connection import Packet
from ingest.decoder import Decoder
from ingest.scaler import Scaler, SizeFor
from ingest.slots import Frame
from ingest.source import Source


@dataclass(frozen=True, slots=True)
class StreamFacts:
    codec: str
    decoder: str


class Sampler:
    """For one connection or file. Have it `take` every packet. `keyframes` is how many the camera has sent before."""

    def __init__(self, stream: VideoStream, source: Source, size_for: SizeFor, keyframes: int = 0) -> None:
        self.decoder, self.keyframes = Decoder(stream, source.gpu), keyframes
        self._cadence, self._scaler = Cadence(), Scaler(size_for, source.rotate, source.aspect)

    @property
    def facts(self) -> StreamFacts:
        return StreamFacts(self.decoder.codec, self.decoder.device)

    def take(self, packet: Packet, now: float, pace: Pace, late: bool = False) -> Frame | None:
        self.keyframes += packet.is_keyframe
        if not (picture := sample(packet, now, pace, self._cadence, self.decoder)):
            return None
        pixel_aspect = self.decoder.pixel_aspect
        size = self._scaler.upright_size(picture, pixel_aspect)
        return Frame(self._scaler.rgb(picture, pixel_aspect), size, now, self.keyframes, late)


def sample(packet: Packet, now: float, pace: Pace, cadence: Cadence, decoder: Decoder) -> VideoFrame | None:
    """Take in one packet, and return a picture if one is due."""
    need = cadence.need(packet.is_keyframe, now, pace)
    decoder.add(packet)
    if need is Need.DECODE:
        decoder.advance()
    elif need is Need.SAMPLE and (picture := decoder.picture()):
        cadence.sampled(now, pace)
        return picture
    return None
