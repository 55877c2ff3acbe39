"""Prometheus metrics, built afresh for each scrape so that nothing stale is repeated."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from counting.decisions.alerts import Level
from counting.geometry.zones import WHOLE_PICTURE
from crowdgauge.monitor.sharding import HUB
from crowdgauge.monitor.status import CameraStatus
from crowdgauge.retraining.outcome import OutcomeLog
from crowdgauge.retraining.schedule import overdue
from crowdgauge.retraining.second_opinion import read_gaps
from crowdgauge.store.ledger import DRILL_PLACE

if TYPE_CHECKING:
    from crowdgauge.monitor.service import Monitor

CAMERA, ZONE, LIMIT = ("camera",), ("camera", "zone"), ("camera", "zone", "level", "measure")
METRICS = {
    "camera_up": (CAMERA, "1 while readings are fresh and the picture is usable."),
    "camera_unknown": ((*CAMERA, "reason"), "1, with the reason, while a camera is not up."),
    "camera_people": (CAMERA, "People in the whole picture, outside its masks."),
    "camera_info": ((*CAMERA, "codec", "decoder"), "What a camera sends, and what decodes it."),
    "camera_throttled": (CAMERA, "1 while overload holds a camera below its rate."),
    "zone_measured": (ZONE, "1 while every value that the zone's limits need is fresh."),
    "zone_alert_level": (ZONE, "0 ok, 1 warning, 2 critical. It stands while the camera is blind."),
    "zone_people": (ZONE, "People in the zone."),
    "zone_people_per_square_meter": (ZONE, "Mean density."),
    "zone_peak_people_per_square_meter": (ZONE, "Density of the most crowded 4 square metres."),
    "zone_service_level": (ZONE, "Fruin's grade: 1 is A, 6 is F."),
    "zone_trend_people_per_second": (ZONE, "How fast the count is changing."),
    "zone_time_to_critical_seconds": (ZONE, "Estimated; present only while the zone is clearly rising."),
    "zone_limit": (LIMIT, "The limit in force now."),
    "zone_limited_value": (LIMIT, "The value that is compared with that limit."),
    "frames_counted_total": (CAMERA, "Frames that gave a reading."),
    "frames_dropped_total": ((*CAMERA, "reason"), "Frames that were due but gave none."),
    "model_info": (("model", "version", "runtime", "precision"), "The model that is serving."),
    "model_refused": ((), "1 while a promoted model is broken, and the one before it serves."),
    "roster": (CAMERA, "1 for each camera in the config, whether or not any worker watches it."),
    "standing_alert_level": (ZONE, "Every alert that stands in Redis, whether or not any worker watches its zone."),
    "retraining_outcome": (("outcome",), "1 for how the last retraining ended, or that it is running, or `never`."),
    "retraining_started_timestamp_seconds": ((), "When the last retraining began."),
    "retraining_duration_seconds": ((), "How long it took."),
    "retraining_overdue": ((), "1 when a scheduled retraining should have ended an hour ago, and has not."),
    "camera_teacher_gap_ratio": (
        CAMERA,
        "By what share the serving model reads higher than the teacher, on kept frames.",
    ),
    "shards": (("shard",), "How many workers the site has, as told to this one."),
    "overload_interval_seconds": ((), "The shortest interval that every camera can be given; 0 when not overloaded."),
    "redis_up": ((), "1 while Redis takes writes."),
    "readings_dropped_total": ((), "Readings and maps that never reached Redis."),
    "events_pending": (("sink",), "Alert events that wait for delivery."),
    "events_dropped_total": (("sink",), "Alert events that were given up on."),
    "config_valid": ((), "0 while the config file has an error and the last good one keeps running."),
    "drill": ((), "1 during a test of the alert path."),
}

Sample = tuple[str, tuple[str, ...], float | None]


def build_registry(monitor: "Monitor") -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Collector(monitor))
    registry.register(monitor.worker.frame_age)
    ProcessCollector(registry=registry)
    return registry


class _Collector:
    def __init__(self, monitor: "Monitor") -> None:
        self._monitor = monitor

    def collect(self) -> Iterator[Metric]:
        families = {
            name: (CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily)(
                f"crowdgauge_{name}", text, labels=labels
            )
            for name, (labels, text) in METRICS.items()
        }
        cameras = (sample for status in self._monitor.worker.statuses() for sample in _camera_samples(status))
        site = _site_samples(self._monitor) if self._monitor.worker.shard.keeper else ()
        for name, labels, value in (*cameras, *_worker_samples(self._monitor), *site):
            if value is not None:
                families[name].add_metric(labels, value)
        return (family for family in families.values() if family.samples)


def _camera_samples(status: CameraStatus) -> Iterator[Sample]:
    camera = (status.camera,)
    yield "camera_up", camera, status.reason is None
    yield "camera_people", camera, status.zones[WHOLE_PICTURE].people
    if status.reason:
        yield "camera_unknown", (*camera, status.reason), 1
    if status.codec and status.decoder:
        yield "camera_info", (*camera, status.codec, status.decoder), 1
    for name, zone in status.zones.items():
        place = (*camera, name)
        yield "zone_measured", place, zone.measured
        yield "zone_alert_level", place, Level[zone.level]
        yield "zone_people", place, zone.people
        yield "zone_people_per_square_meter", place, zone.density
        yield "zone_peak_people_per_square_meter", place, zone.peak_density
        yield "zone_service_level", place, " ABCDEF".index(zone.grade) if zone.grade else None
        yield "zone_trend_people_per_second", place, zone.people_per_minute and zone.people_per_minute / 60
        yield "zone_time_to_critical_seconds", place, zone.seconds_to_critical
        for limit in zone.limits:
            yield "zone_limit", (*place, limit.level, limit.measure), limit.limit
            yield "zone_limited_value", (*place, limit.level, limit.measure), limit.value


def _worker_samples(monitor: "Monitor") -> Iterator[Sample]:
    worker, ledger = monitor.worker, monitor.ledger
    for name, watch in worker.cameras.items():
        yield "frames_counted_total", (name,), watch.counted
        yield "camera_throttled", (name,), watch.throttled
        for reason, frames in (*watch.dropped.items(), *watch.feed.dropped.items()):
            yield "frames_dropped_total", (name, reason), frames
    bundle, runtime = worker.counter.bundle, worker.counter.runtime
    yield "model_info", (bundle.name, bundle.version, runtime.name, runtime.precision), 1
    yield "model_refused", (), monitor.reloader.refusal is not None
    yield "shards", (worker.shard.name,), None if worker.shard.index == HUB else worker.shard.of
    yield "overload_interval_seconds", (), worker.overload_s
    yield "redis_up", (), bool(monitor.publisher.up)
    yield "readings_dropped_total", (), monitor.outbox.dropped
    for sink in ledger.news:
        yield "events_pending", (sink,), len(ledger.pending(sink))
        yield "events_dropped_total", (sink,), ledger.dropped[sink]
    yield "config_valid", (), monitor.config_error is None
    yield "drill", (), worker.shard.index == 0 and ledger.standing(DRILL_PLACE).level != "ok"


def _site_samples(monitor: "Monitor") -> Iterator[Sample]:
    site = monitor.worker.site
    if not monitor.worker.shard.alone:
        for camera in site.cameras:
            yield "roster", (camera,), 1
        for (camera, zone), standing in monitor.ledger.all_standing().items():
            if zone and standing.level != "ok" and camera in site.cameras:
                yield "standing_alert_level", (camera, zone), Level[standing.level]
    for camera, gap in read_gaps(site.data_dir, monitor.worker.counter.bundle.version).items():
        yield "camera_teacher_gap_ratio", (camera,), gap if camera in site.cameras else None
    last = OutcomeLog(site.data_dir).last()
    yield "retraining_outcome", (last.result if last else "never",), 1
    yield "retraining_started_timestamp_seconds", (), last.started if last else None
    yield "retraining_duration_seconds", (), last.seconds if last else None
    yield "retraining_overdue", (), overdue(site, last, monitor.started, time.time())
