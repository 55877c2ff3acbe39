"""Every camera of a site, whichever worker watches it, and even if none does."""

from collections.abc import Iterable, Mapping

from redis import Redis

from crowdgauge.config.site import Site
from crowdgauge.monitor.status import CAMERA_STATUS, UNWATCHED, CameraStatus, ZoneStatus
from crowdgauge.store import keys
from crowdgauge.store.keys import Place
from crowdgauge.store.ledger import NOTHING_STANDING, Standing


def published_statuses(redis: Redis, cameras: Iterable[str]) -> list[CameraStatus]:
    names = [keys.status(camera) for camera in cameras]
    return [CAMERA_STATUS.validate_json(status) for status in (redis.mget(names) if names else []) if status]


def roster(site: Site, known: Iterable[CameraStatus], standing: Mapping[Place, Standing]) -> list[CameraStatus]:
    """A camera that nobody reports on is unwatched, and keeps the alerts that it had."""
    by_name = {status.camera: status for status in known}

    def unwatched(camera: str) -> CameraStatus:
        states = {zone: standing.get((camera, zone), NOTHING_STANDING) for zone in site.cameras[camera].shapes}
        zones = {zone: ZoneStatus(state.level, state.id, state.time) for zone, state in states.items()}
        return CameraStatus(camera, UNWATCHED, "no worker reports on this camera", zones)

    return [by_name.get(camera) or unwatched(camera) for camera in site.cameras]


def worst_first(cameras: Iterable[CameraStatus]) -> list[tuple[CameraStatus, str, ZoneStatus]]:
    rows = [(camera, name, zone) for camera in cameras for name, zone in camera.zones.items()]
    return sorted(rows, key=lambda row: row[2].severity, reverse=True)
