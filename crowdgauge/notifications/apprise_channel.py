"""Messages by e-mail, Teams, Slack, SMS and the other services that Apprise knows."""

import logging
import re
from urllib.parse import unquote

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType
from apprise.attachment.memory import AttachMemory

from crowdgauge.config.destinations import Notify
from crowdgauge.notifications.channel import Answer, Message, Outcome
from crowdgauge.notifications.reports import FILE_NAME, ReportMessage

ANSWER_WITHIN_S = 30

logging.getLogger("apprise").propagate = False  # it may log a part of an address; failures are reported by us


class AppriseChannel:
    def __init__(self, destination: Notify) -> None:
        self._url = destination.url.get_secret_value()
        self._asset = AppriseAsset(
            app_id="crowdgauge",
            app_desc="crowdgauge",
            app_url="",
            image_url_mask="",  # or each reader's client would fetch an icon from Apprise's site
            image_url_logo="",
            http_redirects=False,
        )

    def send(self, message: Message | ReportMessage) -> Answer:
        service = Apprise(asset=self._asset)  # one for each message, since it is not made for several threads
        service.add(Apprise.instantiate(self._url, asset=self._asset) or [])  # as text, it would be split at commas
        report = None
        if isinstance(message, ReportMessage) and all(each.attachment_support for each in service):
            report = AttachMemory(message.html.encode(), FILE_NAME, "text/html")
        result = service.notify(
            message.text,
            message.title,
            _urgency(message) if isinstance(message, Message) else NotifyType.INFO,
            attach=report,
            body_format=NotifyFormat.TEXT,
            timeout=ANSWER_WITHIN_S,
            log_level=logging.WARNING,
        )
        if result:
            return Answer(Outcome.TAKEN, "sent")
        said = " ".join(dict.fromkeys(entry.message for entry in result.logs()))
        return Answer(Outcome.REFUSED, self._without_secrets(said) or "not sent")

    def close(self) -> None:
        pass

    def _without_secrets(self, text: str) -> str:
        """Any part of the address may be a token, its host included."""
        parts = re.findall(r"[^/:@?&=,]{4,}", self._url.partition("://")[2])
        for part in sorted({*parts, *map(unquote, parts)}, key=len, reverse=True):
            text = text.replace(part, "***")
        return text


def _urgency(message: Message) -> NotifyType:
    event = message.events[0]
    if event.all_clear:
        return NotifyType.SUCCESS
    if event.level == "ok" or event.kind == "acknowledgement":
        return NotifyType.INFO
    return NotifyType.FAILURE if event.level == "critical" else NotifyType.WARNING
