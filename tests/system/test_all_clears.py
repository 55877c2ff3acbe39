"""With a crowd in view, nothing that is done to the config or to Redis gives an all-clear."""

import shutil
import time

import pytest
import yaml

from crowdgauge.store import keys
from tests.support.cameras import MjpegCamera
from tests.support.processes import free_port, wait_for
from tests.support.product import QUICK, Served, Site, crowdgauge
from tests.support.receiver import Webhook

LIGHT = {"input_pixels": 512 * 288, "ignore": ["frozen"], "alerts": {"critical": {"people": 20} | QUICK}}


@pytest.fixture
def camera(crowd):
    with MjpegCamera(crowd.rgb) as camera:
        yield camera


@pytest.fixture
def webhook():
    with Webhook() as webhook:
        yield webhook


def run_once(config):
    return crowdgauge("run", config, "--listen", f"127.0.0.1:{free_port()}", timeout=120)


def counts_on(site, camera):
    counted = wait_for(lambda: site.metric("frames_counted_total", camera=camera))
    wait_for(lambda: site.metric("frames_counted_total", camera=camera) >= counted + 3)


def test_a_second_site_is_refused_the_data_dir_and_the_redis_of_a_running_one(tmp_path, camera, webhook, redis_server):
    settings = {"redis": redis_server.url, "webhook": webhook.url, "defaults": LIGHT, "cameras": {"gates": camera.url}}
    incident = settings | {"cameras": {"gates": "rtsp://127.0.0.1:9/recording"}}
    with Site(tmp_path, settings) as site:
        wait_for(webhook.levels)
        for key, changes in (("data_dir", {}), ("redis", {"data_dir": "its-own"})):
            (tmp_path / "incident.yaml").write_text(yaml.safe_dump(incident | changes))
            done = run_once(tmp_path / "incident.yaml")
            assert done.returncode == 2 and f"{key}: " in done.stderr and f"another site, {site.config}" in done.stderr
        assert "running already" in run_once(site.config).stderr
        site.kill()
    moved = site.config.rename(tmp_path / "station.yaml")
    with Served(tmp_path, "run", moved) as site:
        assert site.metric("zone_alert_level") == 2
        counts_on(site, "gates")
    assert webhook.levels() == ["critical"]


def test_one_worker_sends_what_two_shards_left_undelivered(tmp_path, camera, webhook):
    webhook.status = 400
    settings = {"webhook": webhook.url, "defaults": LIGHT, "cameras": dict.fromkeys("ab", camera.url)}
    with Site(tmp_path, settings, "--shard", "0/2"), Site(tmp_path, settings, "--shard", "1/2"):
        wait_for(lambda: {each["camera"] for each in webhook.attempts} == {"a", "b"})
    webhook.status = 200
    with Site(tmp_path, settings) as site:
        wait_for(lambda: len(webhook.taken) >= 2)
        counts_on(site, "a")
    assert sorted((each["camera"], each["level"]) for each in webhook.taken) == [("a", "critical"), ("b", "critical")]


def test_a_save_that_stalls_and_a_rename_send_nothing(tmp_path, camera, webhook):
    cameras = {"first": f"{camera.url}?1", "gates": f"{camera.url}?2"}
    with Site(tmp_path, {"webhook": webhook.url, "defaults": LIGHT, "cameras": cameras}) as site:
        wait_for(lambda: len(webhook.levels()) == 2)
        whole = site.config.read_text()
        site.config.write_text(whole.partition("  gates:")[0])
        wait_for(lambda: site.metric("camera_up", camera="gates") is None)
        site.config.write_text(whole)
        counts_on(site, "gates")

        site.config.write_text(whole.replace("gates:", "barriers:"))
        assert wait_for(lambda: site.metric("zone_alert_level", camera="barriers")) == 2
        counts_on(site, "barriers")
        site.terminate()
        site.config.write_text(whole.replace("gates:", "turnstiles:"))
        site.start()
        assert site.metric("zone_alert_level", camera="turnstiles") == 2
        counts_on(site, "turnstiles")
    assert [each["level"] for each in webhook.taken] == ["critical", "critical"]


def test_a_worker_that_has_lost_its_data_exports_no_level_until_redis_is_back(tmp_path, camera, redis_server):
    with Site(tmp_path, {"redis": redis_server.url, "defaults": LIGHT, "cameras": {"gates": camera.url}}) as site:
        wait_for(lambda: redis_server.entries(keys.ALERTS))
        site.terminate()
        redis_server.terminate()
        shutil.rmtree(tmp_path / "crowdgauge-data")
        camera.show(None)
        site.start()
        time.sleep(1)
        assert (site.metric("camera_up"), site.metric("zone_alert_level")) == (0, None)
        redis_server.start()
        assert wait_for(lambda: site.metric("zone_alert_level")) == 2
