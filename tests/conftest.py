import gc
import os

import pytest
from hypothesis import settings

from counting.runtimes.cache import cache_folder
from crowdgauge.config.site import site_from
from crowdgauge.store.claims import Claim
from crowdgauge.store.connection import Connection
from crowdgauge.store.link import RedisLink
from tests.support.cameras import scene
from tests.support.servers import RedisServer

# The longest of the tests that only compute. Each group goes to one process, which runs it at a low priority. They use
# what the tests of running sites leave, and those then take less time, all of which costs counting and drawing.
COMPUTING = {
    "retraining": ("retraining/", "counting/", "dashboards/"),
    "training": ("train/", "crowdgauge/test_spoilt_pictures", "crowdgauge/test_lasting_changes", "ingest/test_health"),
}
LOW_PRIORITY = 6
SLOWEST_FIRST = ("system/", "console/")

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def computing_group(item):
    path = item.nodeid.removeprefix("tests/")
    return next((group for group, starts in COMPUTING.items() if path.startswith(starts)), None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Other files are handed out singly. The long ones start first, and the short ones fill the gaps at the end."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(computing_group(item) or item.path.parent.name + item.path.stem))
    items.sort(key=lambda item: (not computing_group(item), not item.nodeid.startswith(SLOWEST_FIRST, len("tests/"))))


def pytest_runtest_setup(item):
    if computing_group(item) and "PYTEST_XDIST_WORKER" in os.environ:
        os.nice(max(LOW_PRIORITY - os.nice(0), 0))


def pytest_collection_finish():
    gc.freeze()  # so that no collection walks through PyTorch and every test module again


def pytest_unconfigure():
    gc.unfreeze()  # or Triton's bindings report at exit that their objects have leaked


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Tests leave the user's engine cache alone. Each model is downloaded and compiled once for all processes."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME") or str(cache_folder().with_name("huggingface")))
        patch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
        yield


@pytest.fixture
def one_core(monkeypatch):
    """For training, here and in commands. Its threads wait for one another while other tests hold the cores."""
    monkeypatch.setenv("PYTHON_CPU_COUNT", "1")
    monkeypatch.setattr(os, "process_cpu_count", lambda: 1)


@pytest.fixture(scope="session")
def crowd():
    """About a hundred people in sight."""
    return scene(130)


@pytest.fixture(scope="session")
def empty_hall():
    return scene(0)


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture
def link(tmp_path, redis_server):
    """To `redis_server`, as a running process has."""
    claim = Claim("test", "here", None, "0", False, "settings", frozenset(), 0)
    link = RedisLink(Connection(site_from({"redis": redis_server.url, "cameras": {}})), lambda: claim, True)
    link.open()
    yield link
    link.close()
