"""The weekly report, to a real mail server and a webhook."""

import email
import email.policy
from datetime import datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from aiosmtpd.controller import Controller

from counting.errors import InputError
from crowdgauge.alerts.store import AlertStore
from crowdgauge.clock import ManualClock
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.site import site_from
from crowdgauge.coordinator import weekly_reports
from crowdgauge.notifications.notifier import Notifier, destination_outboxes
from tests.history.keeping import GATE
from tests.support.processes import free_port
from tests.support.receiver import Webhook

SUNDAY_NOON = datetime(2026, 3, 29, 12, tzinfo=ZoneInfo("Europe/London")).timestamp()
HOUR = 3600


@pytest.fixture
def mail():
    received = []

    async def take(_server, _session, envelope):
        received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=take), "127.0.0.1", free_port())
    server.start()
    yield f"mailto://127.0.0.1:{server.port}?from=crowd@station.example&to=manager@station.example", received
    server.stop()


def test_each_recipient_gets_one_report_a_week_through_restarts_and_refusals(tmp_path, mail, monkeypatch):
    (address, mails), clock = mail, ManualClock(SUNDAY_NOON)
    monkeypatch.setattr(weekly_reports, "SYSTEM_CLOCK", clock)
    with Webhook(status=503) as webhook:
        weekly = {"weekly_report": {"to": "webhook", "notify": address}}
        settings = {"timezone": "Europe/London", "webhook": webhook.url, "history": weekly, "cameras": {"gate": GATE}}
        config = LiveConfig(site_from(settings | {"data_dir": tmp_path}))

        def restart_at(hours):
            clock.seconds, alerts = hours * HOUR, AlertStore("test", destination_outboxes(config))
            [task] = weekly_reports.weekly_report_tasks(config, Notifier(config, alerts, True))
            task.work()
            task.work()
            return len(mails), len(webhook.taken)

        assert [restart_at(hours) for hours in (0, 17.9, 20)] == [(0, 0), (0, 0), (1, 0)]
        assert len(webhook.attempts) == 1
        webhook.status = 200
        assert [restart_at(hours) for hours in (21, 100, 18.1 + 168)] == [(1, 1), (1, 1), (2, 2)]
    [attached] = mails[0].iter_attachments()
    assert mails[0]["Subject"] == "crowdgauge: crowd report, Mon 23 Mar 2026, 00:00 to Mon 30 Mar 2026, 00:00"
    assert attached.get_filename() == "crowd-report.html"
    assert attached.get_payload(decode=True).decode() == webhook.taken[0]["html"]
    assert webhook.taken[0]["kind"] == "report"


@pytest.mark.parametrize(
    ("history", "message"),
    [
        ({"weekly_report": {"to": "nobody"}}, 'destination is named "nobody"'),
        ({"weekly_report": {"schedule": "0 6 * * mon"}}, 'give "to"'),
        ({"keep": 90}, "with its unit"),
        ({"quota": 10}, "with its unit"),
    ],
)
def test_settings_that_would_lose_data_or_reports_are_refused(history, message):
    with pytest.raises(InputError, match=message):
        site_from({"history": history, "cameras": {}})
