"""The demo's subway: a corridor that flows, jams when its exit is choked, and flows again."""

import threading
import time
from typing import IO, Any

import av
import numpy as np

from crowdgauge.simulator.corridor import LEFT_M, RIGHT_M, Corridor
from crowdgauge.simulator.floor_plan import marks_of
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer

NAME = "subway"
PINHOLE = PinholeCamera((14.5, 10, 5.5), (9.3, 15.2), 64, (768, 432))
FPS = 6
STORY_S, CHOKED_S = 120, (15, 70)


def stream_subway(file: IO[bytes], closing: threading.Event) -> None:
    """As H.264 in MPEG-TS, in real time. Its stamps time the motion, so a busy machine changes no speed."""
    rng = np.random.default_rng(7)
    hall, corridor = Hall(rng), Corridor(rng)
    hall.boxes = corridor.barriers()
    renderer, started = Renderer(hall, PINHOLE), time.monotonic()
    with av.open(file, "w", "mpegts", options={"flush_packets": "1"}) as container:
        stream = container.add_stream("libx264", FPS, {"preset": "ultrafast", "tune": "zerolatency", "g": str(FPS)})
        assert isinstance(stream, av.VideoStream)
        (stream.width, stream.height), stream.thread_count = PINHOLE.size, 1
        number = 0
        while not closing.wait(started + number / FPS - time.monotonic()):
            behind = int((time.monotonic() - started) * FPS) - number
            skipped = behind if behind > FPS else 0  # or its video would be taken to arrive late
            number += skipped
            corridor.choked = CHOKED_S[0] <= number / FPS % STORY_S < CHOKED_S[1]
            frame = av.VideoFrame.from_ndarray(
                renderer.paint(corridor.advance((skipped + 1) / FPS)).rgb, format="rgb24"
            )
            frame.pts, number = number, number + 1
            container.mux(stream.encode(frame))


def subway_settings(base_url: str) -> dict[str, Any]:
    corners = [(8.0, 12.5), (11.0, 12.5), (11.0, 17.0), (8.0, 17.0)]
    marks = zip(marks_of(PINHOLE, corners), corners, strict=True)
    points = [{"image": mark, "floor": list(spot)} for mark, spot in marks]
    passage = {
        "floor": [[LEFT_M, 12], [RIGHT_M, 12], [RIGHT_M, 17], [LEFT_M, 17]],
        "alerts": {"critical": {"stalled": True, "clear_hold": "8s"}},
    }
    return {
        "url": f"{base_url}/{NAME}",
        "calibration": {"size": list(PINHOLE.size), "height": PINHOLE.position[2], "points": points},
        "zones": {"passage": passage},
        "lines": {"way-out": {"floor": [[8.6, 14], [11.4, 14]]}},
    }
