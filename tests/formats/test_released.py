"""What version 1 left in Redis and on a cluster's head node. The other formats are tested beside their code."""

import json
from pathlib import Path

from crowdgauge.alerts.event_log import stored_events
from crowdgauge.alerts.redis_sync import refresh
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import CameraSubject, ZoneSubject
from crowdgauge.cluster.snapshot import ConfigSnapshot
from crowdgauge.store import keys
from crowdgauge.store.readings import published_statuses
from crowdgauge.store.workers import addresses
from tests.support.cameras import MjpegCamera
from tests.support.processes import wait_for
from tests.support.product import QUICK, Site

HERE = Path(__file__).parent


def restore(redis):
    for command in json.loads((HERE / "redis-format-1.json").read_text()):
        redis.execute_command(*command)
    return redis


def test_redis_values_open(redis_server):
    redis = restore(redis_server.client)
    refresh(redis, store := AlertStore("test"))
    gates = store.state(ZoneSubject("gates", "all"))
    assert (gates.level, store.acknowledgement(gates.alert_id).who) == ("critical", "control room")
    assert store.state(CameraSubject("stairs")).level == "unknown"
    assert [(event.level, event.value) for event in stored_events(redis, 10)] == [
        ("critical", 127.07),
        ("unknown", None),
    ]
    assert [status.reason for status in published_statuses(redis, ["gates", "stairs"])] == [None, "offline"]
    assert addresses(redis, ["0"]) == ["127.0.0.1:20431"]


def test_an_alert_from_before_the_upgrade_stands_until_its_crowd_leaves(tmp_path, redis_server, crowd, empty_hall):
    restore(redis_server.client)
    with MjpegCamera(crowd.rgb) as camera:
        gates = {"url": camera.url, "input_pixels": 512 * 288, "alerts": {"critical": {"people": 20} | QUICK}}
        with Site(tmp_path, {"redis": redis_server.url, "cameras": {"gates": gates}}) as site:
            assert site.metric("zone_alert_level") == 2
            wait_for(lambda: site.metric("frames_counted_total") >= 3)
            camera.show(empty_hall.rgb)
            wait_for(lambda: len(redis_server.entries(keys.ALERTS)) > 1)
    raised, ended = redis_server.entries(keys.ALERTS)
    assert (ended["all_clear"], ended["incident_id"]) == (True, raised["id"])


def test_the_clusters_config_snapshot_opens():
    snapshot = ConfigSnapshot.read(HERE / "brief-format-1.json")
    assert (snapshot.config_path.name, snapshot.variables) == ("site.yaml", {"CCTV_PASSWORD": "an example"})
    assert snapshot.content.startswith("cameras:")
