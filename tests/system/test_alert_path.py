"""camera -> crowdgauge -> Prometheus -> Alertmanager -> webhook, on the files that `monitoring export` writes."""

import pytest

from crowdgauge.store import keys
from tests.support.alert_path import CAMERA, alert_path
from tests.support.processes import wait_for
from tests.support.product import crowdgauge


@pytest.fixture
def path(tmp_path, empty_hall, redis_server):
    with alert_path(tmp_path, empty_hall.rgb, redis_server) as (camera, site, receiver, _):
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
