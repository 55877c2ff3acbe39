"""Each camera's latest density maps, small enough to keep. An incident is played back from five minutes before it."""

import cv2
import numpy as np
from redis.client import Pipeline

from counting.runtimes.protocol import Density

KEPT = 900  # at most one a second
WIDEST = 64  # cells
GREY_OF_ONE_PERSON = 50  # a cell's grey is this times the square root of its people
FAINTEST_GREY = 3
ADD_IN_MEMORY = """redis.set_repl(redis.REPL_REPLICA)
redis.call('XADD', KEYS[1], 'MAXLEN', '~', ARGV[1], '*', 'v', 1, 'time', ARGV[2], 'png', ARGV[3])
redis.call('EXPIRE', KEYS[1], 3600)"""


def key(camera: str) -> str:
    return f"crowdgauge:recent-maps:{camera}"


def add_recent_map(pipeline: Pipeline, camera: str, counted_at: float, density: Density) -> None:
    pipeline.eval(ADD_IN_MEMORY, 1, key(camera), KEPT, round(counted_at, 3), map_png(density))


def map_png(density: Density) -> bytes:
    shrink = min(WIDEST / max(density.shape), 1)
    small = cv2.resize(density, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    grey = cv2.convertScaleAbs(np.sqrt(np.maximum(small, 0)), alpha=GREY_OF_ONE_PERSON / shrink)
    grey[grey < FAINTEST_GREY] = 0
    return cv2.imencode(".png", grey)[1].tobytes()
