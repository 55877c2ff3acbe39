"""How many cameras a machine holds, from the cost of decoding and counting one."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from counting.cores import usable_cores
from counting.counter import Counter
from counting.errors import InputError
from counting.sizing import Rgb, input_size
from crowdgauge.simulator.clip import CameraKind, simulated_frames, write_clip
from crowdgauge.worker.pacing import ATTENTIVE, QUIET
from ingest.address import Address
from ingest.cadence import Cadence, Pace
from ingest.connection import connect, packets
from ingest.decoder import Decoder
from ingest.feed import sample
from ingest.scaler import Scaler
from ingest.timing import Steps

PACES = {"fps: auto, quiet": QUIET, "fps: auto, in alert": ATTENTIVE, "fps: 1": Pace(1), "fps: all": Pace(0)}
LOAD = 0.7
MEASURED_S = 8


@dataclass(frozen=True, slots=True)
class Estimate:
    readings_per_s: float
    decode_ms_per_s: float
    count_ms_per_s: float
    cameras: int


def capacity(counter: Counter, camera: Path | CameraKind) -> dict[str, Estimate]:
    with tempfile.TemporaryDirectory() as folder:
        clip = camera if isinstance(camera, Path) else Path(folder, "camera.mkv")
        if isinstance(camera, CameraKind):
            write_clip(clip, simulated_frames(round(camera.gop_s * camera.fps)), camera)
        decoding = {name: _decoding(clip, pace) for name, pace in PACES.items()}
    frame_s = _seconds_per_frame(counter, decoding["fps: all"][2])
    estimates = {}
    for name, (rate, decode_s, _) in decoding.items():
        count_s = rate * frame_s
        on_cpu = counter.runtime.name == "cpu"
        share = (decode_s + count_s) / usable_cores() if on_cpu else max(decode_s / usable_cores(), count_s)
        estimates[name] = Estimate(
            round(rate, 2), round(1000 * decode_s, 1), round(1000 * count_s, 1), int(LOAD / share)
        )
    return estimates


def _decoding(clip: Path, pace: Pace) -> tuple[float, float, Rgb]:
    """Samples and CPU seconds per second of video, and a frame. The first pass only teaches the keyframe interval."""
    cadence, scaler, rgb = Cadence(), Scaler(input_size), None
    media_s, samples = 0.0, 0
    start: tuple[float, float, int] | None = None
    while start is None or media_s - start[0] < MEASURED_S:
        with connect(Address.of_file(clip)) as stream:
            decoder, steps, end_s = Decoder(stream, gpu=True), Steps(stream.time_base), media_s + 4 * MEASURED_S
            for packet in packets(stream):
                media_s += steps.to(packet)
                if picture := sample(packet, media_s, pace, cadence, decoder):
                    rgb, samples = scaler.rgb(picture), samples + 1
                if media_s > end_s:
                    break
        if rgb is None:
            raise InputError(f"{clip}: it holds no whole picture")
        start = start or (media_s, time.thread_time(), samples)
    assert rgb is not None
    return (samples - start[2]) / (media_s - start[0]), (time.thread_time() - start[1]) / (media_s - start[0]), rgb


def _seconds_per_frame(counter: Counter, rgb: Rgb) -> float:
    batch, seconds = [rgb] * counter.runtime.batch, []
    for _ in range(8):
        start = time.perf_counter()
        counter.runtime.density(batch)
        seconds.append(time.perf_counter() - start)
    return sorted(seconds)[len(seconds) // 2] / len(batch)
