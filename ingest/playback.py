"""A camera's recordings as a source of frames. It decodes only what a live feed would, and never waits."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ingest.address import Address
from ingest.cadence import Pace
from ingest.connection import connect, packets
from ingest.errors import Fault, SourceError
from ingest.sampler import Sampler, StreamFacts
from ingest.scaler import SizeFor
from ingest.slots import Frame
from ingest.source import Source
from ingest.timing import Timeline, stamp_s


class Playback:
    """The files play one after another, each turned and stretched as `camera` is. `pace` may change at any packet."""

    def __init__(self, paths: Sequence[Path], camera: Source, pace: Pace, size_for: SizeFor) -> None:
        self.pace = pace
        self.problem: SourceError | None = SourceError(Fault.NO_KEYFRAME, "waiting for a whole picture")
        self.facts: StreamFacts | None = None
        self.flaws: list[str] = []
        self._paths, self._camera, self._size_for = paths, camera, size_for
        self._next_file_at, self._keyframes = 0.0, 0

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
            sampler, timeline = Sampler(stream, self._camera, self._size_for, self._keyframes), Timeline.of(stream)
            started_at, found = self._next_file_at, False
            for packet in packets(stream):
                now = started_at + timeline.at(stamp_s(packet))
                self._next_file_at = now + timeline.frame_s
                if frame := sampler.take(packet, now, self.pace):
                    self.problem, self.facts, self._keyframes, found = None, sampler.facts, frame.keyframes, True
                yield now, frame
            if not found:
                raise SourceError(Fault.UNREADABLE, "it holds no whole picture")
            if sampler.decoder.damaged:
                raise SourceError(Fault.UNREADABLE, "it is damaged, and some of its pictures were left out")
