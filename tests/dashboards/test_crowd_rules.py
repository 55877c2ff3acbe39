import pytest

from dashboards.alerts import RULES
from dashboards.grafana.rules import managed_rules
from tests.dashboards.story import CONSOLE, CRITICAL, WARNING, Phase, play, series, worker

DEAD = {"CameraUnwatched", "WorkerMissing"}
ALL_CLEAR, WITHDRAWN = {"CrowdAllClear"}, {"CrowdAlertWithdrawn"}
CROWDED = Phase(150, worker(2), always=CRITICAL)


def test_levels_are_forwarded_and_the_warning_lasts_through_the_critical(tmp_path):
    play(
        tmp_path,
        Phase(20, worker(0, people=500)),  # over both limits, but the worker's hold time decides
        Phase(5, worker(1), always=WARNING),
        Phase(5, worker(2), always=CRITICAL),
        Phase(5, worker(1), always=WARNING),
        Phase(5, worker(0), ALL_CLEAR),
    )


def test_a_blind_camera_is_unknown_and_ends_nothing(tmp_path):
    blind = Phase(600, worker(2, up=0), {"CameraUnknown"}, CRITICAL)
    play(tmp_path, CROWDED, blind, Phase(60, {}, {"CameraUnknown", *DEAD}, CRITICAL), Phase(5, worker(0), ALL_CLEAR))


def test_an_alert_that_only_redis_knows_of_fires_and_a_forgetful_redis_ends_none(tmp_path):
    def coordinator(level):
        place = {"job": "site", "instance": "a", "camera": "gates"}
        standing = {series("crowdgauge_standing_alert_level", **place, zone="stairs"): level} if level else {}
        return worker(camera=None, of=2) | {series("crowdgauge_roster", **place): 1} | standing

    lost = {"CameraUnknown", *DEAD}
    play(
        tmp_path,
        Phase(60, coordinator(2), lost, CRITICAL),
        *(Phase(30, coordinator(level), lost, CRITICAL) for level in (1, 0)),
    )


def test_a_dead_worker_ends_nothing_however_long_it_is_gone(tmp_path):
    play(
        tmp_path,
        CROWDED,
        Phase(4500, {}, DEAD, CRITICAL),
        Phase(5, worker(2), always=CRITICAL),
        Phase(5, worker(0), ALL_CLEAR),
    )


@pytest.mark.parametrize(
    ("rest", "firing"),
    [
        (worker(camera="hall", shard=1, of=2, at="b"), DEAD),
        (worker(camera="hall", job="mall", at="b"), DEAD),
        (worker(camera="hall", config_valid=0), {"CameraUnwatched", "ConfigInvalid"}),
        (worker(camera="hall", of=1) | worker(camera="lift", shard=1, of=2, at="b"), DEAD),
        (worker(camera="hall", of=2) | worker(camera="hall", of=2, at="b"), DEAD),
    ],
    ids=["another shard", "another site", "an old config", "resharding", "one shard twice"],
)
def test_a_site_that_is_not_whole_releases_nothing(tmp_path, rest, firing):
    play(tmp_path, CROWDED, Phase(600, rest, firing, CRITICAL))


def test_a_camera_that_moves_between_workers_stays_one_alert(tmp_path):
    def site(first, second):
        return worker(2, camera=first, of=2) | worker(2, camera=second, shard=1, of=2, at="b")

    play(
        tmp_path,
        Phase(300, site("gates", None), always=CRITICAL),
        Phase(90, site(None, None), {"CameraUnwatched"}, CRITICAL),
        Phase(20, site("gates", "gates"), always=CRITICAL),
        Phase(200, site(None, "gates"), always=CRITICAL),
    )


def test_a_worker_that_lost_its_data_must_see_the_crowd_gone(tmp_path):
    play(
        tmp_path,
        CROWDED,
        Phase(20, {}, {"CameraUnwatched"}, CRITICAL),
        Phase(30, worker(0, up=0), {"CameraUnknown"}, CRITICAL),
        Phase(30, worker(0, people=90), always=CRITICAL),
        Phase(30, worker(0, people=50), always=WARNING),
        Phase(5, worker(0, people=10), ALL_CLEAR),
    )


def test_a_removed_camera_is_released_and_no_later_outage_brings_it_back(tmp_path):
    rest = worker(camera="hall")
    play(tmp_path, CROWDED, Phase(100, rest, always=CRITICAL), Phase(40, rest, WITHDRAWN), Phase(200, {}, DEAD))


def test_a_camera_that_leaves_the_roster_pages_nobody_and_one_that_stays_on_it_does(tmp_path):
    def site(second, *roster):
        listed = {series("crowdgauge_roster", job="site", instance="a", camera=name): 1 for name in roster}
        return worker(camera="hall", of=2) | worker(camera=second, shard=1, of=2, at="b") | listed

    watched = Phase(150, site("gates", "hall", "gates"))
    play(tmp_path, watched, Phase(30, site(None, "hall", "gates"), {"CameraUnwatched"}), Phase(5, site(None, "hall")))


def test_an_all_clear_is_announced_for_a_while_and_a_raised_limit_is_not_one(tmp_path):
    withdrawn = {series("crowdgauge_zone_alert_withdrawn", job="site", instance="a", camera="gates", zone="stairs"): 1}
    cleared = Phase(170, worker(0), always=ALL_CLEAR), Phase(30, worker(0))
    play(tmp_path, CROWDED, *cleared, CROWDED, Phase(30, worker(0) | withdrawn, WITHDRAWN))


@pytest.mark.parametrize("recording", [True, False])
def test_a_level_0_that_is_not_measured_is_no_all_clear(tmp_path, recording):
    firing = {"CameraUnknown", *(CRITICAL if recording else ())}
    play(tmp_path, Phase(20, worker(2), CRITICAL), Phase(30, worker(0, up=0), firing), recording=recording)


def test_a_camera_that_is_out_of_service_pages_nobody_until_its_time_is_up(tmp_path):
    notice = {series("crowdgauge_camera_out_of_service", job="site", instance="a", camera="gates"): 1}
    play(
        tmp_path, CROWDED, Phase(600, worker(2, up=0) | notice), Phase(20, worker(2, up=0), {"CameraUnknown"}, CRITICAL)
    )


def test_without_the_recording_rules_an_alert_outlasts_its_worker_by_an_hour(tmp_path):
    crowded = Phase(150, worker(2), {"RecordingRulesMissing"}, CRITICAL)
    play(tmp_path, crowded, Phase(3500, {}, DEAD, CRITICAL), Phase(200, {}, {"WorkerMissing"}), recording=False)


def test_a_notification_gives_the_place_value_limit_and_link_whatever_the_name(tmp_path):
    name = 'Süd "1" + \\ `x` {{ .Value }} #/'
    link = f"{CONSOLE}/#/camera/S%C3%BCd%20%221%22%20%2B%20%5C%20%60x%60%20%7B%7B%20.Value%20%7D%7D%20%23%2F"

    def alert(alertname, summary, **place):
        rule = next(rule for rule in RULES if rule.name == alertname)
        annotations = {"summary": name + summary, "description": rule.advice, "link": link}
        labels = {"job": "site", "camera": name, **place, **rule.labels}
        return {alertname: {"exp_labels": labels, "exp_annotations": annotations}}

    seen = alert("CrowdCritical", " / stairs: CRITICAL; 91.3 people, limit 80", zone="stairs")
    seen |= alert("CrowdWarning", " / stairs: WARNING; 91.3 people, limit 40", zone="stairs")
    dense = {key.replace('"people"', '"density"'): value for key, value in worker(2, camera=name).items()}
    by_density = alert("CrowdCritical", " / stairs: CRITICAL; 90.0 people per m², limit 80", zone="stairs")
    blind = alert("CrowdCritical", " / stairs: CRITICAL; no reading, limit 80", zone="stairs")
    blind |= alert("CameraUnknown", ": UNKNOWN; offline")
    play(
        tmp_path,
        Phase(10, worker(2, 91.26, name), CRITICAL, alerts=seen),
        Phase(10, dense, CRITICAL, alerts=by_density),
        Phase(20, worker(2, camera=name, up=0), {"CameraUnknown"}, CRITICAL, alerts=blind),
    )


def test_no_query_of_a_firing_grafana_rule_is_ever_empty(tmp_path):
    rule = next(rule for rule in managed_rules(CONSOLE, "prometheus") if rule["title"] == "CrowdCritical")
    alert, value, limit = (step["model"]["expr"] for step in rule["data"][:-1])
    place = {"job": "site", "camera": "gates", "zone": "stairs"}
    bare, measured = series("", **place), series("", **place, measure="people")
    seen = {alert: {bare: 1}, value: {measured: 90}, limit: {measured: 80}}
    gone = {query: {bare: 1} for query in seen}
    play(tmp_path, Phase(10, worker(2), CRITICAL, queries=seen), Phase(60, {}, DEAD, CRITICAL, queries=gone))
