"""A report as a message. E-mail and the services that take files get it attached, and a webhook gets it as JSON."""

from dataclasses import dataclass
from typing import Any

from crowdgauge.alerts.state import event_id

FILE_NAME = "crowd-report.html"


@dataclass(frozen=True, slots=True)
class ReportMessage:
    title: str
    summary: str
    html: str
    console_url: str

    @property
    def id(self) -> str:
        return event_id(self.title)

    @property
    def link(self) -> str:
        return f"{self.console_url}/#/history"

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.summary.strip()}\n{self.link}"

    def to_json(self) -> dict[str, Any]:
        return {"v": 1, "kind": "report", "id": self.id, "text": self.text, "link": self.link, "html": self.html}
