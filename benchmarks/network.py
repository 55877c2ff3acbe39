"""One 1024x768 frame on one core, beside other ways to count it. Needs onnxruntime. python -m benchmarks.network"""

import os
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.measuring import median_ms, print_table
from benchmarks.peers import eager_network
from counting.bundle import INPUT, open_bundle
from counting.counter import Counter
from counting.runtimes.probe import probe_frame
from counting.sizing import Size
from train.counter_run import load_network
from train.graphs import trace

FRAME = probe_frame(Size(1024, 768))


def csrnet() -> nn.Module:
    """The architecture of Li, Zhang and Chen (CVPR 2018): ten layers of VGG-16, then six dilated ones."""
    layers: list[nn.Module] = []
    widths = (3, 64, 64, 128, 128, 256, 256, 256, 512, 512, 512, 512, 512, 512, 256, 128, 64)
    for index, (before, after) in enumerate(pairwise(widths)):
        dilation = 1 if index < 10 else 2
        layers += [nn.Conv2d(before, after, 3, padding=dilation, dilation=dilation), nn.ReLU(inplace=True)]
        layers += [nn.MaxPool2d(2)] * (index in (1, 3, 6))
    return nn.Sequential(*layers, nn.Conv2d(64, 1, 1)).eval().requires_grad_(False)


def rows() -> Iterator[tuple[str, float]]:
    for precision in ("int8", "float"):
        counter = Counter(runtime="cpu", precision=precision, threads=1)
        yield f"`Counter.count`, {counter.runtime.precision}", median_ms(partial(counter.count, FRAME))

    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(trace(load_network(open_bundle("fast")).eval()).SerializeToString(), options)
    yield "our graph in ONNX Runtime, fp32", median_ms(lambda: session.run(None, {INPUT: FRAME[None]}))
    yield "our network in eager PyTorch", median_ms(partial(eager := eager_network(), FRAME))
    yield "CSRNet's architecture in eager PyTorch", median_ms(partial(csrnet(), torch.rand(1, 3, 768, 1024)), runs=1)

    with FlopCounterMode(display=False) as flops:
        eager(FRAME)
    print(f"\nfast: {flops.get_total_flops() / 2e9:.2f} GMAC")


if __name__ == "__main__":
    print_table(["way", "ms"], rows())
