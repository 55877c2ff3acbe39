"""camera -> crowdgauge -> Prometheus -> Alertmanager -> webhook, on the files that `monitoring export` writes."""

import contextlib
import os
import time

import pytest

from crowdgauge.store import keys
from tests.dashboards.json_server import JsonServer
from tests.support.cameras import MjpegCamera
from tests.support.needs import need_program
from tests.support.processes import Program, free_port, wait_for
from tests.support.product import QUICK, Site, crowdgauge
from tests.support.servers import PrometheusServer

CAMERA = 'gate "4" + east'


class Receiver(JsonServer):
    def __init__(self):
        super().__init__(self._take)
        self.posts = []

    def _take(self, _method, path, _headers, body):
        self.posts.append((path, time.time(), body))
        return 200, {}

    def alerts(self, name, status="firing", path="/alerts"):
        posts = ((arrived, body) for to, arrived, body in self.posts if to == path)
        alerts = (
            alert | {"arrived": arrived, "groupKey": body["groupKey"]}
            for arrived, body in posts
            for alert in body["alerts"]
        )
        return [alert for alert in alerts if (alert["labels"]["alertname"], alert["status"]) == (name, status)]


@pytest.fixture
def path(tmp_path, empty_hall, redis_server):
    program, port = need_program("prometheus-alertmanager"), free_port()
    with contextlib.ExitStack() as stack:
        camera, receiver = stack.enter_context(MjpegCamera(empty_hall.rgb)), stack.enter_context(Receiver())
        limits = {"warning": {"people": 20, **QUICK}, "critical": {"people": 30, **QUICK}}
        settings = {"redis": redis_server.url, "webhook": f"{receiver.url}/direct"}
        site = Site(tmp_path, settings | {"cameras": {CAMERA: {"url": camera.url, "fps": 1, "alerts": limits}}})
        urls = {"CROWDGAUGE_RECEIVER_URL": f"{receiver.url}/alerts", "CROWDGAUGE_HEARTBEAT_URL": f"{receiver.url}/beat"}
        addresses = f"--worker=127.0.0.1:{site.port}", f"--alertmanager=127.0.0.1:{port}", f"--console-url={site.url}"
        crowdgauge("monitoring", "export", tmp_path, *addresses, env=os.environ | urls)
        options = "--config.file=alertmanager/alertmanager.yml", "--storage.path=silences", "--cluster.listen-address="
        command = [program, *options, f"--web.listen-address=127.0.0.1:{port}"]
        stack.enter_context(Program(command, tmp_path / "alertmanager.log", port))
        stack.enter_context(site)
        prometheus = stack.enter_context(PrometheusServer(tmp_path, tmp_path / "prometheus/prometheus.yml"))
        wait_for(lambda: prometheus.query("crowdgauge:camera_up == 1"), every=0.5)
        yield camera, site, receiver


def test_a_crowd_is_announced_outlives_its_camera_and_worker_and_ends_when_it_leaves(
    path, crowd, empty_hall, redis_server
):
    camera, site, receiver = path
    camera.show(crowd.rgb)
    alert = wait_for(lambda: receiver.alerts("CrowdCritical"))[0]
    raised = next(event for event in redis_server.entries(keys.ALERTS) if event["level"] == "critical")
    print(f"notified {alert['arrived'] - raised['time']:.1f} s after the hold time ended")
    assert alert["arrived"] - raised["time"] < 15
    summary = alert["annotations"]["summary"]
    assert summary.startswith(f"{CAMERA} / all: CRITICAL; ") and summary.endswith(" people, limit 30")
    assert alert["annotations"]["link"] == f"{site.url}/#/camera/gate%20%224%22%20%2B%20east"

    camera.show(None)
    drill = crowdgauge("alerts", "test", site.config, "--seconds", "15")
    assert drill.returncode == 0, drill.stderr
    assert wait_for(lambda: receiver.alerts("CrowdDrill"))[0]["annotations"]["summary"].startswith("DRILL")
    direct = next(body for to, _, body in receiver.posts if to == "/direct" and body["drill"])
    assert direct["id"] in drill.stdout
    assert wait_for(lambda: receiver.alerts("CameraUnknown"))[0]["labels"]["camera"] == CAMERA

    site.kill()
    assert wait_for(lambda: receiver.alerts("CameraUnwatched"))[0]["labels"]["camera"] == CAMERA
    site.start()
    wait_for(lambda: receiver.alerts("CameraUnwatched", "resolved"))
    ended = [receiver.alerts(name, "resolved") for name in ("CrowdCritical", "CrowdWarning", "CameraUnknown")]
    assert ended == [[], [], []]
    assert [each for each in receiver.alerts("CrowdWarning") if each["arrived"] > alert["arrived"]] == []  # inhibited

    camera.show(empty_hall.rgb)
    [all_clear] = wait_for(lambda: receiver.alerts("CrowdAllClear"), seconds=90)
    assert site.metric("zone_alert_level") == 0
    assert all_clear["groupKey"] == alert["groupKey"]  # by which a pager closes the incident
    assert receiver.alerts("CrowdDrillOver")
    assert [name for name in ("CrowdCritical", "CrowdWarning") if receiver.alerts(name, "resolved")] == []
    # Prometheus may send its first before it has found Alertmanager, and the next a minute later.
    wait_for(lambda: receiver.alerts("Heartbeat", path="/beat"), seconds=90)
    assert not receiver.alerts("Heartbeat")
