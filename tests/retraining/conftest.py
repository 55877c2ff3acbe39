import numpy as np
import pytest

from counting.pictures import to_jpeg
from crowdgauge.retraining.library import Kept, Library, frame_id


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "crowdgauge-data")


@pytest.fixture
def keep(library):
    """Puts a small, new picture in the library."""
    rng = np.random.default_rng(0)

    def add(heads=None, camera="c", time=0, held_out=False, **more):
        jpeg = to_jpeg(rng.integers(0, 255, (64, 96, 3), np.uint8))
        frame = Kept(frame_id(jpeg), camera, time, held_out, 64 * 96, len(jpeg), **more)
        library.add(frame, jpeg, heads_xy=None if heads is None else np.reshape(heads, (-1, 2)))
        return frame

    return add
