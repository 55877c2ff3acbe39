import pytest

from ingest.net import backoff
from tests.support.clips import numbered_clip
from tests.support.rtsp_camera import pictures_of


@pytest.fixture(autouse=True)
def no_earlier_refusals():
    """A later test's camera may get the same port."""
    backoff._backoffs.clear()


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    return pictures_of(numbered_clip(tmp_path_factory.mktemp("clip") / "c.ts", 50, gop_s=0.2))
