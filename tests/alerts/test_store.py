"""The alert store and a real Redis: every change arrives once, in order, whatever fails."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from counting.errors import InputError
from crowdgauge.alerts import outbox
from crowdgauge.alerts.event_log import EventLog, stored_events
from crowdgauge.alerts.outbox import Outbox
from crowdgauge.alerts.persistence import AlertPersistence
from crowdgauge.alerts.redis_sync import read_states, reconcile, send_events
from crowdgauge.alerts.store import AlertStore, Cause
from crowdgauge.alerts.subjects import AreaSubject, CameraSubject, ZoneSubject
from crowdgauge.config.site import Site
from crowdgauge.store import keys
from crowdgauge.store.claims import Claim, DataDirClaims
from crowdgauge.store.connection import visit

GATE = ZoneSubject("gate", "all")


@pytest.fixture
def store(tmp_path):
    def open_store(machine="a", shard="0", destinations=()):
        opened = AlertStore("site.yaml", [Outbox(*each) for each in destinations])
        opened.disk = AlertPersistence(opened, tmp_path / machine, shard)
        return opened

    return open_store


@pytest.fixture
def sync(redis_server):
    def run(*stores):
        for each in stores:
            send_events(redis_server.client, each, 1000)
            reconcile(redis_server.client, each)
        return [(event["previous"], event["level"]) for event in redis_server.entries(keys.ALERTS)]

    return run


def record(store, *levels):
    for level in levels:
        store.record(GATE, level, Cause(50, 40, "people"))
    store.disk.save()
    return store


def test_events_that_waited_through_a_restart_arrive_in_order(store, sync):
    record(store(), *["warning", "ok"] * 120)
    assert sync(store()) == [("ok", "warning"), ("warning", "ok")] * 120


def test_a_url_that_asks_for_decoded_replies_reads_as_the_plain_one(store, sync, redis_server):
    sync(record(store(), "warning"))
    with visit(Site.model_validate({"redis": f"{redis_server.url}?decode_responses=True", "cameras": {}})) as redis:
        assert [event.level for event in stored_events(redis, 5)] == ["warning"]


def test_a_crash_before_delivery_was_noted_repeats_nothing(store, sync):
    delivered = sync(record(store(), "warning", "ok", "critical"))
    assert store().for_redis.pending()
    assert sync(store()) == delivered == [("ok", "warning"), ("warning", "ok"), ("ok", "critical")]


def test_two_workers_on_one_camera_make_one_history(store, sync):
    one, other = record(store("a"), "warning"), record(store("b"), "warning")
    sync(one, other)
    assert one.state(GATE) == other.state(GATE)
    assert sync(record(other, "ok"), record(one, "ok")) == [("ok", "warning"), ("warning", "ok")]


def test_a_new_worker_takes_over_a_standing_alert(store, sync):
    sync(record(store("a"), "critical"), successor := store("b"))
    assert successor.state(GATE).level == "critical"


@pytest.mark.parametrize("own", [["warning"], ["warning", "ok"], ["warning", "ok", "warning", "ok"]])
def test_a_worker_that_never_saw_an_alert_cannot_end_it(store, sync, own):
    sync(record(store("a"), "critical"))
    assert sync(stranger := record(store("b"), *own)) == [("ok", "critical")]
    assert stranger.state(GATE).level == "critical"


def test_a_worker_that_missed_the_past_can_still_raise_an_alert(store, sync):
    sync(record(store("a"), "warning", "ok", "warning", "ok"))
    assert sync(record(store("b"), "critical"))[-1] == ("ok", "critical")


def test_a_redis_that_lost_its_data_gets_the_state_back_and_no_repeat(store, sync, redis_server):
    sync(own := record(store(), "warning"))
    redis_server.client.flushall()
    assert sync(own) == []
    assert read_states(redis_server.client)[GATE].level == "warning"
    assert sync(record(own, "ok")) == [("warning", "ok")]


def test_a_redis_restored_from_an_old_backup_gives_no_all_clear(store, sync, redis_server):
    sync(own := record(store(), "warning", "ok"))
    backup = redis_server.client.dump(keys.ALERT_STATE)
    sync(record(own, "critical"))
    redis_server.client.restore(keys.ALERT_STATE, 0, backup, replace=True)
    sync(own)
    assert own.state(GATE).level == read_states(redis_server.client)[GATE].level == "critical"


def test_format_1_opens_and_moves_into_the_database(tmp_path, store, sync):
    (tmp_path / "a").mkdir()
    shutil.copy(Path(__file__).with_name("alerts-format-1.json"), old := tmp_path / "a/alerts-0.json")
    assert store().state(GATE).level == "warning"
    store().disk.save()
    assert not old.exists()
    assert (store().state(GATE).alert_id, store().knows_the_past) == ("800b689b80484923a28f277000ad850b", True)
    assert sync(store()) == [("ok", "warning")]


@pytest.mark.parametrize("name", ["alerts-0.json", "alerts.sqlite"])
@pytest.mark.parametrize("content", ["{", json.dumps({"v": 99})])
def test_an_unreadable_store_is_named_and_left_alone(tmp_path, store, name, content):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / name).write_text(content * 100 if name.endswith("sqlite") else content)
    before = (tmp_path / "a" / name).read_text()
    with pytest.raises(InputError, match=name):
        store()
    assert (tmp_path / "a" / name).read_text() == before


def test_a_database_of_a_later_release_is_refused(tmp_path, store):
    record(store(), "warning")
    with closing(sqlite3.connect(tmp_path / "a/alerts.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="a newer crowdgauge"):
        store()


def test_two_owners_of_a_camera_give_a_change_one_id_without_redis(store, sync):
    sync(one := store("a"), other := store("b"))
    for level in ("warning", "critical", "ok"):
        assert record(one, level).state(GATE).id == record(other, level).state(GATE).id
    assert len({event.id for event in record(one, "warning").recent_events()}) == 4


def test_a_site_that_lost_all_its_data_does_not_use_an_id_again(store):
    assert record(store("a"), "warning").state(GATE).id != record(store("b"), "warning").state(GATE).id


def test_each_subject_goes_to_its_stream(store, sync, redis_server):
    own = store()
    own.record(AreaSubject("platform-4"), "critical")
    own.record(CameraSubject("gate"), "unknown")
    sync(own)
    [area], [camera] = (redis_server.entries(stream) for stream in (keys.ALERTS, keys.CAMERA_ALERTS))
    assert [(each["area"], each["camera"], each["zone"]) for each in (area, camera)] == [
        ("platform-4", None, None),
        (None, "gate", None),
    ]
    assert read_states(redis_server.client) == own.states()


def waiting(store):
    return {each.name: [event.level for event in each.pending()] for each in store.outboxes[1:]}


def test_a_queue_follows_its_destination_through_a_reordering_or_a_corrected_address(store):
    own = record(store(destinations=[("webhook", "aaaa"), ("webhook-2", "bbbb")]), "warning", "critical")
    own.outboxes[1].remove(own.outboxes[1].pending())
    own.disk.save()
    reordered = store(destinations=[("webhook", "bbbb"), ("webhook-2", "aaaa")])
    assert waiting(reordered) == {"webhook": ["warning", "critical"], "webhook-2": []}
    reordered.disk.save()
    assert waiting(store(destinations=[("webhook", "cccc")])) == {"webhook": ["warning", "critical"]}


def test_the_events_of_a_shard_that_no_longer_exists_are_adopted_once(store):
    record(store(shard="1", destinations=[("webhook",)]), "critical")
    survivor = store(destinations=[("webhook",)])
    survivor.disk.adopt_orphans(["0", "1"])
    assert waiting(survivor) == {"webhook": []}  # it may only be restarting
    survivor.disk.adopt_orphans(["0"])
    assert waiting(survivor) == waiting(store(destinations=[("webhook",)])) == {"webhook": ["critical"]}
    assert waiting(store(shard="1", destinations=[("webhook",)])) == {"webhook": []}


def test_the_events_of_a_shard_that_is_running_stay_its_own(tmp_path, store):
    record(store(shard="1"), "critical")
    with DataDirClaims(tmp_path / "a").held_by(Claim("p", "here", None, "1", True, "", frozenset(), 0)):
        (survivor := store()).disk.adopt_orphans(["0"])
    assert not survivor.for_redis.pending()


def test_an_all_clear_that_waited_while_another_worker_raised_the_alert_again_is_outdated(store, sync):
    sync(first := record(store("a"), "critical", "ok"), second := store("b"))
    raised, cleared = first.recent_events()
    assert not first.is_outdated(cleared, [cleared])
    sync(record(second, "critical"), first)
    assert (first.is_outdated(raised, [raised, cleared]), first.is_outdated(cleared, [cleared])) == (False, True)


def test_a_full_outbox_keeps_the_newest_event_of_every_subject(store, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_PENDING", 10)
    own = record(store(), "critical")
    for level in ["unknown", "ok"] * 20:
        own.record(CameraSubject("flapping"), level)
    assert (len(own.for_redis), own.for_redis.dropped, own.for_redis.pending()[0].level) == (10, 31, "critical")


def test_an_acknowledgement_made_with_redis_down_reaches_it_and_outlives_its_emptying(store, sync, redis_server):
    own = record(store("a"), "critical")
    own.acknowledge(alert_id := own.state(GATE).alert_id, "control room", "gates opened")
    own.acknowledge(alert_id, "second", None)
    own.disk.save()
    sync(restarted := store("a"))
    [event] = redis_server.entries(keys.FOLLOW_UPS)
    assert (event["kind"], event["who"], event["note"]) == ("acknowledgement", "control room", "gates opened")
    assert len(redis_server.entries(keys.ALERTS)) == 1
    redis_server.client.flushall()
    sync(restarted, other := store("b"))
    assert other.acknowledgement(alert_id).note == "gates opened"


def test_easing_asks_for_no_new_acknowledgement_and_rising_does(store):
    own = record(store(), "critical")
    own.acknowledge(own.state(GATE).alert_id, "control room")
    seen = [bool(own.acknowledgement(record(own, level).state(GATE).alert_id)) for level in ("warning", "critical")]
    assert seen == [True, False]
    assert len({event.incident_id for event in own.recent_events()}) == 1
    with pytest.raises(InputError, match="changed or ended"):
        own.acknowledge(record(own, "ok").state(GATE).alert_id, "control room")


def test_recent_events_go_on_while_redis_is_down(store, sync, link, redis_server):
    sync(own := record(store(), "warning"))
    redis_server.terminate()
    assert {event.level for event in EventLog(link, record(own, "critical")).recent("gate", 9)} == {
        "warning",
        "critical",
    }
    redis_server.start()
