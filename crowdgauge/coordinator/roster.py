"""Every camera of a site, whichever worker watches it, and even if none does."""

import time
from collections.abc import Callable, Iterable, Mapping

from redis import Redis

from crowdgauge.alerts.redis_sync import refresh
from crowdgauge.alerts.state import NO_ALERT, AlertState
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import Subject, ZoneSubject
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.site import Site
from crowdgauge.store.link import RedisLink
from crowdgauge.store.readings import published_statuses
from crowdgauge.store.status import OUT_OF_SERVICE, UNWATCHED, CameraStatus, ZoneStatus


class Roster:
    """The cameras of this process first-hand, and other workers' through Redis."""

    def __init__(
        self,
        config: LiveConfig,
        link: RedisLink,
        alerts: AlertStore,
        own_statuses: Callable[[], list[CameraStatus]],
        follows_all_alerts: bool,
    ) -> None:
        self._config, self._link, self._alerts = config, link, alerts
        self._own_statuses, self._follows_all_alerts = own_statuses, follows_all_alerts

    def statuses(self) -> list[CameraStatus]:
        site, own = self._config.site, self._own_statuses()

        def published(redis: Redis) -> list[CameraStatus]:
            if not self._follows_all_alerts:
                refresh(redis, self._alerts)
            return published_statuses(redis, site.cameras.keys() - {status.camera for status in own})

        return complete_statuses(site, own + (self._link.attempt(published) or []), self._alerts.states())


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
