import json

import pytest
import yaml
from typer.testing import CliRunner

from counting.errors import InputError
from crowdgauge.alerts.subjects import DRILL, subject_key
from crowdgauge.cli.main import app
from crowdgauge.store import keys


@pytest.fixture
def drill(tmp_path, monkeypatch):
    monkeypatch.setattr("crowdgauge.alerts.drill.ANSWER_WITHIN_S", 1)

    def run(**settings):
        (tmp_path / "site.yaml").write_text(yaml.safe_dump({"cameras": {"gates": "rtsp://127.0.0.1:9/"}, **settings}))
        return CliRunner().invoke(app, ["alerts", "test", str(tmp_path / "site.yaml")], catch_exceptions=False)

    return run


def test_a_drill_that_no_worker_raises_is_a_failure_and_is_withdrawn(drill, redis_server):
    done = drill(redis=redis_server.url)
    assert (done.exit_code, done.stdout) == (1, "") and "No drill was sent" in done.stderr
    assert not redis_server.client.exists(keys.DRILL)


def test_the_drill_of_a_worker_that_has_since_died_does_not_pass_for_a_new_one(drill, redis_server):
    redis_server.client.hset(keys.ALERT_STATE, subject_key(DRILL), json.dumps({"level": "critical"}))
    assert drill(redis=redis_server.url).exit_code == 1


def test_a_running_drill_is_not_prolonged(drill, redis_server):
    redis_server.client.set(keys.DRILL, 1, ex=1000)
    with pytest.raises(InputError, match="already running"):
        drill(redis=redis_server.url)
    assert redis_server.client.ttl(keys.DRILL) > 100


def test_a_site_that_is_not_running_is_named(drill):
    with pytest.raises(InputError, match="not running with this config"):
        drill()
