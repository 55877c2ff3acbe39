import re

import pytest

from crowdgauge.app import METRICS
from dashboards import prometheus
from dashboards.grafana.rules import managed_rules
from tests.dashboards.story import CONSOLE, Phase, play, series, worker

WHO = {"job": "site", "instance": "a"}
FAULTS = {
    "CrowdDrill": worker(drill=1),
    "CameraUnknown": worker(up=0),
    "ZoneUnmeasured": worker(measured=0),
    "WorkerMissing": worker(of=2),
    "WorkerOverloaded": worker() | {series("crowdgauge_camera_throttled", **WHO, camera="gates"): 1},
    "RedisDown": worker(redis_up=0),
    "WebhookFailing": worker() | {series("crowdgauge_events_pending", **WHO, sink="webhook"): 3},
    "ConfigInvalid": worker(config_valid=0),
    "RetrainingFailed": worker() | {series("crowdgauge_retraining_outcome", **WHO, outcome="failed"): 1},
    "RetrainingStale": worker(retraining_overdue=1),
    "CameraReadsLow": worker() | {series("crowdgauge_camera_teacher_gap_ratio", **WHO, camera="gates"): -0.3},
    "ModelRefused": worker(model_refused=1),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_fires_until_it_is_mended_and_missing_data_is_reported_as_that(tmp_path, name):
    fault, gone = Phase(150, FAULTS[name], {name}), {"CameraUnwatched", "WorkerMissing", *{name} & {"CameraUnknown"}}
    mended = {"CrowdDrillOver"} if name == "CrowdDrill" else set()
    play(tmp_path, fault, Phase(5, worker(), mended), fault, Phase(60, {}, gone))


def test_one_bad_scrape_wakes_nobody(tmp_path):
    faults = [scrape for name, scrape in FAULTS.items() if name != "CrowdDrill"]
    play(tmp_path, *(Phase(5, scrape) for fault in (*faults, {}) for scrape in (worker(), fault)))


def test_an_event_that_the_webhook_rejected_is_reported(tmp_path):
    dropped = series("crowdgauge_events_dropped_total", **WHO, sink="webhook")
    play(tmp_path, Phase(60, worker() | {dropped: 0}), Phase(90, worker() | {dropped: 1}, {"WebhookFailing"}))


def test_a_prometheus_that_never_reached_a_worker_says_so_and_keeps_its_heartbeat(tmp_path):
    play(tmp_path, Phase(60, {}, {"WorkerMissing"}, {"Heartbeat"}))


def test_every_metric_in_a_rule_is_one_that_the_worker_exports():
    assert set(re.findall(r"crowdgauge_(\w+)", str(prometheus.rules(CONSOLE)))) <= METRICS.keys()


def test_grafana_is_given_the_same_rules():
    ours = [rule for rule in prometheus.rules(CONSOLE)["groups"][0]["rules"] if "alert" in rule]
    theirs = managed_rules(CONSOLE, "prometheus")
    assert [(rule["alert"], rule["expr"], rule["for"], rule["labels"]) for rule in ours] == [
        (rule["title"], rule["data"][0]["model"]["expr"], rule["for"], rule["labels"]) for rule in theirs
    ]
    for rule in theirs:
        summary = rule["annotations"]["summary"]
        assert set(re.findall(r"\.Values\.(\w+)", summary)) <= {step["refId"] for step in rule["data"]}
        assert "query" not in summary and "$" not in str(rule)
