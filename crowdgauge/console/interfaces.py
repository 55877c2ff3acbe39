"""What the console is handed. Each group of routes takes only the parts that it needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from prometheus_client import CollectorRegistry

from counting.counter import Counter
from crowdgauge.alerts.event_log import EventLog
from crowdgauge.alerts.state import Acknowledgement, AlertState
from crowdgauge.alerts.subjects import Subject
from crowdgauge.config.live import LiveConfig
from crowdgauge.retraining.service import RetrainingService
from crowdgauge.store.areas import AreaStatus, FloorMap
from crowdgauge.store.link import RedisLink
from crowdgauge.store.status import CameraStatus

Truth = Callable[[], Mapping[str, int]]  # true counts by camera, which only the simulator knows


class Cameras(Protocol):
    """Whichever worker watches them."""

    def picture(self, camera: str, heat: bool, width: int | None = None) -> bytes | None: ...

    def confirm_view(self, camera: str) -> bool: ...

    def changed_certificate(self, camera: str) -> str | None: ...

    def accept_certificate(self, camera: str, fingerprint: str) -> bool: ...


class Areas(Protocol):
    """Wherever the coordinator runs."""

    def areas(self) -> list[AreaStatus]: ...

    def floor_map(self, plan: str) -> FloorMap | None: ...


class Alerts(Protocol):
    def state(self, subject: Subject) -> AlertState: ...

    def standing(self) -> Mapping[Subject, AlertState]: ...

    def acknowledgement(self, alert_id: str | None) -> Acknowledgement | None: ...

    def acknowledge(self, alert_id: str, who: str, note: str | None = None) -> None: ...


class ServingModel(Protocol):
    refusal: str | None

    @property
    def counter(self) -> Counter: ...


@dataclass(frozen=True, slots=True)
class ConsoleParts:
    config: LiveConfig
    statuses: Callable[[], list[CameraStatus]]
    areas: Areas
    cameras: Cameras
    alerts: Alerts
    events: EventLog
    redis: RedisLink
    model: ServingModel
    retraining: RetrainingService | None  # None except beside the coordinator
    metrics: CollectorRegistry
    overloaded: Callable[[], bool]
    scrape_targets: Callable[[], list[str]]
    problems: Callable[[], list[str]]  # of this process's tasks
    truth: Truth | None
