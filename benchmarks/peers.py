"""Other ways to watch cameras, a thread for each: python -m benchmarks.peers KIND URL..."""

import sys
import threading
import time
from collections.abc import Callable

import av
import cv2
from av.container import InputContainer

from counting.bundle import open_bundle
from counting.counter import Counter
from counting.sizing import Rgb, input_size, resize
from ingest.scaler import Scaler


def _open(url: str) -> InputContainer:
    container = av.open(url, options={"rtsp_transport": "tcp", "probesize": "32", "analyzeduration": "0"})
    container.streams.video[0].codec_context.thread_count = 1
    return container


def decode_only(url: str, _: object) -> None:
    for _ in _open(url).decode(video=0):
        pass


def tuned(url: str, count: Callable[[Rgb], object]) -> None:
    """Every frame decoded, and one a second through our own scaler and network."""
    scaler = Scaler(input_size)
    for index, frame in enumerate(_open(url).decode(video=0)):
        if index % 25 == 0:
            count(scaler.rgb(frame))


def floor(url: str, count: Callable[[Rgb], object]) -> None:
    """Nothing but the demuxing, the keyframes and the network."""
    scaler = Scaler(input_size)
    for packet in _open(url).demux(video=0):
        if packet.is_keyframe:
            for frame in packet.decode():
                count(scaler.rgb(frame))


def usual_script(url: str, count: Callable[[Rgb], object]) -> None:
    """OpenCV's read(), and one frame a second through eager PyTorch."""
    capture, index = cv2.VideoCapture(url), 0
    while (frame := capture.read())[0]:
        if (index := index + 1) % 25 == 0:
            rgb = cv2.cvtColor(frame[1], cv2.COLOR_BGR2RGB)
            count(resize(rgb, input_size(*rgb.shape[1::-1]), smooth=False))


def eager_network() -> Callable[[Rgb], object]:
    import torch

    from train.counter_run import load_network

    torch.set_num_threads(1)
    network = load_network(open_bundle("fast")).eval().requires_grad_(False)
    return lambda rgb: network(torch.from_numpy(rgb)[None])


if __name__ == "__main__":
    kind, *urls = sys.argv[1:]
    counting = eager_network() if kind == "usual_script" else Counter(runtime="cpu", parallel=True).count_fitted
    threads = [threading.Thread(target=globals()[kind], args=(url, counting), daemon=True) for url in urls]
    for thread in threads:
        thread.start()
    print("started", flush=True)
    while all(thread.is_alive() for thread in threads):
        time.sleep(1)
