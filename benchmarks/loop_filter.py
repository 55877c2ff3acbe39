"""What skipping the decoder's loop filter saves, and does to counts: python -m benchmarks.loop_filter"""

import os
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.measuring import DATA, print_table
from counting.counter import Counter
from counting.pictures import read_picture
from counting.sizing import Rgb, Size, input_size
from crowdgauge.simulator.clip import CameraKind, write_clip
from ingest.scaler import Scaler
from train.data.datasets import read_dataset

FULL_HD = Size(1920, 1080)
KINDS = [
    CameraKind(FULL_HD, "h264", mbps=4),
    CameraKind(FULL_HD, "h264", mbps=1),
    CameraKind(Size(640, 360), "h264", mbps=0.3),
    CameraKind(FULL_HD, "hevc", mbps=2),
]
GROUP, COUNTED = 50, (0, 12, 49)


def scenes() -> Iterator[list[Rgb]]:
    """OpenCV's vtest.avi, and crowds from ShanghaiTech B that drift, so that every block moves."""
    with av.open(os.environ.get("CROWDGAUGE_FOOTAGE", "vtest.avi")) as source:
        yield [frame.to_ndarray(format="rgb24")[72:504] for frame in islice(source.decode(video=0), 150, 150 + GROUP)]
    for sample in read_dataset(DATA / "ShanghaiTech/part_B_final", "val")[:5]:
        rgb = read_picture(sample.picture)
        yield [cv2.getRectSubPix(rgb, (992, 558), (500 + 0.4 * step, 300 + 0.3 * step)) for step in range(GROUP)]


def decode(clip: Path, skip: str, counter: Counter) -> list[float]:
    """The milliseconds for the keyframe and for each other picture, and the counts."""
    scaler, seconds, counts = Scaler(input_size), [], []
    with av.open(str(clip)) as container:
        context = container.streams.video[0].codec_context
        context.thread_count, context.options = 1, {"skip_loop_filter": skip}
        for index, packet in enumerate(islice(container.demux(video=0), GROUP)):
            start = time.thread_time()
            [frame] = context.decode(packet)
            seconds.append(time.thread_time() - start)
            if index in COUNTED:
                counts.append(counter.count_fitted(scaler.rgb(frame)).people)
    return [1000 * seconds[0], 1000 * float(np.mean(seconds[1:])), *counts]


def rows(clip: Path) -> Iterator[tuple[object, ...]]:
    counter = Counter(runtime="cpu", threads=1)
    for kind in KINDS:
        noise = np.random.default_rng(0).integers(0, 7, (7, kind.size.height, kind.size.width, 3), np.uint8)
        results, kbps = [], round(kind.mbps * 1000)
        for frames in scenes():
            sized = (cv2.add(cv2.resize(rgb, kind.size), noise[index % 7]) for index, rgb in enumerate(frames))
            write_clip(clip, sized, kind, f"bframes=0:vbv-maxrate={kbps}:vbv-bufsize={kbps}")
            results.append([decode(clip, skip, counter) for skip in ("default", "all")])
        filtered, skipped = np.swapaxes(results, 0, 1)
        saved = [f"{share:.0%}" for share in 1 - skipped[:, :2].sum(axis=0) / filtered[:, :2].sum(axis=0)]
        changes = [f"{each.mean():+.1%} ({each.min():+.1%})" for each in (skipped / filtered - 1).T[2:]]
        yield f"{kind.size.height}p {kind.codec}, {kind.mbps:g} Mbit/s", *saved, *changes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        counts = [f"count of picture {index}: mean (lowest)" for index in COUNTED]
        print_table(["stream", "saved on a keyframe", "on others", *counts], rows(Path(scratch, "clip.mp4")))
