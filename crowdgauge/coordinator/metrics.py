"""What the coordinator exports: the site as a whole, whether or not its workers live."""

import time
from collections.abc import Iterator

from counting.decisions.alerts import Level
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import DRILL, ZoneSubject
from crowdgauge.config.site import Site
from crowdgauge.metrics import CAMERA, ZONE, Declarations, Sample

METRICS: Declarations = {
    "roster": (CAMERA, "1 for each camera in the config, whether or not any worker watches it."),
    "standing_alert_level": (ZONE, "Every alert that stands in Redis, whether or not any worker watches its zone."),
    "camera_out_of_service": (CAMERA, "1 while a camera is out of service."),
    "drill": ((), "1 during a test of the alert path."),
}


def site_samples(site: Site, alerts: AlertStore, alone: bool) -> Iterator[Sample]:
    yield "drill", (), alerts.state(DRILL).level != "ok"
    for camera in site.cameras:
        yield "roster", (camera,), None if alone else 1
        yield "camera_out_of_service", (camera,), 1 if site.out_of_service(camera, time.time()) else None
    for subject, state in () if alone else alerts.standing().items():
        if isinstance(subject, ZoneSubject) and alerts.is_configured(subject):
            yield "standing_alert_level", (subject.camera, subject.zone), Level[state.level]
