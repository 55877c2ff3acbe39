"""Each zone's state, kept on the site's MQTT brokers."""

from collections.abc import Callable, Mapping

from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import ZoneSubject
from crowdgauge.config.site import Site
from crowdgauge.notifications.filters import covers
from crowdgauge.notifications.mqtt import MqttChannel, State
from crowdgauge.notifications.sender import Sender
from crowdgauge.store.status import CameraStatus, ZoneStatus


def publish_states(
    site: Site, senders: Mapping[str, Sender], alerts: AlertStore, statuses: Callable[[], list[CameraStatus]]
) -> None:
    states = {
        ZoneSubject(camera.camera, name): _state(camera, name, zone, alerts)
        for camera in statuses()
        for name, zone in camera.zones.items()
    }
    for name, destination in site.destinations.items():
        if isinstance(channel := senders[name].channel, MqttChannel):
            channel.publish_states(
                {
                    ("zones", each.camera, each.zone): state
                    for each, state in states.items()
                    if covers(destination, each)
                }
            )


def _state(camera: CameraStatus, name: str, zone: ZoneStatus, alerts: AlertStore) -> State:
    known = zone.level != "ok" or (zone.measured and zone.level_known)
    return {
        "camera": camera.camera,
        "zone": name,
        "area": None,
        "state": zone.level if known else "unknown",
        "level": zone.level if zone.level_known else None,
        "measured": zone.measured,
        "reason": camera.reason,
        "acknowledged": zone.level != "ok" and alerts.acknowledgement(zone.alert_id) is not None,
        "people": None if zone.people is None else round(zone.people, 1),
        "peak_density": None if zone.peak_density is None else round(zone.peak_density, 2),
    }
