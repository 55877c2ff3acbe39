"""Cameras on which the shipped model is wrong, with labels that say so."""

import numpy as np

from counting.pictures import to_jpeg
from counting.sizing import Size, resize
from crowdgauge.retraining.frame_store import KeptFrame, frame_id
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.simulator.walking import Walkers
from tests.support.cameras import scene

SIZE = Size(384, 224)


def _views(count):
    rng = np.random.default_rng(3)
    renderer = Renderer(Hall(rng), PinholeCamera((10, 4, 5), (10, 10), size=SIZE))
    return (renderer.paint(Walkers(60, rng).advance(1)) for _ in range(count))


def thermal_frames(count):
    """Dark is light, so it misses people."""
    return [(255 - view.rgb, view.heads_xy.astype(np.float32)) for view in _views(count)]


def poster_frames(count):
    """Under a poster of a crowd, so learning the site means unlearning crowds."""
    poster = resize(scene(130).rgb[150:400, 300:700], Size(160, 100))
    for view in _views(count):
        view.rgb[:100, :160] = poster
        yield view.rgb, view.heads_xy[(view.heads_xy > (160, 100)).any(axis=1)].astype(np.float32)


def label_frames(frame_store, camera, frames):
    """Every third is held out."""
    for number, (rgb, heads) in enumerate(frames):
        jpeg = to_jpeg(rgb, 93)
        frame = KeptFrame(frame_id(jpeg), camera, number, number % 3 == 0, SIZE.width * SIZE.height, len(jpeg))
        frame_store.add(frame, jpeg, heads_xy=heads)
