"""The state of the whole site, as every open page fetches it each second. Figures are rounded, to compress well."""

import uuid
from collections.abc import Mapping

from pydantic import BaseModel

from counting.decisions.alerts import Measure
from crowdgauge.alerts.state import Acknowledgement
from crowdgauge.config.console import Role
from crowdgauge.config.site import Site
from crowdgauge.console.interfaces import Alerts
from crowdgauge.coordinator.roster import worst_first
from crowdgauge.store.areas import AreaStatus
from crowdgauge.store.status import CameraStatus, ZoneStatus

DIGITS = {"density": 1, "stalled": 1, "counterflow": 2, "pressure": 2}


class LimitView(BaseModel):
    level: str
    measure: Measure
    limit: float
    value: float | None


class ZoneView(BaseModel):
    name: str
    rank: int  # 0 is the site's worst
    level: str
    measured: bool
    limits: list[LimitView]
    confirming: str | None
    alert_id: str | None  # these three only while an alert stands
    since: float | None
    acknowledgement: Acknowledgement | None
    people: float | None
    density: float | None
    peak_density: float | None
    grade: str | None
    people_per_minute: float | None
    seconds_to_critical: float | None


class CameraView(BaseModel):
    camera: str
    group: str | None
    reason: str | None  # why it is unknown
    detail: str | None
    size: tuple[int, int] | None
    rotate: int | None
    stream: str | None
    confirmable: bool | None
    true_people: int | None  # in a simulation
    zones: list[ZoneView]


class AreaView(ZoneView):
    """Its rank is among the areas."""

    plan: str | None  # None for a sum
    parts: list[str]  # the areas that it adds up
    cameras: list[str]
    detail: str | None
    people_at_least: float | None
    coverage: float | None


class SignedIn(BaseModel):
    name: str
    role: Role
    named: bool
    signed_in: bool


class SiteState(BaseModel):
    name: str
    time: float
    timezone: str | None
    user: SignedIn
    editable: bool
    keeps_frames: bool
    config_revision: str
    config_error: str | None
    redis_up: bool
    overloaded: bool
    drill: bool
    simulated: bool
    cameras: list[CameraView]
    plans: list[str]
    areas: list[AreaView]


class ConfigRevision:
    """Changes whenever the config in use does, so that a page knows when to fetch outlines again."""

    def __init__(self) -> None:
        self._latest: tuple[Site | None, str] = (None, "")

    def of(self, site: Site) -> str:
        if site is not self._latest[0]:
            self._latest = site, uuid.uuid4().hex[:8]
        return self._latest[1]


def camera_views(
    site: Site, statuses: list[CameraStatus], alerts: Alerts, truth: Mapping[str, int]
) -> list[CameraView]:
    ranks = {(camera.camera, zone): rank for rank, (camera, zone, _) in enumerate(worst_first(statuses))}
    return [
        CameraView(
            camera=status.camera,
            group=config.group,
            reason=status.reason,
            detail=status.detail,
            size=status.size,
            rotate=config.rotate or None,
            stream=status.codec and f"{status.codec} on the {str(status.decoder).upper()}",
            confirmable=status.confirmable or None,
            true_people=truth.get(status.camera),
            zones=[_zone_view(name, ranks[status.camera, name], zone, alerts) for name, zone in status.zones.items()],
        )
        for status in statuses
        if (config := site.cameras.get(status.camera))
    ]


def area_views(site: Site, statuses: list[AreaStatus], alerts: Alerts) -> list[AreaView]:
    return [
        AreaView(
            **dict(_zone_view(status.area, rank, status, alerts)),
            plan=config.plan,
            parts=list(config.areas),
            cameras=status.cameras,
            detail=status.detail,
            people_at_least=_rounded(status.people_at_least),
            coverage=round(status.coverage, 2),
        )
        for rank, status in enumerate(sorted(statuses, key=lambda each: each.severity, reverse=True))
        if (config := site.areas.get(status.area))
    ]


def _zone_view(name: str, rank: int, zone: ZoneStatus, alerts: Alerts) -> ZoneView:
    alert_id = zone.alert_id if zone.level != "ok" else None
    limits = [
        LimitView(level=each.level, measure=each.measure, limit=each.limit, value=_rounded(each.value, each.measure))
        for each in zone.limits
    ]
    return ZoneView(
        name=name,
        rank=rank,
        level=zone.level,
        measured=zone.measured and (zone.level_known or zone.level != "ok"),
        limits=limits,
        confirming=zone.confirming,
        alert_id=alert_id,
        since=zone.since if alert_id else None,
        acknowledgement=alerts.acknowledgement(alert_id),
        people=_rounded(zone.people),
        density=_rounded(zone.density, "density"),
        peak_density=_rounded(zone.peak_density, "density"),
        grade=zone.grade,
        people_per_minute=_rounded(zone.people_per_minute),
        seconds_to_critical=_rounded(zone.seconds_to_critical),
    )


def _rounded(value: float | None, measure: str = "people") -> float | None:
    return None if value is None else round(value, DIGITS.get(measure, 0))
