import numpy as np
import pytest

from counting.pictures import to_jpeg
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame, frame_id


@pytest.fixture(autouse=True)
def _on_one_core(one_core):
    pass


@pytest.fixture
def frame_store(tmp_path):
    return FrameStore(tmp_path / "crowdgauge-data")


@pytest.fixture
def keep(frame_store):
    """Puts a small, new picture in the frame store."""
    rng = np.random.default_rng(0)

    def add(heads=None, camera="c", time=0, held_out=False, **more):
        jpeg = to_jpeg(rng.integers(0, 255, (64, 96, 3), np.uint8))
        frame = KeptFrame(frame_id(jpeg), camera, time, held_out, 64 * 96, len(jpeg), **more)
        frame_store.add(frame, jpeg, heads_xy=None if heads is None else np.reshape(heads, (-1, 2)))
        return frame

    return add
