"""Alerts while their receivers fail: python -m benchmarks.delivery. It stops at a lost event or a false all-clear."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import print_table
from crowdgauge.store import keys
from tests.support.alert_path import alert_path
from tests.support.cameras import MjpegCamera, scene
from tests.support.processes import free_port, wait_for
from tests.support.product import QUICK, Site
from tests.support.receiver import Webhook
from tests.support.servers import RedisServer

Row = tuple[str, float]
CROWD, EMPTY = scene(130).rgb, scene(0).rgb
LIMITS = {"warning": {"people": 10} | QUICK, "critical": {"people": 20, "hold": "3s"}}


def delay_of_critical(webhook: Webhook) -> float:
    [critical] = wait_for(lambda: [message for message in webhook.taken if message["level"] == "critical"])
    return float(critical["arrived"] - critical["time"])


def to_a_slow_receiver(folder: Path) -> Iterator[Row]:
    with MjpegCamera(CROWD) as camera, Webhook(delay_s=6) as slow:
        with Site(folder, {"webhook": slow.url, "cameras": {"gates": {"url": camera.url, "alerts": LIMITS}}}):
            yield "the receiver takes 6 s for each message", delay_of_critical(slow)
        assert [message["level"] for message in slow.attempts] == ["warning", "critical"]


def to_a_refusing_receiver(folder: Path) -> Iterator[Row]:
    with MjpegCamera(CROWD) as camera, Webhook(status=400) as refusing:
        gates = {"url": camera.url, "alerts": {"critical": LIMITS["critical"]}}
        with Site(folder, {"webhook": refusing.url, "cameras": {"gates": gates}}):
            wait_for(lambda: refusing.attempts)
            time.sleep(20)
            refusing.status = 200
            yield "the receiver answers 400 for 20 s", delay_of_critical(refusing)


def behind_camera_events(folder: Path) -> Iterator[Row]:
    """The healthy receiver needs 10 s for a burst of camera events, so they are still waiting."""
    with MjpegCamera(EMPTY) as camera, Webhook(delay_s=10) as healthy:
        closed = free_port()
        cameras = {f"offline-{number}": f"rtsp://127.0.0.1:{closed}/{number}" for number in range(500)}
        gates = {"url": camera.url, "fps": 2, "alerts": {"critical": {"people": 20, "hold": 0}}}
        webhooks = [{"url": f"http://127.0.0.1:{closed}/", "name": "dead"}, {"url": healthy.url, "name": "healthy"}]
        with Site(folder, {"webhook": webhooks, "cameras": cameras | {"gates": gates}}) as site:
            wait_for(lambda: healthy.attempts and site.metric("events_pending", sink="healthy") >= 500, every=0.5)
            healthy.delay_s = 0
            camera.show(CROWD)
            yield "500 camera events and a dead destination wait", delay_of_critical(healthy)
            wait_for(lambda: site.metric("events_pending", sink="healthy") == 0, every=0.5)
    told = {event["camera"] for message in healthy.taken for event in message.get("events", [message])}
    assert told == {*cameras, "gates"}


def through_a_dead_prometheus(folder: Path) -> Iterator[Row]:
    """Alertmanager lets an alert expire four minutes after it last heard of it."""
    with RedisServer(folder) as redis, alert_path(folder, CROWD, redis) as (_, _, receiver, prometheus):
        first = wait_for(lambda: receiver.alerts("CrowdCritical"), 120)
        prometheus.kill()
        time.sleep(270)
        prometheus.start()
        restarted = time.time()
        again = wait_for(lambda: receiver.alerts("CrowdCritical")[len(first) :], 120)
        ends = [receiver.alerts(name, "resolved") for name in ("CrowdCritical", "CrowdWarning")]
        assert (ends, receiver.alerts("CrowdAllClear")) == ([[], []], [])
        assert "ok" not in [event["level"] for event in redis.entries(keys.ALERTS)]
        yield "Prometheus is down for 4.5 minutes; from its return", again[0]["arrived"] - restarted


def rows() -> Iterator[Row]:
    for fault in (to_a_slow_receiver, to_a_refusing_receiver, behind_camera_events, through_a_dead_prometheus):
        with tempfile.TemporaryDirectory() as folder:
            yield from fault(Path(folder))


if __name__ == "__main__":
    print_table(["fault", "until the critical alert arrives, s"], rows())
