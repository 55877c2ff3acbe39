"""A camera at one instant, as metrics, the console and `status` all see it."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from counting.decisions.alerts import Level, Measure
from counting.motion.arrows import Arrow
from crowdgauge.store.movement import LineStatus

# Why a camera is unknown, beside the reasons that ingest gives.
STALE, UNWATCHED, COUNTER_FAILED, OUT_OF_SERVICE = "stale", "unwatched", "counter_failed", "out_of_service"
MOTION_FIELDS = ("speed", "direction", "flow", "counterflow", "pressure", "stalled")


@dataclass(frozen=True, slots=True)
class LimitStatus:
    level: str
    measure: Measure
    limit: float
    value: float | None


@dataclass(frozen=True, slots=True)
class ZoneStatus:
    level: str
    alert_id: str | None = None  # what an acknowledgement names
    since: float | None = None  # Unix seconds of the last change of level
    measured: bool = False  # every value that its limits need is fresh
    limits: list[LimitStatus] = field(default_factory=list)
    people: float | None = None
    density: float | None = None
    peak_density: float | None = None
    grade: str | None = None
    people_per_minute: float | None = None
    seconds_to_critical: float | None = None
    confirming: str | None = None  # a higher level whose limit is reached, and whose hold time is running
    level_known: bool = True  # False while an alert from before this worker's start may be standing
    withdrawn: bool = False  # the level last fell because the config changed, and not because the crowd left
    speed: float | None = None  # these six are as in ZoneMotion
    direction: float | None = None
    flow: float | None = None
    counterflow: float | None = None
    pressure: float | None = None
    stalled: float | None = None

    @property
    def severity(self) -> tuple[int, int, bool, float, float]:
        """Sorts the worst last: alerts, those being confirmed, what is unknown, and what is nearest a limit."""
        at_level = [limit for limit in self.limits if limit.level == self.level] or self.limits
        load = max(((limit.value or 0) / limit.limit for limit in at_level), default=0)
        return Level[self.level], Level[self.confirming or "ok"], not self.measured, load, self.people or 0


@dataclass(frozen=True, slots=True)
class CameraStatus:
    camera: str
    reason: str | None  # why it is unknown; None while it is up
    detail: str | None
    zones: dict[str, ZoneStatus]
    console_url: str | None = None  # of the worker that watches it
    size: tuple[int, int] | None = None
    codec: str | None = None
    decoder: str | None = None
    confirmable: bool = False  # an admin can end the doubt by confirming the view
    lines: dict[str, LineStatus] = field(default_factory=dict)
    arrows: list[Arrow] = field(default_factory=list)
    v: int = 1


CAMERA_STATUS = TypeAdapter(CameraStatus)
