"""The parts of a process, as they are wired together."""

from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from crowdgauge.app import running
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.sharding import Role
from crowdgauge.config.site import site_from
from crowdgauge.config.values import Endpoint
from crowdgauge.console.server import bind
from crowdgauge.models import reloader
from crowdgauge.tasks import Task
from tests.support.processes import wait_for


def test_a_coordinator_alone_loads_no_model_and_a_dead_task_fails_its_health_check(tmp_path, redis_server, monkeypatch):
    monkeypatch.setattr(reloader, "Counter", None)
    site = site_from({"data_dir": tmp_path, "redis": redis_server.url, "cameras": {"gates": "rtsp://127.0.0.1:9/"}})
    listener = bind(Endpoint("127.0.0.1", 0))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with running(LiveConfig(site), Role(None, 2, clustered=True), listener) as process:
        assert urlopen(f"{url}/healthz").status == 200
        assert 'crowdgauge_roster{camera="gates"} 1' in urlopen(f"{url}/metrics").read().decode()
        process.supervisor.start(Task("dividing", lambda: 1 / 0))
        wait_for(process.supervisor.problems)
        with pytest.raises(HTTPError) as refusal:
            urlopen(f"{url}/healthz")
        assert refusal.value.status == 503 and "dividing failed" in refusal.value.read().decode()
