"""Decoding on the GPU against decoding on the CPU: python -m benchmarks.decoding [--cameras 50] [CLIP]

Each camera is a thread that is handed a clip's packets at their own pace, and decodes and scales as a feed does. Given
a clip, it needs only PyAV and OpenCV.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import threading
import time
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

from counting.memory import reuse_freed_memory
from counting.sizing import Size, input_size
from ingest.address import Address
from ingest.cadence import Cadence, Pace
from ingest.connection import connect, packets
from ingest.decoder import Decoder, gpu_can_decode
from ingest.sampler import sample
from ingest.scaler import Scaler

PACES = {"quiet": Pace(2.0, on_average=False), "two a second": Pace(0.5)}
FRAME_S, KEYFRAME_GAP_S = 0.04, 2


@dataclass
class Site:
    pace: Pace
    stopped: bool = False
    delays_s: list[float] = field(default_factory=list)  # from a packet's arrival to its scaled picture
    devices: set[str] = field(default_factory=set)


def watch(clip: Path, gpu: bool, site: Site, offset_s: float, ready: threading.Barrier) -> None:
    with connect(Address.of_file(clip)) as stream:
        recorded = list(packets(stream))
        decoder, cadence, scaler = Decoder(stream, gpu), Cadence(), Scaler(input_size)
        ready.wait()
        start = time.monotonic() + offset_s
        for index, packet in enumerate(cycle(recorded)):
            due = start + index * FRAME_S
            time.sleep(max(due - time.monotonic(), 0))
            if site.stopped:
                return
            if picture := sample(packet, due, site.pace, cadence, decoder):
                scaler.rgb(picture)
                site.delays_s.append(time.monotonic() - due)
                site.devices.add(decoder.device)


def gpu_memory_mb() -> int:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.run(query, capture_output=True, check=True).stdout)


def measure(clip: Path, gpu: bool, cameras: int, seconds: float, idle_gpu_mb: int) -> None:
    site, ready = Site(PACES["quiet"]), threading.Barrier(cameras + 1)
    threads = [
        threading.Thread(target=watch, args=(clip, gpu, site, KEYFRAME_GAP_S * number / cameras, ready))
        for number in range(cameras)
    ]
    for thread in threads:
        thread.start()
    ready.wait()
    time.sleep(KEYFRAME_GAP_S + 1)  # every camera has opened its decoder
    for name, site.pace in PACES.items():
        time.sleep(1)
        site.delays_s.clear()
        before = time.process_time()
        time.sleep(seconds)
        cost_ms, delays_s = 1000 * (time.process_time() - before) / seconds / cameras, list(site.delays_s)
        resident_mb = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") // 2**20
        print(
            f"| {', '.join(site.devices)} | {name} | {len(delays_s) / seconds / cameras:.2f} | {cost_ms:.1f} "
            f"| {1000 * statistics.median(delays_s):.0f} / {1000 * max(delays_s):.0f} | {resident_mb} "
            f"| {gpu_memory_mb() - idle_gpu_mb if gpu else ''} |",
            flush=True,
        )
    site.stopped = True
    for thread in threads:
        thread.join()


def usual_clip() -> Path:
    from benchmarks.measuring import real_clip
    from crowdgauge.simulator.clip import CameraKind

    return real_clip(CameraKind(Size(1920, 1080)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", nargs="?", type=Path, help="25 frames a second, with a keyframe every 2 s")
    parser.add_argument("--cameras", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--decoder", choices=("cpu", "gpu"), help="only this one")
    options = parser.parse_args()
    clip = options.clip or usual_clip()
    reuse_freed_memory()
    print("| decoder | pace | pictures a second | CPU ms per camera-second | delay p50 / max, ms | MB | GPU MB |")
    print("|---" * 7 + "|")
    if options.decoder != "gpu":
        measure(clip, False, options.cameras, options.seconds, 0)
    if options.decoder != "cpu" and shutil.which("nvidia-smi"):
        idle_gpu_mb = gpu_memory_mb()
        if not gpu_can_decode():
            raise SystemExit("the NVIDIA driver has no decoder")
        measure(clip, True, options.cameras, options.seconds, idle_gpu_mb)


if __name__ == "__main__":
    main()
