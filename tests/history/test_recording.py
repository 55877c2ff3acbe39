"""What the history keeps of readings and events, whatever happens to the processes, Redis and the disk."""

import shutil
import sqlite3
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.errors import InputError
from crowdgauge.alerts.store import Cause
from crowdgauge.alerts.subjects import CameraSubject, ZoneSubject
from crowdgauge.config.site import site_from
from crowdgauge.history import playback, queries, retention, times
from crowdgauge.history.blocks import fold_journal
from crowdgauge.history.database import SCHEMA, reading, size_bytes, writing
from crowdgauge.history.places import follow_config, stored_places
from crowdgauge.history.sampler import Sampler
from crowdgauge.history.simulated import simulate_week
from crowdgauge.store import keys
from crowdgauge.store.maps import add_recent_map
from tests.history.keeping import GATE, LEFT, START, reading_of
from tests.support.needs import need_success
from tests.support.network import run

ALL = ZoneSubject("gate", "all")


def steady(start, end, people, camera="gate", **zones):
    return [reading_of(camera, second, people, **zones) for second in range(start, end, 2)]


def test_figures_are_weighted_by_time_and_blind_time_is_a_gap(keeping):
    busy = {"people": 80, "density": 2, "peak_density": 3.25, "grade": "E", "level": "warning"}
    quick = [reading_of("gate", 10 + tenth / 10, busy, left=None) for tenth in range(5, 100, 5)]
    keeping.record([*steady(0, 11, 20, left=0), *quick, *steady(44, 62, 0, left=0)])
    for _ in range(2):
        assert keeping.column("max", 0, 60) == [20, 80, None, None, 0, 0]
        assert keeping.column("measured_share", 0, 60) == [1, 0.95, 0, 0, 0.8, 1]
        assert keeping.column("max", 0, 30, camera="gate", zone="left") == [0, 0, None]
        [minute] = keeping.rows(0, 60, 60)
        assert minute["mean"] == pytest.approx((20 * 10 + 80 * 9.5) / 37.5, abs=0.01)
        assert minute.items() >= {"max": 80, "peak_density": 3.25, "density": 2, "level": "warning"}.items()
        assert (minute["limits"], minute["seconds_over_warning"]) == ({"warning": {"people": 50}}, 9.5)
        [blind] = keeping.rows(20, 30)
        assert {key for key, value in blind.items() if value is not None} == {
            "time",
            "camera",
            "zone",
            "measured_share",
            "limits",
        }
        keeping.fold()


@given(st.lists(st.tuples(st.floats(0.05, 12), st.floats(0, 5000), st.sampled_from("--sf")), min_size=1, max_size=60))
def test_maxima_are_exact_and_it_does_not_matter_when_figures_are_saved_or_folded(moves):
    site, found = site_from({"cameras": {"gate": GATE}}), []
    seconds = np.cumsum([gap for gap, _, _ in moves]).round(1)
    for interrupted in (False, True):
        database = sqlite3.connect(":memory:")
        database.executescript(SCHEMA)
        sampler = Sampler(site, follow_config(database, site, START))
        for second, (_, people, then) in zip(seconds.tolist(), moves, strict=True):
            sampler.add(reading_of("gate", second, people))
            if interrupted and then != "-":
                sampler.save(database)
            if interrupted and then == "f":
                fold_journal(database)
        sampler.save(database)
        places = queries.chosen_places(database, {"zone": "all"})
        rows = list(queries.history_rows(database, places, times.step_edges(START, START + 730, 10, None)))
        found.append([(row["max"], row["measured_share"]) for row in rows])
        database.close()
    assert found[0] == found[1]
    for slot, row in enumerate(rows):
        within = [people for second, (_, people, _) in zip(seconds, moves, strict=True) if second // 10 == slot]
        assert row["max"] == (pytest.approx(max(within), abs=0.006) if within else None)
        assert 0 <= row["measured_share"] <= 1 and (not within or row["mean"] <= row["max"])


def test_a_camera_that_is_counted_seldom_is_measured_all_the_time(keeping):
    keeping.configure(cameras={"gate": GATE | {"fps": 0.05}})
    keeping.record(reading_of("gate", second, second) for second in range(0, 81, 20))
    assert keeping.column("measured_share", 0, 60) == [1] * 6
    assert keeping.column("max", 0, 60) == [0, 0, 20, 20, 40, 40]


def test_after_a_kill_it_catches_up_and_counts_nothing_twice(keeping):
    keeping.record(steady(0, 25, 60))
    keeping.publish(steady(26, 45, 60))
    keeping.restart()
    keeping.record(steady(46, 61, 60))
    keeping.restart()
    keeping.record()
    [minute] = keeping.rows(0, 60, 60)
    assert (minute["measured_share"], minute["seconds_over_warning"]) == (1, 60)


def test_a_redis_that_comes_back_older_or_with_another_clock_repeats_and_hides_nothing(keeping):
    keeping.record(steady(0, 30, 60))
    keeping.redis.flushall()
    keeping.publish(steady(0, 61, 60), id="5-*")
    keeping.restart()
    keeping.record()
    assert keeping.column("seconds_over_warning", 0, 60, 60) == [60]


def test_a_foreign_entry_does_not_stop_it(keeping):
    for entry in ({"other": "x"}, {"json": "{"}, {"json": "[]"}, {"json": '{"time": 1}'}):
        for key in (keys.readings("gate"), keys.ALERTS):
            keeping.redis.xadd(key, entry)
    keeping.record(steady(0, 11, 5))
    assert keeping.column("max", 0, 10) == [5]


def test_it_follows_renames_and_outlives_a_removed_camera(keeping):
    keeping.record(steady(0, 10, 1, left=1))
    keeping.publish(steady(10, 20, 2, left=2))
    keeping.configure(cameras={"barriers": GATE | {"zones": {"west": LEFT}}})
    keeping.record(steady(20, 30, 3, "barriers", west=3))
    assert keeping.column("max", 0, 30, camera="barriers", zone="west") == [1, 2, 3]
    keeping.configure(cameras={"other": {"url": "rtsp://192.0.2.2/s"}})
    keeping.restart()
    keeping.record(steady(30, 40, 4, "other"))
    assert keeping.column("max", 0, 40, camera="barriers", zone="west") == [1, 2, 3, None]
    assert keeping.column("max", 0, 40, camera="other") == [None, None, None, 4]
    with pytest.raises(InputError, match='no camera "gate"'):
        keeping.rows(0, 10)


def test_a_camera_with_a_new_address_or_a_zone_with_a_new_outline_keeps_its_past(keeping):
    keeping.record(steady(0, 10, 1, left=1))
    moved = {"polygon": [[0, 0], [0.4, 0], [0.4, 1]]}
    keeping.configure(cameras={"gate": {"url": "rtsp://192.0.2.9/s", "zones": {"left": moved}}})
    keeping.record(steady(10, 20, 2, left=2))
    assert keeping.column("max", 0, 20, zone="left") == [1, 2]


def test_each_step_has_the_limits_that_were_in_force(keeping):
    local = [f"{times.local(START + second, keeping.config.site.timezone):%H:%M}" for second in (60, 120)]
    limit = {"people": 50, "schedule": [{"from": local[0], "to": local[1], "people": 10}]}
    keeping.configure(cameras={"gate": GATE | {"alerts": {"warning": limit}}})
    keeping.record(steady(0, 181, 20))
    keeping.configure(cameras={"gate": GATE | {"alerts": {}}})
    keeping.record(steady(182, 241, 20))
    assert [each.get("warning") for each in keeping.column("limits", 0, 240, 60)] == [
        *({"people": value} for value in (50, 10, 50)),
        None,
    ]
    assert keeping.column("seconds_over_warning", 0, 240, 60) == [0, 60, 0, 0]


def test_events_make_incidents_and_are_kept_once_even_while_redis_is_down(keeping, redis_server):
    keeping.alerts.record(ALL, "warning")
    keeping.clock.seconds = 20
    keeping.alerts.record(ALL, "critical")
    keeping.record()
    redis_server.client.shutdown(nosave=True)
    keeping.clock.seconds = 45
    keeping.alerts.acknowledge(keeping.alerts.state(ALL).alert_id, "Olga")
    keeping.alerts.record(CameraSubject("gate"), "unknown", Cause(reason="offline"))
    keeping.clock.seconds = 90
    keeping.alerts.record(ALL, "ok", Cause(reason="limit raised", withdrawn=True))
    keeping.recorder.close()
    outage, crowd = keeping.incidents()
    assert (crowd.level, crowd.ended - crowd.began, crowd.acknowledged - crowd.began) == ("critical", 90, 45)
    assert (crowd.all_clear, crowd.reason, crowd.acknowledged_by) == (False, "limit raised", "Olga")
    assert (outage.level, outage.ended, outage.reason) == ("unknown", None, "offline")
    with reading(keeping.folder) as database:
        assert database.execute("SELECT count(*) FROM events").fetchone() == (5,)
    assert len(keeping.outbox) == 0


@pytest.mark.parametrize("stills", [None, "7d"])
def test_an_incident_keeps_maps_from_five_minutes_before_it_and_stills_only_if_asked(keeping, stills):
    keeping.configure(history={"stills": stills})
    with keeping.redis.pipeline() as pipeline:
        for second in range(0, 900, 10):
            add_recent_map(pipeline, "gate", START + second, np.full((72, 128), 0.01, np.float32))
        pipeline.execute()
    keeping.clock.seconds = 400
    keeping.alerts.record(ZoneSubject("gate", "left"), "critical")
    keeping.clock.seconds = 500
    keeping.alerts.record(ZoneSubject("gate", "left"), "ok")
    keeping.record()
    [incident] = keeping.incidents()
    with reading(keeping.folder) as database:
        [camera] = playback.filmed_by(database, incident)
        footage = playback.camera_footage(database, incident, camera, time.time(), 0)
    assert footage.times == list(range(START + 100, START + 561, 10))
    assert footage.zones == [[tuple(corner) for corner in LEFT["polygon"]]] and footage.outline

    keeping.clock.seconds = time.time() - START
    keeping.alerts.record(ALL, "warning")
    keeping.record()
    with writing(keeping.folder) as database:
        assert database.execute("SELECT count(*) FROM stills").fetchone() == (1 if stills else 0,)
        retention.expire_stills(database, keeping.config.site.history, time.time() + 7 * 86400 + 1)
    assert b"JFIF" not in b"".join(path.read_bytes() for path in keeping.folder.iterdir())


@pytest.fixture
def small_disk(keeping):
    need_success(["unshare", "--mount", "true"], "a small disk needs root")
    run("mount", "-t", "tmpfs", "-o", "size=24m", "disk", keeping.folder)
    yield keeping.folder
    keeping.recorder.close()
    run("umount", keeping.folder)


@pytest.mark.parametrize("free_bytes", [0, 10**7])
def test_on_a_full_disk_it_says_so_can_still_be_read_and_later_catches_up(keeping, small_disk, free_bytes):
    keeping.publish(steady(0, 20, 60))
    keeping.recorder.run()
    (filler := small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - free_bytes))
    keeping.alerts.record(ALL, "warning")
    keeping.publish(steady(20, 40, 60))
    keeping.recorder.run()
    assert ("history_up", (), False) in keeping.recorder.samples()
    assert keeping.column("max", 0, 30) == [60, 60, None]
    filler.unlink()
    keeping.record(steady(40, 61, 60))
    assert ("history_up", (), True) in keeping.recorder.samples()
    assert keeping.column("seconds_over_warning", 0, 60, 60) == [60]
    assert len(keeping.incidents()) == 1


@pytest.fixture
def week(tmp_path):
    """Eight days that ended five days ago."""
    site = site_from({"data_dir": tmp_path, "cameras": {"gate": GATE}})
    simulate_week(site, START - 5 * 86400)
    return site


def days_kept(database, step):
    [place] = [place for place in stored_places(database).values() if place.zone == "all"]
    query = "SELECT count(*) FROM blocks WHERE place = ? AND step = ?"
    return database.execute(query, (place.id, step)).fetchone()[0] * step / 60


def test_old_figures_go_a_day_at_a_time_and_their_lack_is_not_taken_for_blind_time(week):
    with writing(week.data_dir) as database:
        retention.expire(database, week.history, START + 80 * 365 * 86400)  # a clock that is wrong
        assert days_kept(database, 10) >= 7 and days_kept(database, 60) >= 7
        for _ in range(10):
            retention.expire(database, week.history, START + 25 * 86400)
        assert 2 <= days_kept(database, 10) <= 2.4 and days_kept(database, 60) >= 7
        with pytest.raises(InputError, match="10 s figures are kept from"):
            queries.checked_edges(database, START - 9 * 86400, START, 10, None)
        for _ in range(10):
            retention.expire(database, week.history, START + 400 * 86400)
        assert [
            database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
            for table in ("blocks", "events", "incidents")
        ] == [0] * 3


def test_the_quota_takes_the_oldest_detail_first_and_no_event(week):
    with writing(week.data_dir) as database:
        size, minutes, [events] = (
            size_bytes(database),
            days_kept(database, 60),
            database.execute("SELECT count(*) FROM events"),
        )
        retention.keep_quota(database, week.history.model_copy(update={"quota": 0.8 * size}), START)
        assert size_bytes(database) <= 0.8 * size
        assert 3 <= days_kept(database, 10) < 8 and days_kept(database, 60) == minutes
        assert [events] == list(database.execute("SELECT count(*) FROM events"))
    assert (week.data_dir / "history.sqlite").stat().st_size <= 0.81 * size
