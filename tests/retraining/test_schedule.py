import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import Mock

import pytest

from counting.errors import InputError
from crowdgauge.config.site import site_from
from crowdgauge.retraining.outcome import Outcome, OutcomeLog
from crowdgauge.retraining.schedule import Scheduler, falls_due, overdue

DAY = 86400
MIDNIGHT = datetime(2027, 7, 1, tzinfo=UTC).timestamp()


def site(**retraining):
    return site_from({"timezone": "Europe/London", "retraining": {"schedule": "0 3 * * *"} | retraining, "cameras": {}})


@pytest.mark.parametrize("expression", ["nightly", "0 3 * *", "61 3 * * *", "0 3 31 2 *", "0 0 3 * * *"])
def test_a_bad_expression_is_named(expression):
    with pytest.raises(InputError, match=r"retraining\.schedule: expected a cron expression"):
        site(schedule=expression)


def test_a_retention_or_quota_that_has_lost_its_unit_deletes_nothing():
    assert site(retention="30 days").retraining.retention == 30 * DAY
    for key in ("retention", "quota"):
        with pytest.raises(InputError, match="with its unit"):
            site(**{key: "30"})


@pytest.mark.parametrize(("external", "ended", "starts"), [(False, 0, 3), (False, None, 1), (True, 0, 0)])
def test_it_starts_once_a_night_in_the_sites_time_and_never_two_at_once(monkeypatch, external, ended, starts):
    assert falls_due(site(), MIDNIGHT) == MIDNIGHT + 2 * 3600
    monkeypatch.setattr(subprocess, "Popen", start := Mock(return_value=Mock(poll=lambda: ended)))
    monkeypatch.setattr(time, "time", clock := Mock(return_value=MIDNIGHT))
    scheduler, settings = Scheduler(Path("site.yaml")), site(external=external)
    for clock.return_value in range(int(MIDNIGHT), int(MIDNIGHT) + 3 * DAY, 600):
        scheduler.tick(settings)
    assert start.call_count == starts


@pytest.mark.parametrize(
    ("last", "hours", "expected"),
    [
        (None, 3, False),
        (None, 4, True),
        ("skipped", 27, False),
        ("skipped", 28, True),
        ("running", 3, False),
        ("running", 4, True),
    ],
)
def test_a_run_that_never_began_or_never_ended_is_overdue(last, hours, expected):
    outcome = last and Outcome(last, "", MIDNIGHT + 2 * 3600 + 1)
    assert overdue(site(), outcome, MIDNIGHT, MIDNIGHT + hours * 3600) == expected
    assert not overdue(site(schedule=None), outcome, MIDNIGHT, MIDNIGHT + 99 * DAY)


def test_a_run_that_lost_its_lock_was_killed(tmp_path):
    outcomes = OutcomeLog(tmp_path)
    assert outcomes.last() is None
    with outcomes.lock(0):
        outcomes.write(Outcome("running", "", 1))
        assert outcomes.last().result == "running"
    assert outcomes.last().result == "failed"
