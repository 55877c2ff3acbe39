"""What a worker exports."""

from collections.abc import Iterator

from counting.geometry.zones import WHOLE_PICTURE
from crowdgauge.metrics import CAMERA, ZONE, Declarations, Sample
from crowdgauge.store.place_metrics import place_samples
from crowdgauge.store.status import CameraStatus
from crowdgauge.worker.worker import Worker

LINE = (*CAMERA, "line")
LIMIT = (*ZONE, "level", "measure")
METRICS: Declarations = {
    "camera_up": (CAMERA, "1 while readings are fresh and the picture is usable."),
    "camera_unknown": ((*CAMERA, "reason"), "1, with the reason, while a camera is not up."),
    "camera_people": (CAMERA, "People in the whole picture, outside its masks."),
    "camera_info": ((*CAMERA, "codec", "decoder"), "What a camera sends, and what decodes it."),
    "camera_throttled": (CAMERA, "1 while overload holds a camera below its rate."),
    "zone_measured": (ZONE, "1 while every value that the zone's limits need is fresh."),
    "zone_alert_level": (ZONE, "0 ok, 1 warning, 2 critical. It stands while the camera is blind."),
    "zone_alert_withdrawn": (ZONE, "1 if the level last fell because the config changed, and not the crowd."),
    "zone_people": (ZONE, "People in the zone."),
    "zone_people_per_square_meter": (ZONE, "Mean density."),
    "zone_peak_people_per_square_meter": (ZONE, "Density of the most crowded 4 square metres."),
    "zone_service_level": (ZONE, "Fruin's grade: 1 is A, 6 is F."),
    "zone_trend_people_per_second": (ZONE, "How fast the count is changing."),
    "zone_time_to_critical_seconds": (ZONE, "Estimated; present only while the zone is clearly rising."),
    "zone_speed_meters_per_second": (ZONE, "Mean walking speed; absent while the zone is empty."),
    "zone_direction_degrees": (ZONE, "The main direction, from the floor's x axis toward its y axis."),
    "zone_flow_people_per_meter_second": (ZONE, "Density times speed."),
    "zone_counterflow_ratio": (ZONE, "The share of those walking who go against the main direction."),
    "zone_pressure_per_square_second": (ZONE, "Crowd pressure: density times the variance of velocity."),
    "zone_stalled_people_per_square_meter": (ZONE, "Nearly still people, in the worst 4 square metres."),
    "line_crossings_total": ((*LINE, "direction"), "People who crossed the line, forward or backward."),
    "line_measured": (LINE, "1 while crossings are being counted."),
    "line_gap_seconds_total": (LINE, "Time in which people may have crossed uncounted."),
    "zone_limit": (LIMIT, "The limit in force now."),
    "zone_limited_value": (LIMIT, "The value that is compared with that limit."),
    "frames_counted_total": (CAMERA, "Frames that gave a reading."),
    "frames_dropped_total": ((*CAMERA, "reason"), "Frames that were due but gave none."),
    "model_info": (("model", "version", "runtime", "precision"), "The model that is serving."),
    "model_refused": ((), "1 while a promoted model is broken, and the one before it serves."),
    "shards": (("shard",), "How many workers the site has, as told to this one."),
    "overload_interval_seconds": ((), "The shortest interval that every camera can be given; 0 when not overloaded."),
    "readings_dropped_total": ((), "Readings and maps that never reached Redis."),
}


def worker_samples(worker: Worker) -> Iterator[Sample]:
    for name, camera in worker.cameras.items():
        yield from _camera_samples(camera.pipeline.status())
        yield "frames_counted_total", (name,), camera.pipeline.counted
        yield "camera_throttled", (name,), camera.pipeline.throttled
        for reason, frames in (*camera.pipeline.dropped.items(), *camera.feed.dropped.items()):
            yield "frames_dropped_total", (name, reason), frames
    bundle, runtime = worker.model.counter.bundle, worker.model.counter.runtime
    yield "model_info", (bundle.name, bundle.version, runtime.name, runtime.precision), 1
    yield "model_refused", (), worker.model.refusal is not None
    yield "shards", (worker.shard.name,), worker.shard.of
    yield "overload_interval_seconds", (), worker.overload_s
    yield "readings_dropped_total", (), worker.publisher.dropped


def _camera_samples(status: CameraStatus) -> Iterator[Sample]:
    camera = (status.camera,)
    yield "camera_up", camera, status.reason is None
    yield "camera_people", camera, status.zones[WHOLE_PICTURE].people
    if status.reason:
        yield "camera_unknown", (*camera, status.reason), 1
    if status.codec and status.decoder:
        yield "camera_info", (*camera, status.codec, status.decoder), 1
    for name, line in status.lines.items():
        yield "line_crossings_total", (*camera, name, "forward"), line.forward
        yield "line_crossings_total", (*camera, name, "backward"), line.backward
        yield "line_measured", (*camera, name), line.measured
        yield "line_gap_seconds_total", (*camera, name), line.gap_seconds
    for name, zone in status.zones.items():
        yield from place_samples("zone", (*camera, name), zone)
