"""The state of each zone and area, kept on the site's MQTT brokers."""

from collections.abc import Mapping

from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import AreaSubject, Subject, ZoneSubject
from crowdgauge.config.site import Site
from crowdgauge.coordinator.roster import Roster
from crowdgauge.notifications.filters import covers
from crowdgauge.notifications.mqtt import MqttChannel, State
from crowdgauge.notifications.sender import Sender
from crowdgauge.store.status import ZoneStatus


def publish_states(site: Site, senders: Mapping[str, Sender], alerts: AlertStore, roster: Roster) -> None:
    states: list[tuple[Subject, tuple[str, ...], State]] = []
    for camera in roster.statuses():
        for name, zone in camera.zones.items():
            state = {"camera": camera.camera, "zone": name, "area": None, **_state(zone, camera.reason, alerts)}
            states.append((ZoneSubject(camera.camera, name), ("zones", camera.camera, name), state))
    for area in roster.areas():
        state = {"camera": None, "zone": None, "area": area.area, **_state(area, area.detail, alerts)}
        bound = {"people_at_least": round(area.people_at_least, 1), "coverage": round(area.coverage, 2)}
        states.append((AreaSubject(area.area), ("areas", area.area), state | bound))
    for name, destination in site.destinations.items():
        if isinstance(channel := senders[name].channel, MqttChannel):
            channel.publish_states({topic: state for subject, topic, state in states if covers(destination, subject)})


def _state(zone: ZoneStatus, reason: str | None, alerts: AlertStore) -> State:
    known = zone.level != "ok" or (zone.measured and zone.level_known)
    return {
        "state": zone.level if known else "unknown",
        "level": zone.level if zone.level_known else None,
        "measured": zone.measured,
        "reason": reason,
        "acknowledged": zone.level != "ok" and alerts.acknowledgement(zone.alert_id) is not None,
        "people": None if zone.people is None else round(zone.people, 1),
        "peak_density": None if zone.peak_density is None else round(zone.peak_density, 2),
    }
