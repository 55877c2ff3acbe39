"""A camera's recordings as a source of frames. It decodes only what a live feed would, and never waits."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from counting.sizing import input_size
from crowdgauge.config.camera import CameraConfig
from crowdgauge.worker.pacing import QUIET
from ingest.address import Address
from ingest.cadence import Cadence
from ingest.connection import connect, packets
from ingest.decoder import Decoder
from ingest.errors import Fault, SourceError
from ingest.feed import StreamFacts, sample
from ingest.scaler import Scaler
from ingest.slots import Frame
from ingest.timing import Steps


class Playback:
    """The files play one after another."""

    def __init__(self, paths: Sequence[Path], camera: CameraConfig) -> None:
        self.pace = QUIET
        self.problem: SourceError | None = SourceError(Fault.NO_KEYFRAME, "waiting for a whole picture")
        self.facts: StreamFacts | None = None
        self.flaws: list[str] = []
        self._paths, self._camera = paths, camera
        self._played_s: float | None = None
        self._keyframes, self._cadence = 0, Cadence()

    def __iter__(self) -> Iterator[tuple[float, Frame | None]]:
        """The time of each packet, with a frame if one is due."""
        for path in self._paths:
            try:
                yield from self._play(path)
            except SourceError as error:
                self.flaws.append(f"{path}: {error}")
        self.problem = SourceError(Fault.OFFLINE, "its recording has ended")

    def _play(self, path: Path) -> Iterator[tuple[float, Frame | None]]:
        with connect(Address.of_file(path)) as stream:
            decoder, steps = Decoder(stream, False), Steps(stream.time_base)
            scaler = Scaler(partial(input_size, pixels=self._camera.input_pixels), stream, self._camera.rotate)
            for packet in packets(stream):
                step_s = steps.to(packet)
                now = self._played_s = 0 if self._played_s is None else self._played_s + step_s
                frame = None
                self._keyframes += packet.is_keyframe
                if picture := sample(packet, now, self.pace, self._cadence, decoder):
                    self.problem, self.facts = None, StreamFacts(decoder.codec, decoder.device)
                    frame = Frame(scaler.rgb(picture), scaler.upright_size(picture), now, self._keyframes)
                yield now, frame
            if self.problem:
                raise SourceError(Fault.UNREADABLE, "it holds no whole picture")
            if decoder.damaged:
                raise SourceError(Fault.UNREADABLE, "it is damaged, and some of its pictures were left out")
