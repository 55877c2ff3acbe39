"""The weekly report's way to its recipients."""

from functools import partial

from crowdgauge.clock import SYSTEM_CLOCK
from crowdgauge.config.live import LiveConfig
from crowdgauge.history.report import Report
from crowdgauge.history.weekly import WeeklyReports
from crowdgauge.notifications.channel import Channel, Outcome
from crowdgauge.notifications.notifier import Notifier
from crowdgauge.notifications.reports import ReportMessage
from crowdgauge.tasks import Task


def weekly_report_tasks(config: LiveConfig, notifier: Notifier) -> list[Task]:
    if not (settings := config.site.history.weekly_report):
        return []
    channels = {name: notifier.senders[name].channel for name in settings.to}
    for number, destination in enumerate(settings.notify, start=1):
        from crowdgauge.notifications.apprise_channel import AppriseChannel  # slow to import

        channels[destination.name or f"weekly_report.notify {number}"] = AppriseChannel(destination)

    def send(channel: Channel, report: Report) -> str | None:
        answer = channel.send(ReportMessage(report.title, report.summary, report.html, config.site.console_url))
        return None if answer.outcome is Outcome.TAKEN else answer.text

    reports = WeeklyReports(config, {name: partial(send, channel) for name, channel in channels.items()}, SYSTEM_CLOCK)
    return [Task("sending the weekly report", reports.send_due, 5)]
