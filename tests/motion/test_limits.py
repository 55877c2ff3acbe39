"""Alerts on stalls, flow and counterflow."""

import pytest
from pytest import approx

from counting.errors import InputError
from crowdgauge.alerts.wording import describe
from crowdgauge.config.site import site_from
from tests.motion.scenes import ACROSS, SQUARE, Watcher, camera, limited, packed, pair_at, stream


@pytest.fixture(scope="module")
def jam():
    return pair_at(packed(0.25), 2)


@pytest.fixture(scope="module")
def moving():
    return pair_at(packed(0.8), 2)


def test_a_jam_alerts_and_the_alert_ends_when_the_same_crowd_moves(jam, moving):
    watcher = Watcher(zones=limited(stalled=True)).hold(moving, 30)
    assert (watcher.events, watcher.zone.peak_density > 2.7) == ([], True)
    [raised] = watcher.hold(jam, 8).events
    assert (raised.level, raised.measure, raised.value) == (
        "critical",
        "stalled",
        approx(watcher.zone.peak_density, abs=0.1),
    )
    assert describe(raised).endswith("people per m² are stalled, limit 2.5")
    assert watcher.hold(moving, 34).zone.level == "ok"


def test_a_queue_and_a_thin_crowd_may_stand(jam):
    assert Watcher(zones=limited("queue", stalled=True)).hold(jam, 30).events == []
    assert Watcher(zones=limited(stalled=True)).hold(pair_at(stream(0, spacing=0.8), 2), 30).events == []


def test_a_queue_is_no_stall_for_the_whole_picture_either(jam):
    settings = {"alerts": {"critical": {"stalled": True}}}
    assert Watcher(**settings).hold(jam, 10).events
    assert not Watcher(**settings, zones={"z": {"floor": SQUARE, "kind": "queue"}}).hold(jam, 10).events


def test_a_full_escalator_is_not_stalled_until_it_stops():
    watcher = Watcher(zones=limited("stairs", stalled=True))
    assert watcher.hold(pair_at(packed(0.43), 2), 20).events == []
    assert watcher.hold(pair_at(packed(0), 2), 8).zone.level == "critical"


def test_unknown_motion_neither_raises_nor_ends_an_alert_until_the_crowd_has_gone(jam):
    watcher = Watcher(zones=limited(stalled=True)).hold(jam, 20, paired=False)
    assert (watcher.events, watcher.zone.measured) == ([], False)
    assert "at least 4 frames a second" in watcher.pipeline.status().detail
    assert watcher.hold(jam, 8).hold(jam, 60, paired=False).zone.level == "critical"
    assert watcher.hold(pair_at([], 2), 34, paired=False).zone.level == "ok"


def test_a_frozen_picture_of_a_dense_crowd_is_not_a_stall_to_be_measured(moving):
    watcher = Watcher(zones=limited(stalled=True), ignore=["moved"])
    watcher.hold(moving, 2).hold((moving[0], moving[0], moving[2]), 120)
    assert (watcher.pipeline.status().reason, watcher.zone.stalled) == ("frozen", None)


def test_flow_alerts(moving):
    assert not Watcher(zones=limited(flow=170)).hold(moving, 10).events
    [event] = Watcher(zones=limited(flow=110)).hold(moving, 10).events
    assert (event.measure, event.value) == ("flow", approx(60 * 3.08 * 0.8, rel=0.12))


@pytest.mark.parametrize(("spacing", "alerts"), [(1, True), (4, False)])
def test_counterflow_alerts_in_a_crowd_but_not_among_a_few(spacing, alerts):
    pair = pair_at(stream(1, (8.5, 9.5), spacing) + stream(-1, (11,), spacing), 2)
    watcher = Watcher(zones=limited(counterflow="20%")).hold(pair, 10)
    assert watcher.zone.counterflow > 0.2
    assert [describe(event).endswith("against the main direction, limit 20%") for event in watcher.events] == [
        True
    ] * alerts


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"zones": limited(counterflow=20)}, "a share below one half, such as 0.2 or 20%"),
        ({"zones": limited(stalled=False)}, "or a limit on motion"),
        (
            {"zones": {}, "calibration": None, "alerts": {"warning": {"stalled": True}}},
            "a stalled limit needs the camera",
        ),
        ({"zones": {}, "calibration": None, "lines": {"l": {"floor": ACROSS}}}, "a floor line needs the camera"),
        ({"lines": {"l": {"floor": SQUARE}}}, "a line has two points"),
        ({"lines": {"l": {"floor": [[9, 14], [9, 14]]}}}, "its two points are the same"),
        ({"lines": {"l": {"picture": [[10, 200], [600, 200]]}}}, "run from 0 to 1"),
        ({"lines": {"l": {}}}, 'give either "picture"'),
        ({"lines": {"l": {"floor": [[7, 2], [13, 2]]}}}, "none of it can be seen"),
        ({"lines": {"l": {"floor": ACROSS}}, "fps": 0.1}, "at least 0.25 counts a second"),
    ],
)
def test_a_limit_or_a_line_that_could_never_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        site_from({"cameras": {"c": camera(**settings)}})


def test_a_stall_limit_on_a_queue_is_pointed_out():
    site = site_from({"cameras": {"c": camera(zones=limited("queue", stalled="yes"))}})
    assert any("never alerts" in doubt for doubt in site.cameras["c"].doubts())
