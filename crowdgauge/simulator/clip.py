"""Frames encoded as a camera would."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from counting.errors import InputError
from counting.sizing import Rgb, Size
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.simulator.walking import Walkers

ENCODERS = {"h264": ("libx264", "x264-params"), "hevc": ("libx265", "x265-params")}


@dataclass(frozen=True, slots=True)
class CameraKind:
    size: Size
    codec: str = "h264"
    gop_s: float = 2
    mbps: float = 4
    fps: int = 25


def simulated_frames(count: int, people: int = 60, seed: int = 0) -> Iterator[Rgb]:
    rng = np.random.default_rng(seed)
    renderer, walkers = Renderer(Hall(rng), PinholeCamera((10, 3, 6), (10, 14))), Walkers(people, rng)
    for _ in range(count):
        rgb = renderer.paint(walkers.advance(0.04)).rgb
        yield np.minimum(rgb, 250) + rng.integers(0, 6, (*rgb.shape[:2], 1), np.uint8)


def write_clip(path: Path, frames: Iterable[Rgb], kind: CameraKind, tuning: str = "bframes=0") -> None:
    if kind.codec not in ENCODERS:
        raise InputError(f'unknown codec "{kind.codec}"; use {" or ".join(ENCODERS)}')
    encoder, parameters = ENCODERS[kind.codec]
    gop = max(1, round(kind.gop_s * kind.fps))
    quiet = ":log-level=none" if kind.codec == "hevc" else ""
    options = {"preset": "superfast", parameters: f"keyint={gop}:scenecut=0:repeat-headers=1:{tuning}{quiet}"}
    with av.open(str(path), "w") as container:
        stream = container.add_stream(encoder, kind.fps, options)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.width, stream.cctx.height = (side // 2 * 2 for side in kind.size)
        stream.cctx.bit_rate = int(kind.mbps * 1e6)
        for rgb in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        container.mux(stream.encode(None))
