"""Times, charts, trials of limits and reports."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.errors import InputError
from counting.geometry.zones import ZoneReading
from crowdgauge.alerts.store import AlertStore, Cause
from crowdgauge.alerts.subjects import CameraSubject, ZoneSubject
from crowdgauge.alerts.tracker import AlertTracker
from crowdgauge.clock import ManualClock
from crowdgauge.config.limits import Alerts
from crowdgauge.config.site import site_from
from crowdgauge.history import charts, times
from crowdgauge.history.database import reading, writing
from crowdgauge.history.listing import listing
from crowdgauge.history.places import follow_config, stored_places
from crowdgauge.history.report import make_report
from crowdgauge.history.sampler import Sampler
from crowdgauge.history.trial import try_limits
from tests.history.keeping import GATE, START, cells, reading_of

LONDON = ZoneInfo("Europe/London")
ZONES = st.sampled_from(["Europe/London", "Asia/Kathmandu", "America/Santiago", "Australia/Lord_Howe"]).map(ZoneInfo)


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=LONDON).timestamp()


def stored(folder, people_at):
    """The place of a camera's whole picture, with these readings by Unix time."""
    site = site_from({"data_dir": folder, "timezone": "Europe/London", "cameras": {"gate": GATE}})
    with writing(folder) as database:
        sampler = Sampler(site, follow_config(database, site, min(people_at)))
        for time, people in people_at.items():
            sampler.add(reading_of("gate", time - START, people))
        sampler.save(database)
        return next(place for place in stored_places(database).values() if place.zone == "all")


@pytest.mark.parametrize(
    "text",
    [
        "2026-07-03 18:00",
        " 2026-07-03T18:00:00 ",
        "2026-07-03T17:00Z",
        "2026-07-03 13:00-04:00",
        "1783098000",
        "2h",
        "-2h",
        "120 min ago",
    ],
)
def test_a_time_may_be_typed_in_many_ways(text):
    assert times.parse_time("from", text, LONDON, 1_783_098_000 + 7200) == 1_783_098_000


@pytest.mark.parametrize(
    "text", ["03/07/2026", "18:00", "2026", "nan", "1783098000000", "9999-01-01", "0001-01-01", "999999d", ""]
)
def test_a_time_that_could_be_misread_is_refused(text):
    with pytest.raises(InputError, match=r"^from: "):
        times.parse_time("from", text, LONDON, 1_783_098_000)


def test_days_follow_the_sites_clock_when_it_changes():
    spring = times.step_edges(at("2026-03-28 12:00"), at("2026-03-30 12:00"), 86400, LONDON)
    autumn = times.step_edges(at("2026-10-25"), at("2026-10-26"), 3600, LONDON)
    assert (spring[0], (np.diff(spring) / 3600).tolist()) == (at("2026-03-28"), [24, 23, 24])
    assert len({times.iso(edge, LONDON) for edge in autumn[:-1].tolist()}) == 25


@given(
    ZONES, st.floats(1.77e9, 1.81e9), st.floats(1, 300), st.sampled_from([10, 70, 60, 900, 3600, 7200, 86400, 604800])
)
def test_steps_cover_the_range_with_no_spare_one(zone, start, steps, step_s):
    edges = times.step_edges(start, end := start + steps * step_s, step_s, zone)
    assert edges[0] <= start < edges[1] and edges[-2] < end <= edges[-1]
    assert (np.diff(edges) > 0).all() and not (edges % min(step_s, 60 if step_s % 60 == 0 else 10)).any()


def test_last_week_and_the_table_of_hours_keep_to_the_clock_across_its_change(tmp_path):
    place = stored(tmp_path, {at("2026-03-27 18:00:30"): 70, at("2026-04-03 18:00:30"): 90})
    with reading(tmp_path) as database:
        chart = charts.chart(database, place, at("2026-04-03"), at("2026-04-04"), LONDON)
        table = charts.week_table(database, place, "people", at("2026-03-20"), at("2026-04-10"), LONDON)
        year = charts.chart(database, place, at("2026-01-01"), at("2027-01-01"), LONDON)
    [people], minute = chart.measures, 18 * 60
    assert (people.highest[minute], people.last_week[minute], people.warning[minute]) == (90, 70, 50)
    assert people.highest.count(None) == people.last_week.count(None) == 1439
    assert (table.usual[4][18], table.highest[4][18], sum(day.count(None) for day in table.usual)) == (80, 90, 167)
    assert [value for value in year.measures[0].highest if value is not None] == [70, 90]


@pytest.mark.parametrize(
    "limit",
    [
        {"people": 100},
        {"people": 100, "hold": "90s", "clear_hold": "2m"},  # two of the crowds are over it for only a minute
        {"people": 60, "hold": 0, "clear": 55},
        {"people": 900, "schedule": [{"from": "17:00", "to": "18:00", "people": 100}]},
    ],
)
def test_a_trial_agrees_with_the_alerts_that_the_same_readings_raise(tmp_path, limit):
    rng, began, seconds = np.random.default_rng(3), at("2026-07-03 16:00"), np.arange(0, 4 * 3600, 2)
    crowds = [(600, 40, 150), (2000, 300, 130), (4000, 100, 90), (5000, 200, 160), (9000, 30, 200), (12000, 500, 140)]
    people = 20 + sum(size * np.exp(-(((seconds - middle) / width) ** 2)) for middle, width, size in crowds)
    people_at = dict(zip((began + seconds).tolist(), (people * rng.normal(1, 0.04, len(people))).tolist(), strict=True))
    alerts, clock = Alerts.model_validate({"warning": limit}), ManualClock()
    tracker = AlertTracker(ZoneSubject("gate", "all"), store := AlertStore("test", clock=clock))
    for clock.seconds, count in people_at.items():
        tracker.set_limits(alerts.at(times.local(clock.seconds, LONDON)), "")
        tracker.observe(ZoneReading(count), clock.seconds)
    changes = [event.time for event in store.recent_events()]
    place = stored(tmp_path, people_at)
    with reading(tmp_path) as database:
        trial = try_limits(database, place.id, alerts, began + 86400, LONDON)
    [firings] = trial.firings
    assert firings.times == len(changes) / 2 > 0
    assert 60 * firings.minutes == pytest.approx(sum(changes[1::2]) - sum(changes[::2]), abs=15 * firings.times)
    assert trial.peaks[0].highest == pytest.approx(max(people_at.values()), abs=0.01)
    assert trial.measured_share == pytest.approx(4 / 168, abs=0.001)


def test_a_trial_says_nothing_of_a_measure_that_was_never_measured(tmp_path):
    place = stored(tmp_path, {START: 10})
    with reading(tmp_path) as database:
        assert try_limits(database, place.id, Alerts(critical={"density": 4}), START + 60, LONDON).firings == []


def test_a_partly_blind_area_keeps_its_lower_bound_and_lines_keep_their_crossings(keeping):
    gate = GATE | {"lines": {"door": {"picture": [[0, 0.5], [1, 0.5]]}}}
    areas = {"hall": {"zones": {"gate": ["left"]}, "alerts": {"critical": {"people": 100}}}}
    keeping.configure(cameras={"gate": gate}, areas=areas)
    hall = [(40, 40)] * 10 + [(None, 130)] * 10 + [(None, 0)] * 11
    totals = [5, 6, 7, 8, 9, 10, 10, 10, 10, 10, 1, 2, 3, 4, 5, 6]  # its worker restarts after a blind spell
    keeping.record(
        [
            {"area": "hall", "time": START + second, "people": people, "people_at_least": at_least, "level": "ok"}
            for second, (people, at_least) in enumerate(hall)
        ]
        + [
            reading_of("gate", 2 * index, {"people": 9, "speed": 1.2 - index / 20, "flow": 30})
            | {"lines": {"door": {"forward": total, "backward": 0, "measured": not 5 <= index < 10, "gaps": 0}}}
            for index, total in enumerate(totals)
        ]
    )
    assert keeping.column("max", 0, 30, area="hall") == [40, None, None]
    assert keeping.column("at_least", 0, 30, area="hall") == [40, 130, None]
    assert keeping.column("seconds_over_critical", 0, 30, area="hall") == [0, 10, None]
    assert keeping.column("forward", 0, 40, line="door") == [4, 1, 5, 1]
    assert keeping.column("measured_share", 0, 30, line="door") == [1, 0, 1]
    assert keeping.column("lowest_speed", 0, 20) == [1, 0.75]
    assert "not measured from here" in "".join(listing(keeping.rows(0, 30, area="hall"), LONDON))
    with reading(keeping.folder) as database:
        html = make_report(database, keeping.config.site, START, START + 40).html
    assert "at least 130" in html and cells(html, "gate / door")[:2] == ["11", "0"]
    assert cells(html, "gate / all", 1)[:3] == ["0.45", "30", "&ndash;"]


def test_a_report_has_peaks_minutes_responses_and_blind_time(keeping):
    keeping.configure(name="<i>Central</i>")
    with writing(keeping.folder) as database:
        follow_config(database, keeping.config.site, START)
    calm, busy = (
        {"people": n, "density": n / 40, "peak_density": n / 20, "grade": g} for n, g in ((10, "A"), (80, "E"))
    )
    keeping.alerts.record(zone := ZoneSubject("gate", "all"), "warning")
    keeping.clock.seconds = 42
    keeping.alerts.acknowledge(keeping.alerts.state(zone).alert_id, "<script>")
    keeping.alerts.record(CameraSubject("gate"), "unknown", Cause(reason="the lens is covered"))
    keeping.record(reading_of("gate", second, busy if 300 <= second < 420 else calm) for second in range(0, 901, 2))
    with reading(keeping.folder) as database:
        report = make_report(database, keeping.config.site, START, START + 1200)
        before = make_report(database, keeping.config.site, START - 9000, START - 600)
    _, people, density, *rest = cells(report.html, "gate / all")
    assert (people.split()[0], density.split()[0]) == ("80", "4.0")
    assert people.endswith(f"{times.local(START + 300, LONDON):%H:%M:%S}")
    assert rest == ["2.0 people 50", "no limit", "1", "5.0 25.0%"]
    assert cells(report.html, "gate / all", 1) == ["13", "0", "0", "0", "2.0", "0"]
    assert cells(report.html, "gate / left")[1::5] == ["&ndash;", "20 100.0%"]
    assert "42 s at the median" in report.summary and "the lens is covered" in report.html
    assert not re.search(r"<script|<i>|src=|href=|url\(", report.html)
    assert "Nothing was recorded" in before.html and "Nothing was recorded" in before.summary
