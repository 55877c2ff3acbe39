"""Reading one camera: connect, sample, and try again when that fails."""

import logging
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from av.video import VideoStream

from ingest.cadence import Pace
from ingest.connection import Packet, connect, packets
from ingest.errors import NO_KEYFRAME_ADVICE, Fault, SourceError
from ingest.health import EXPLANATIONS
from ingest.net.backoff import login_delay_s
from ingest.net.pauses import MAX_PAUSE_S, Pauses
from ingest.sampler import Sampler, StreamFacts
from ingest.scaler import SizeFor
from ingest.slots import Frame
from ingest.source import Source
from ingest.timing import Lateness, Steps, backlog_after

log = logging.getLogger(__name__)

FIRST_RETRY_S, LAST_RETRY_S = 0.5, 8.0
MIN_SNAPSHOT_GAP_S = 0.1
HEALTHY_AFTER_S = 10
MAX_BACKLOG_S = 1.5
MAX_DAMAGED = 5
MAX_KEYFRAME_WAIT_S = 60  # many cameras send one to a new viewer
MAX_LATE_S, RECONNECT_LATE_S = 3, 5
SLOW_LINK_SHARE = 0.05  # of the time, lost; less may be a camera's slow clock
UNSTAMPED_FORMATS = {"mpjpeg", "h264", "hevc", "hls"}  # HLS skips ahead by itself
SELF_PACED_FORMATS = {"rtsp", "mpjpeg"}
CATCH_UP = 0.98  # segmented live streams play slightly fast, or a camera's quick clock would build a delay


class Arrival(NamedTuple):
    packet: Packet
    at: float
    backlog_s: float  # for how long it has lain unread
    was_awaited: bool  # so nothing lies unread behind it, whatever the time stamps say


class Feed:
    """`deliver` is called on the thread that calls `run`. Any thread may set `pace`, and read the other attributes."""

    def __init__(
        self,
        name: str,
        source: Source,
        pace: Pace,
        size_for: SizeFor,
        deliver: Callable[[Frame], None],
    ) -> None:
        self.pace = pace
        self.problem: SourceError | None = SourceError(Fault.CONNECTING, "connecting")
        self.facts: StreamFacts | None = None
        self.dropped = Counter[str](damaged=0, behind=0)
        self._name, self._source, self._size_for, self._deliver = name, source, size_for, deliver
        self._is_file = source.address.scheme == "file"
        self._keyframes = 0
        self._link_is_slow = False
        self._snapshot_asked_at = 0.0
        self._stop = threading.Event()

    def stop(self) -> None:
        self._stop.set()

    def run(self) -> None:
        """Blocks until `stop`."""
        failures = refusals = 0
        while not self._stop.is_set():
            started = time.monotonic()
            problem = self.attempt()
            if self.problem is None:  # the attempt gave pictures
                refusals = 0
                if time.monotonic() - started >= HEALTHY_AFTER_S or (problem and problem.fault is Fault.LATE):
                    failures = 0
            if problem is None:
                continue
            if str(problem) != str(self.problem):
                log.warning("%s (%s): %s", self._name, self._source.address, problem)
            self.problem = problem
            if problem.retry_after_s:
                self._stop.wait(problem.retry_after_s)
            elif problem.fault is Fault.LOGIN:
                self._stop.wait(retry_delay_s(Fault.LOGIN, refusals))
                refusals += 1
            else:
                self._stop.wait(retry_delay_s(problem.fault, failures))
                failures += 1

    def attempt(self) -> SourceError | None:
        """Read until the source fails or we are stopped. A file that has played through is no failure."""
        self._snapshot_asked_at = time.monotonic()
        pauses = Pauses()
        try:
            with connect(self._source.address, self._source.trust, self._wait_for_next_snapshot, pauses) as stream:
                self._read(stream, pauses)
        except SourceError as error:
            error.__context__ = None  # tracebacks keep buffers alive
            return error.with_traceback(None)
        except Exception as error:  # one camera's surprise must not end its thread; the text may hold the URL
            return SourceError(Fault.UNREADABLE, f"cannot read the video ({type(error).__name__})")
        if self._stop.is_set() or (self._is_file and self.problem is None):
            return None
        if self._is_file:
            return SourceError(Fault.UNREADABLE, "it holds no whole picture")
        return SourceError(Fault.OFFLINE, "the camera closed the connection")

    def _wait_for_next_snapshot(self) -> bool:
        """In short steps, since the pace quickens when a zone nears its limit."""
        while not self._stop.is_set():
            left_s = self._snapshot_asked_at + max(self.pace.interval_s, MIN_SNAPSHOT_GAP_S) - time.monotonic()
            if left_s <= 0:
                self._snapshot_asked_at = time.monotonic()
                return True
            self._stop.wait(min(left_s, 0.5))
        return False

    def _read(self, stream: VideoStream, pauses: Pauses) -> None:
        sampler = Sampler(stream, self._source, self._size_for, self._keyframes)
        decoder, damaged_in_a_row = sampler.decoder, 0
        lateness = self._lateness_of(stream)
        connected = intact_at = time.monotonic()
        if self.problem and not self._link_is_slow:
            self.problem = SourceError(Fault.NO_KEYFRAME, "connected; waiting for a whole picture")
        for packet, arrived, backlog_s, was_awaited in self._arrivals(stream):
            late_s = lateness.at(packet, arrived) if lateness else 0
            late = lateness is not None and self._is_late(late_s, arrived - connected)
            if backlog_s > MAX_BACKLOG_S and decoder.intact:
                self.dropped["behind"] += 1
                decoder.abandon()
            if frame := sampler.take(packet, arrived, self.pace, late):
                self.facts, self._keyframes, damaged_in_a_row = sampler.facts, frame.keyframes, 0
                if self.problem:
                    size = frame.source_size
                    log.info("%s: %s %dx%d, decoded on the %s", self._name, decoder.codec, *size, decoder.device)
                    self.problem = None
                self._deliver(frame)
            if decoder.damaged:
                self.dropped["damaged"] += decoder.damaged
                damaged_in_a_row += decoder.damaged
                decoder.damaged = 0
                if damaged_in_a_row >= MAX_DAMAGED:  # a new connection brings the stream's parameters afresh
                    raise SourceError(Fault.UNREADABLE, "every picture arrives damaged")
            if decoder.intact:
                intact_at = arrived
            elif arrived - intact_at > MAX_KEYFRAME_WAIT_S:
                raise SourceError(Fault.NO_KEYFRAME, NO_KEYFRAME_ADVICE)
            pauses.count(packet.size, packet.is_keyframe, arrived)
            if was_awaited and late_s < MAX_PAUSE_S:
                pauses.wait(sampler.idle_until(self.pace), self._stop)

    def _lateness_of(self, stream: VideoStream) -> Lateness | None:
        """None for a source whose time stamps are not the camera's clock."""
        stamped = not self._is_file and stream.container.format.name not in UNSTAMPED_FORMATS
        return Lateness(stream.time_base) if stamped and self._source.trust_stamps else None

    def _is_late(self, late_s: float, connected_s: float) -> bool:
        """A new connection leaves the backlog behind. On a slow link it must keep up for a while to be believed."""
        if late_s > RECONNECT_LATE_S:
            self._link_is_slow = late_s > SLOW_LINK_SHARE * connected_s
            raise SourceError(Fault.LATE, EXPLANATIONS[Fault.LATE])
        if connected_s > HEALTHY_AFTER_S and late_s < SLOW_LINK_SHARE * connected_s:
            self._link_is_slow = False
        return self._link_is_slow or late_s > MAX_LATE_S

    def _arrivals(self, stream: VideoStream) -> Iterator[Arrival]:
        self_paced = stream.container.format.name in SELF_PACED_FORMATS and not self._is_file
        speed = 1 if self._is_file else CATCH_UP
        steps, backlog_s, busy_s = Steps(stream.time_base), 0.0, 0.0
        due = idle_from = time.monotonic()
        for packet in packets(stream):
            step_s = steps.to(packet)
            if not self_paced:
                due = max(due + step_s * speed, time.monotonic() - MAX_BACKLOG_S)
                self._stop.wait(due - time.monotonic())
            now = time.monotonic()  # first, so that no packet is stamped later than `stop`
            if self._stop.is_set():
                return
            backlog_s = backlog_after(backlog_s, busy_s, now - idle_from, step_s)
            yield Arrival(packet, now - backlog_s, backlog_s, not backlog_s and now - idle_from > step_s / 4)
            idle_from = time.monotonic()
            busy_s = idle_from - now


def retry_delay_s(fault: Fault, earlier_failures: int) -> float:
    """Jittered, so that a recorder that restarts is not met by all its viewers at once."""
    if fault is Fault.LOGIN:
        return login_delay_s(earlier_failures) * random.uniform(1.05, 1.2)  # a recorder's other channels go first
    return min(FIRST_RETRY_S * 2.0 ** min(earlier_failures, 16), LAST_RETRY_S) * random.uniform(0.5, 1)
