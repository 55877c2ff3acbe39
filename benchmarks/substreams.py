"""How a smaller stream's counts follow the detail that it keeps: python -m benchmarks.substreams"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import av
import cv2
import numpy as np

from benchmarks.measuring import DATA, print_table
from counting.counter import Counter
from counting.pictures import read_picture
from counting.sizing import Rgb, input_size
from crowdgauge.onboarding.substreams import fine_detail
from ingest.scaler import Scaler
from train.data.datasets import read_dataset

MAIN, SIZES, QUANTIZERS = (1920, 1080), [(1280, 720), (960, 540), (640, 360)], (26, 33, 40)


def as_keyframe(rgb: Rgb, size: tuple[int, int], quantizer: int) -> Rgb:
    """Encoded at `size`, and then decoded and scaled as the main stream would be."""
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = *size, "yuv420p", Fraction(1, 25)
    encoder.options = {"qp": str(quantizer), "preset": "superfast"}
    frame = av.VideoFrame.from_ndarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), format="rgb24")
    [packet] = encoder.encode(frame) + encoder.encode(None)
    return Scaler(lambda *_: input_size(*MAIN)).rgb((decoder.decode(packet) + decoder.decode(None))[0])


def crowds() -> Iterator[tuple[str, list[Rgb]]]:
    yield "streets", [read_picture(s.picture) for s in read_dataset(DATA / "ShanghaiTech/part_B_final", "val")[:12]]
    samples = read_dataset(DATA / "ShanghaiTech/part_A_final", "val")
    dense = (read_picture(sample.picture) for sample in samples if len(sample.heads_xy) > 300)
    yield "dense", [rgb for rgb in dense if rgb.shape[1] >= 1000][:8]


def rows() -> Iterator[tuple[object, ...]]:
    counter = Counter(runtime="cpu", threads=1)
    for name, pictures in crowds():
        shares = defaultdict(list)
        for rgb in pictures:
            height = min(len(rgb), rgb.shape[1] * 9 // 16)
            full = cv2.resize(rgb[:height, : height * 16 // 9], MAIN, interpolation=cv2.INTER_CUBIC)
            main = as_keyframe(full, MAIN, QUANTIZERS[0])
            people, detail = counter.count_fitted(main).people, fine_detail(main)
            for size, quantizer in product(SIZES, QUANTIZERS):
                other = as_keyframe(full, size, quantizer)
                shares[size, quantizer].append(
                    (fine_detail(other) / detail, counter.count_fitted(other).people / people)
                )
        for (size, quantizer), each in shares.items():
            kept, counted = np.mean(each, axis=0)
            yield name, f"{size[1]}p", quantizer, f"{kept:.0%}", f"{counted - 1:+.1%}"


if __name__ == "__main__":
    print_table(["crowds", "stream", "quantizer", "detail kept", "count"], rows())
