"""How many cameras a machine holds, from the cost of decoding and counting one."""

import math
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from av.video import VideoStream

from counting.cores import usable_cores
from counting.counter import Counter
from counting.errors import InputError
from counting.sizing import Rgb, input_size
from crowdgauge.simulator.clip import CameraKind, simulated_frames, write_clip
from crowdgauge.worker.pacing import ATTENTIVE, QUIET
from ingest.address import Address
from ingest.cadence import Pace
from ingest.connection import Packet, connect, packets
from ingest.sampler import Sampler
from ingest.source import Source
from ingest.timing import Steps

QUIET_HOUR, RUSH, DECIDING = "fps: auto, quiet", "fps: auto, in alert", "fps: auto, deciding"
PACES = {QUIET_HOUR: QUIET, DECIDING: ATTENTIVE, "fps: 1": Pace(1), "fps: all": Pace(0)}
DECIDING_IN_A_RUSH = 0.1  # of its time, for a crowd that hovers at 95% of a limit; no steady crowd needs much more
LOAD = 0.7
MEASURED_S = 8


@dataclass(frozen=True, slots=True)
class Estimate:
    readings_per_s: float
    decode_ms_per_s: float
    count_ms_per_s: float
    cameras: int


def capacity(counter: Counter, camera: Path | CameraKind, paces: Mapping[str, Pace] = PACES) -> dict[str, Estimate]:
    """An estimate for each pace, and first the one to size a machine by: that with every camera in alert."""
    with tempfile.TemporaryDirectory() as folder:
        clip = camera if isinstance(camera, Path) else Path(folder, "camera.mkv")
        if isinstance(camera, CameraKind):
            write_clip(clip, simulated_frames(round(camera.gop_s * camera.fps)), camera)
        decoding = {name: _decoding(clip, pace) for name, pace in paces.items()}
    frame_s = _seconds_per_frame(counter, decoding[QUIET_HOUR][2])
    costs = {name: np.array([rate, decode_s]) for name, (rate, decode_s, _) in decoding.items()}
    rush = (1 - DECIDING_IN_A_RUSH) * costs[QUIET_HOUR] + DECIDING_IN_A_RUSH * costs[DECIDING]
    return {name: _estimate(counter, frame_s, *cost.tolist()) for name, cost in ({RUSH: rush} | costs).items()}


def cameras_in_a_rush(counter: Counter, camera: CameraKind) -> int:
    return capacity(counter, camera, {name: PACES[name] for name in (QUIET_HOUR, DECIDING)})[RUSH].cameras


def _estimate(counter: Counter, frame_s: float, rate: float, decode_s: float) -> Estimate:
    count_s, on_cpu = rate * frame_s, counter.runtime.name == "cpu"
    share = (decode_s + count_s) / usable_cores() if on_cpu else max(decode_s / usable_cores(), count_s)
    return Estimate(round(rate, 2), round(1000 * decode_s, 1), round(1000 * count_s, 1), int(LOAD / share))


def _decoding(clip: Path, pace: Pace) -> tuple[float, float, Rgb]:
    """Samples and CPU seconds per second of video, and a frame. The first pass only teaches the keyframe interval."""
    source, media_s = Source(Address.of_file(clip), gpu=True), 0.0
    with connect(source.address) as stream:
        sampler, recorded = Sampler(stream, source, input_size), list(_first_packets(stream))
        clip_s = sum(step_s for _, step_s in recorded)
        passes, rgb = math.ceil(MEASURED_S / max(clip_s, 0.01)), None
        for number in range(1 + passes):
            if number <= 1:
                started, samples = time.thread_time(), 0
            for packet, step_s in recorded:
                media_s += step_s
                if frame := sampler.take(packet, media_s, pace):
                    rgb, samples = frame.rgb, samples + 1
    if rgb is None or not clip_s:
        raise InputError(f"{clip}: it holds no whole picture")
    return samples / (passes * clip_s), (time.thread_time() - started) / (passes * clip_s), rgb


def _first_packets(stream: VideoStream) -> Iterator[tuple[Packet, float]]:
    """Each with the time since the one before."""
    steps, total_s = Steps(stream.time_base), 0.0
    for packet in packets(stream):
        yield packet, (step_s := steps.to(packet))
        if (total_s := total_s + step_s) > 4 * MEASURED_S:
            return


def _seconds_per_frame(counter: Counter, rgb: Rgb) -> float:
    batch, seconds = [rgb] * counter.runtime.batch, []
    for _ in range(8):
        start = time.perf_counter()
        counter.runtime.density(batch)
        seconds.append(time.perf_counter() - start)
    return sorted(seconds)[len(seconds) // 2] / len(batch)
