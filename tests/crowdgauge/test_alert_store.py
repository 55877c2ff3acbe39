"""The ledger and a real Redis: every change arrives once, in order, whatever fails."""

import json
import shutil
from pathlib import Path

import pytest

from counting.errors import InputError
from crowdgauge.config.site import Site
from crowdgauge.store import keys
from crowdgauge.store.alert_sync import read_standing, reconcile, send_events
from crowdgauge.store.connection import visit
from crowdgauge.store.history import recent_events
from crowdgauge.store.ledger import REDIS, Ledger

PLACE = ("gate", "all")


@pytest.fixture
def ledger(tmp_path):
    return lambda name="a": Ledger(tmp_path / f"{name}.json", "site.yaml", with_webhook=False)


@pytest.fixture
def sync(redis_server):
    def run(*ledgers):
        for each in ledgers:
            send_events(redis_server.client, each, 1000)
            reconcile(redis_server.client, each)
        return [(event["previous"], event["level"]) for event in redis_server.entries(keys.ALERTS)]

    return run


def record(ledger, *levels):
    for level in levels:
        ledger.record(PLACE, level, 50, 40, "people")
    ledger.save()
    return ledger


def test_events_that_waited_through_a_restart_arrive_in_order(ledger, sync):
    record(ledger(), *["warning", "ok"] * 120)
    assert sync(ledger()) == [("ok", "warning"), ("warning", "ok")] * 120


def test_a_url_that_asks_for_decoded_replies_reads_as_the_plain_one(ledger, sync, redis_server):
    sync(record(ledger(), "warning"))
    with visit(Site.model_validate({"redis": f"{redis_server.url}?decode_responses=True", "cameras": {}})) as redis:
        assert [event["level"] for event in recent_events(redis, None, 5)] == ["warning"]


def test_a_crash_before_delivery_was_noted_repeats_nothing(ledger, sync):
    delivered = sync(record(ledger(), "warning", "ok", "critical"))
    assert ledger().pending(REDIS)
    assert sync(ledger()) == delivered == [("ok", "warning"), ("warning", "ok"), ("ok", "critical")]


def test_two_workers_on_one_camera_make_one_history(ledger, sync):
    one, other = record(ledger("a"), "warning"), record(ledger("b"), "warning")
    sync(one, other)
    assert one.standing(PLACE) == other.standing(PLACE)
    assert sync(record(other, "ok"), record(one, "ok")) == [("ok", "warning"), ("warning", "ok")]


def test_a_new_worker_takes_over_a_standing_alert(ledger, sync):
    sync(record(ledger("a"), "critical"), successor := ledger("b"))
    assert successor.standing(PLACE).level == "critical"


@pytest.mark.parametrize("own", [["warning"], ["warning", "ok"], ["warning", "ok", "warning", "ok"]])
def test_a_worker_that_never_saw_an_alert_cannot_end_it(ledger, sync, own):
    sync(record(ledger("a"), "critical"))
    assert sync(stranger := record(ledger("b"), *own)) == [("ok", "critical")]
    assert stranger.standing(PLACE).level == "critical"


def test_a_worker_that_missed_the_past_can_still_raise_an_alert(ledger, sync):
    sync(record(ledger("a"), "warning", "ok", "warning", "ok"))
    assert sync(record(ledger("b"), "critical"))[-1] == ("ok", "critical")


def test_a_redis_that_lost_its_data_gets_the_state_back_and_no_repeat(ledger, sync, redis_server):
    sync(own := record(ledger(), "warning"))
    redis_server.client.flushall()
    assert sync(own) == []
    assert read_standing(redis_server.client)[PLACE].level == "warning"
    assert sync(record(own, "ok")) == [("warning", "ok")]


def test_a_redis_restored_from_an_old_backup_gives_no_all_clear(ledger, sync, redis_server):
    sync(own := record(ledger(), "warning", "ok"))
    backup = redis_server.client.dump(keys.ALERT_STATE)
    sync(record(own, "critical"))
    redis_server.client.restore(keys.ALERT_STATE, 0, backup, replace=True)
    sync(own)
    assert own.standing(PLACE).level == read_standing(redis_server.client)[PLACE].level == "critical"


def test_format_1_opens(tmp_path, ledger, sync):
    shutil.copy(Path(__file__).with_name("ledger-format-1.json"), tmp_path / "a.json")
    assert ledger().standing(PLACE).level == "warning"
    assert sync(ledger()) == [("ok", "warning")]


@pytest.mark.parametrize("content", ["{", json.dumps({"v": 99})])
def test_an_unreadable_ledger_is_named_and_left_alone(tmp_path, ledger, content):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=r"a\.json"):
        ledger()
    assert (tmp_path / "a.json").read_text() == content
