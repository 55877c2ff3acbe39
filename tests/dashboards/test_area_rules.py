"""An area's alert, which only the coordinator reports."""

from tests.dashboards.story import CONSOLE, Phase, play, series, worker

ALERTING = {"AreaWarning", "AreaCritical"}
WHO = {"job": "site", "instance": "a"}


def coordinator(level, measured=1, people=90, density=1):
    area = WHO | {"area": "platform 4"}
    scrape = worker() | {series("crowdgauge_area_alert_level", **area): level}
    scrape[series("crowdgauge_area_measured", **area)] = measured
    for measure, value, limit in (("people", people, 80), ("density", density, 4)):
        which = area | {"level": "critical", "measure": measure}
        scrape |= {series("crowdgauge_area_limit", **which): limit}
        scrape |= {series("crowdgauge_area_limited_value", **which): value}
    return scrape


def without_a_coordinator():
    return {name: value for name, value in worker().items() if "drill" not in name}


def test_it_stands_while_the_coordinator_is_away_and_ends_only_on_a_whole_view(tmp_path):
    play(
        tmp_path,
        Phase(10, coordinator(2), ALERTING),
        Phase(180, without_a_coordinator(), {"CoordinatorMissing"}, always=ALERTING),
        Phase(10, coordinator(0, measured=0, people=5), always=ALERTING),
        Phase(10, coordinator(0, people=5), {"AreaAllClear"}),
    )


def test_an_area_that_is_removed_is_withdrawn(tmp_path):
    play(tmp_path, Phase(10, coordinator(2), ALERTING), Phase(150, worker(), {"AreaAlertWithdrawn"}))


def test_of_two_limits_the_message_gives_the_one_that_is_exceeded(tmp_path):
    def says(summary):
        labels = {"job": "site", "area": "platform 4", "service": "crowdgauge", "kind": "crowd", "severity": "critical"}
        texts = {"summary": summary, "description": "The area has reached its critical limit.", "link": f"{CONSOLE}/"}
        return {"AreaCritical": {"exp_labels": labels, "exp_annotations": texts}}

    dense, full = "4.5 people per m², limit 4", "90.0 people, limit 80"
    play(
        tmp_path,
        Phase(5, coordinator(2, people=60, density=4.5), ALERTING, alerts=says(f"platform 4: CRITICAL; {dense}")),
        Phase(5, coordinator(2), ALERTING, alerts=says(f"platform 4: CRITICAL; {full}")),
    )


def test_cameras_that_disagree_are_reported(tmp_path):
    disagreement = {series("crowdgauge_camera_disagreement", **WHO, camera="gates", other="stairs"): 1}
    play(tmp_path, Phase(5, worker() | disagreement, {"CamerasDisagree"}))
