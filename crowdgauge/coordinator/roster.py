"""Every camera and area of a site, whichever worker watches it, and even if none does."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from redis import Redis

from crowdgauge.alerts.redis_sync import refresh
from crowdgauge.alerts.state import NO_ALERT, AlertState
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import AreaSubject, Subject, ZoneSubject
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.site import Site
from crowdgauge.store.areas import AreaStatus, FloorMap, published_areas, published_map
from crowdgauge.store.link import RedisLink
from crowdgauge.store.readings import published_statuses
from crowdgauge.store.status import OUT_OF_SERVICE, UNWATCHED, CameraStatus, ZoneStatus


class OwnAreas(Protocol):
    def statuses(self) -> list[AreaStatus]: ...

    def floor_map(self, plan: str) -> FloorMap | None: ...


class Roster:
    """The cameras of this process first-hand, and other workers' through Redis."""

    def __init__(
        self,
        config: LiveConfig,
        link: RedisLink,
        alerts: AlertStore,
        own_statuses: Callable[[], list[CameraStatus]],
        own_areas: OwnAreas | None,
    ) -> None:
        """Only the coordinator has `own_areas`, and only it follows every alert."""
        self._config, self._link, self._alerts = config, link, alerts
        self._own_statuses, self._own_areas = own_statuses, own_areas

    def statuses(self) -> list[CameraStatus]:
        site, own = self._config.site, self._own_statuses()

        def published(redis: Redis) -> list[CameraStatus]:
            if not self._own_areas:
                refresh(redis, self._alerts)
            return published_statuses(redis, site.cameras.keys() - {status.camera for status in own})

        return complete_statuses(site, own + (self._link.attempt(published) or []), self._alerts.states())

    def areas(self) -> list[AreaStatus]:
        if self._own_areas:
            return self._own_areas.statuses()
        site = self._config.site

        def published(redis: Redis) -> list[AreaStatus]:
            refresh(redis, self._alerts, [AreaSubject(area) for area in site.areas])
            return published_areas(redis, site.areas)

        return complete_areas(site, self._link.attempt(published) or [], self._alerts.states())

    def floor_map(self, plan: str) -> FloorMap | None:
        if self._own_areas:
            return self._own_areas.floor_map(plan)
        return self._link.attempt(lambda redis: published_map(redis, plan))


def complete_areas(site: Site, known: Iterable[AreaStatus], states: Mapping[Subject, AlertState]) -> list[AreaStatus]:
    """While the coordinator is away, an area is unknown, and keeps the alert that it had."""
    by_name = {status.area: status for status in known}

    def unwatched(area: str) -> AreaStatus:
        state = states.get(AreaSubject(area), NO_ALERT)
        return AreaStatus(
            state.level, state.alert_id, state.time, area=area, detail="the coordinator does not report on it"
        )

    return [by_name.get(area) or unwatched(area) for area in site.areas]


def complete_statuses(
    site: Site, known: Iterable[CameraStatus], states: Mapping[Subject, AlertState]
) -> list[CameraStatus]:
    """A camera that nobody reports on is unwatched, and keeps the alerts that it had."""
    by_name = {status.camera: status for status in known}

    def unwatched(camera: str) -> CameraStatus:
        own = {zone: states.get(ZoneSubject(camera, zone), NO_ALERT) for zone in site.cameras[camera].shapes}
        zones = {zone: ZoneStatus(state.level, state.alert_id, state.time) for zone, state in own.items()}
        if notice := site.out_of_service(camera, time.time()):
            return CameraStatus(camera, OUT_OF_SERVICE, str(notice), zones)
        return CameraStatus(camera, UNWATCHED, "no worker reports on this camera", zones)

    return [by_name.get(camera) or unwatched(camera) for camera in site.cameras]


def worst_first(cameras: Iterable[CameraStatus]) -> list[tuple[CameraStatus, str, ZoneStatus]]:
    rows = [(camera, name, zone) for camera in cameras for name, zone in camera.zones.items()]
    return sorted(rows, key=lambda row: row[2].severity, reverse=True)
