"""What a channel is given to send, and what it reports. A new kind of destination implements `Channel`."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol
from urllib.parse import quote

from crowdgauge.alerts.events import AlertEvent
from crowdgauge.alerts.state import event_id
from crowdgauge.alerts.subjects import AreaSubject, CameraSubject, ZoneSubject
from crowdgauge.alerts.wording import describe, headline
from crowdgauge.notifications.reports import ReportMessage

MAX_LINES = 20


@dataclass(frozen=True, slots=True)
class Message:
    """One event, or a burst of camera events of one level."""

    events: tuple[AlertEvent, ...]
    console_url: str

    @property
    def id(self) -> str:
        return event_id(*(event.id for event in self.events)) if self._is_burst else self.events[0].id

    @property
    def title(self) -> str:
        if not self._is_burst:
            return headline(self.events[0])
        return f"{len(self.events)} cameras: {'UNKNOWN' if self.events[0].level == 'unknown' else 'no longer unknown'}"

    @property
    def link(self) -> str:
        match self.events[0].subject:
            case ZoneSubject(camera) | CameraSubject(camera) if not self._is_burst:
                return f"{self.console_url}/#/camera/{quote(camera, safe='')}"
            case AreaSubject(area):
                return f"{self.console_url}/#/area/{quote(area, safe='')}"
        return f"{self.console_url}/"

    @property
    def text(self) -> str:
        if not self._is_burst:
            return f"{describe(self.events[0])} {self.link}"
        more = [f"and {len(self.events) - MAX_LINES} more"] if len(self.events) > MAX_LINES else []
        return "\n".join([self.title, *map(describe, self.events[:MAX_LINES]), *more, self.link])

    def to_json(self) -> dict[str, Any]:
        """A burst has its first event's fields too, so that every message has one shape."""
        burst = {"events": [event.to_json() for event in self.events]} if self._is_burst else {}
        return self.events[0].to_json() | {"id": self.id, "text": self.text, "link": self.link} | burst

    @property
    def _is_burst(self) -> bool:
        return len(self.events) > 1


class Outcome(Enum):
    TAKEN = auto()
    REFUSED = auto()
    UNANSWERED = auto()  # it was sent, and may have arrived
    UNREACHABLE = auto()


@dataclass(frozen=True, slots=True)
class Answer:
    outcome: Outcome
    text: str  # for people; it holds no secret


class Channel(Protocol):
    def send(self, message: Message | ReportMessage) -> Answer:
        """Several threads may call it at once."""

    def close(self) -> None: ...
