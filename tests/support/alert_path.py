"""camera -> crowdgauge -> Prometheus -> Alertmanager -> webhook, on the files that `monitoring export` writes."""

import contextlib
import os
import time

from tests.dashboards.json_server import JsonServer
from tests.support.cameras import MjpegCamera
from tests.support.needs import need_program
from tests.support.processes import Program, free_port, wait_for
from tests.support.product import QUICK, Site, invoke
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


@contextlib.contextmanager
def alert_path(folder, rgb, redis_server):
    program, port = need_program("prometheus-alertmanager"), free_port()
    with contextlib.ExitStack() as stack:
        camera, receiver = stack.enter_context(MjpegCamera(rgb)), stack.enter_context(Receiver())
        limits = {"warning": {"people": 20, **QUICK}, "critical": {"people": 30, **QUICK}}
        settings = {"redis": redis_server.url, "webhook": f"{receiver.url}/direct"}
        site = Site(folder, settings | {"cameras": {CAMERA: {"url": camera.url, "fps": 1, "alerts": limits}}})
        urls = {"CROWDGAUGE_RECEIVER_URL": f"{receiver.url}/alerts", "CROWDGAUGE_HEARTBEAT_URL": f"{receiver.url}/beat"}
        addresses = f"--worker=127.0.0.1:{site.port}", f"--alertmanager=127.0.0.1:{port}", f"--console-url={site.url}"
        invoke("monitoring", "export", folder, *addresses, env=os.environ | urls)
        options = "--config.file=alertmanager/alertmanager.yml", "--storage.path=silences", "--cluster.listen-address="
        command = [program, *options, f"--web.listen-address=127.0.0.1:{port}"]
        stack.enter_context(Program(command, folder / "alertmanager.log", port))
        stack.enter_context(site)
        prometheus = stack.enter_context(PrometheusServer(folder, folder / "prometheus/prometheus.yml"))
        wait_for(lambda: prometheus.query("crowdgauge:camera_up == 1"), every=0.5)
        yield camera, site, receiver, prometheus
