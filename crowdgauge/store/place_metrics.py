"""The metrics that zones and areas have in common."""

from collections.abc import Iterator
from typing import Literal

from counting.decisions.alerts import Level
from crowdgauge.metrics import Sample
from crowdgauge.store.status import ZoneStatus


def place_samples(kind: Literal["zone", "area"], labels: tuple[str, ...], status: ZoneStatus) -> Iterator[Sample]:
    yield f"{kind}_measured", labels, status.measured
    yield f"{kind}_alert_level", labels, Level[status.level] if status.level_known else None
    yield f"{kind}_alert_withdrawn", labels, 1 if status.withdrawn else None
    yield f"{kind}_people", labels, status.people
    yield f"{kind}_people_per_square_meter", labels, status.density
    yield f"{kind}_peak_people_per_square_meter", labels, status.peak_density
    yield f"{kind}_service_level", labels, " ABCDEF".index(status.grade) if status.grade else None
    yield f"{kind}_trend_people_per_second", labels, status.people_per_minute and status.people_per_minute / 60
    yield f"{kind}_time_to_critical_seconds", labels, status.seconds_to_critical
    yield f"{kind}_speed_meters_per_second", labels, status.speed
    yield f"{kind}_direction_degrees", labels, status.direction
    yield f"{kind}_flow_people_per_meter_second", labels, status.flow and status.flow / 60
    yield f"{kind}_counterflow_ratio", labels, status.counterflow
    yield f"{kind}_pressure_per_square_second", labels, status.pressure
    yield f"{kind}_stalled_people_per_square_meter", labels, status.stalled
    for limit in status.limits:
        yield f"{kind}_limit", (*labels, limit.level, limit.measure), limit.limit
        yield f"{kind}_limited_value", (*labels, limit.level, limit.measure), limit.value
