"""The demo's subway: a corridor that flows, jams when its exit is choked, and flows again."""

import io
import threading
import time
from collections.abc import Callable

import av
import numpy as np

from crowdgauge.simulator.corridor import Corridor
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer

SUBWAY = "subway"
SUBWAY_PINHOLE = PinholeCamera((14.5, 11, 5.5), (9.3, 15.2), 64, (768, 432))
FPS = 6
STORY_S, CHOKED_S = 120, (15, 70)


def stream_subway(send: Callable[[bytes], object], closing: threading.Event) -> None:
    """As H.264 in MPEG-TS, in real time. Its stamps time the motion, so a busy machine changes no speed."""
    rng = np.random.default_rng(7)
    hall, corridor, unsent = Hall(rng), Corridor(rng), io.BytesIO()
    hall.boxes = corridor.barriers()
    renderer, started = Renderer(hall, SUBWAY_PINHOLE), time.monotonic()
    with av.open(unsent, "w", "mpegts", options={"flush_packets": "1"}) as container:
        stream = container.add_stream("libx264", FPS, {"preset": "ultrafast", "tune": "zerolatency", "g": str(FPS)})
        assert isinstance(stream, av.VideoStream)
        (stream.cctx.width, stream.cctx.height), stream.cctx.thread_count = SUBWAY_PINHOLE.size, 1
        number = 0
        while not closing.wait(started + number / FPS - time.monotonic()):
            behind = int((time.monotonic() - started) * FPS) - number
            skipped = behind if behind > FPS else 0  # or its video would be taken to arrive late
            number += skipped
            corridor.choked = CHOKED_S[0] <= number / FPS % STORY_S < CHOKED_S[1]
            rgb = renderer.paint(corridor.advance((skipped + 1) / FPS)).rgb
            frame = av.VideoFrame.from_ndarray(rgb, format="rgb24")
            frame.pts, number = number, number + 1
            container.mux(stream.encode(frame))
            send(unsent.getvalue())
            unsent.seek(0)
            unsent.truncate()
