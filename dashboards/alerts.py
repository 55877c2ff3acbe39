"""Every alert, written once. Crowd rules forward the worker's level, and so repeat none of its limits."""

from dashboards.memory import (
    CAMERA,
    COMPLETE,
    END_ANNOUNCED_FOR,
    MAX_SHARDS,
    MIN_SHARDS,
    SHARDS_REPORTING,
    SITE,
    ZONE,
    by,
    recently_alerting,
    recently_removed,
    standing,
    unless_removed,
)
from dashboards.rule import Lookup, Rule

LEVEL, CAMERA_UP = standing("zone_alert_level", ZONE), unless_removed(standing("camera_up", CAMERA))
IN_SERVICE = (
    'unless on (job, camera) (crowdgauge_camera_out_of_service or crowdgauge_camera_unknown{reason="out_of_service"})'
)
ENDED = f"({LEVEL} == 0 and {recently_alerting()} and {by('max', ZONE, 'crowdgauge_zone_alert_level')} == 0)"
WITHDRAWN = by("max", ZONE, "crowdgauge_zone_alert_withdrawn")
CAMERA_NAME, PLACE = "{{ .Labels.camera }}", "{{ .Labels.camera }} / {{ .Labels.zone }}"
NOT_CLEAR = "This is not an all-clear: watch the place by other means. Crowd alerts there stay as they were."


def _crowd_summary(level: str) -> tuple[str | Lookup, ...]:
    unit = '{{ if eq .Labels.measure "density" }}people per m²{{ else }}people{{ end }}'
    value, at_level = '{{ printf "%.1f" .Value }} ' + unit, (f"level='{level}'",)
    return (
        f"{PLACE}: {level.upper()}; ",
        Lookup("value", "crowdgauge_zone_limited_value", "measure", value, "no reading", at_level),
        Lookup("limit", "crowdgauge_zone_limit", "measure", ', limit {{ printf "%g" .Value }}', "", at_level),
    )


RULES = (
    # First, so that it reaches Alertmanager before the warning that it inhibits.
    Rule(
        "CrowdCritical",
        "critical",
        ZONE,
        f"{LEVEL} >= 2 {IN_SERVICE}",
        _crowd_summary("critical"),
        "The zone has reached its critical limit.",
        kind="crowd",
    ),
    # It goes on through a critical alert, so that a crowd that gets worse never looks like one that has left.
    Rule(
        "CrowdWarning",
        "warning",
        ZONE,
        f"{LEVEL} >= 1 {IN_SERVICE}",
        _crowd_summary("warning"),
        "The zone has reached its warning limit, or a higher one.",
        kind="crowd",
    ),
    # Alertmanager also says "resolved" when Prometheus falls silent, so the end of a crowd is an alert of its own.
    Rule(
        "CrowdAllClear",
        "none",
        ZONE,
        f"{ENDED} and {by('max', ZONE, 'crowdgauge_zone_measured')} == 1 unless {WITHDRAWN}",
        (f"{PLACE}: OK; the crowd has left",),
        "Fresh readings are under the zone's clear value. The incident can be closed.",
        kind="crowd",
        if_query_fails="OK",
    ),
    Rule(
        "CrowdAlertWithdrawn",
        "none",
        ZONE,
        f"{ENDED} and {WITHDRAWN} or {recently_alerting()} and {recently_removed()}",
        (f"{PLACE}: alert withdrawn, because the config changed; the crowd may still be there",),
        "A limit or the zone's set-up was changed, or the zone was renamed or removed. The console's events say which.",
        kind="crowd",
        if_query_fails="OK",
    ),
    Rule(
        "CrowdDrill",
        "critical",
        SITE,
        "crowdgauge_drill == 1",
        ("DRILL: a test of the alert path. No crowd.",),
        "Someone ran `crowdgauge alerts test`. It ends by itself.",
        kind="crowd",
    ),
    Rule(
        "CrowdDrillOver",
        "none",
        SITE,
        f"crowdgauge_drill == 0 and max_over_time(crowdgauge_drill[{END_ANNOUNCED_FOR}]) == 1",
        ("DRILL: the test is over",),
        "Its incident can be closed.",
        kind="crowd",
        if_query_fails="OK",
    ),
    Rule(
        "CameraUnknown",
        "warning",
        CAMERA,
        f"{CAMERA_UP} == 0 {IN_SERVICE}",
        (
            f"{CAMERA_NAME}: UNKNOWN; ",
            Lookup("reason", "crowdgauge_camera_unknown", "reason", "{{ .Labels.reason }}", "no worker reports it"),
        ),
        NOT_CLEAR,
        wait="10s",
    ),
    Rule(
        "CameraUnwatched",
        "critical",
        CAMERA,
        f"{CAMERA_UP} unless on (job, camera) crowdgauge_camera_up {IN_SERVICE}",
        (f"{CAMERA_NAME}: UNWATCHED; no worker reports it",),
        NOT_CLEAR,
        wait="10s",
    ),
    Rule(
        "ZoneUnmeasured",
        "warning",
        ZONE,
        f"{by('max', ZONE, 'crowdgauge_zone_measured')} == 0 and on (job, camera) crowdgauge_camera_up == 1",
        (f"{PLACE}: UNKNOWN; the camera is up, but the zone cannot be measured",),
        f"The console says why: part of the picture is hidden, or the calibration does not fit it. {NOT_CLEAR}",
        wait="10s",
    ),
    Rule(
        "WorkerMissing",
        "critical",
        SITE,
        f"{SHARDS_REPORTING} < {MAX_SHARDS} or {MIN_SHARDS} != {MAX_SHARDS}"
        f" or ({COMPLETE} unless on (job) crowdgauge_shards) or (absent(crowdgauge_shards) unless on () {COMPLETE})",
        ("A worker is missing, or cannot be reached",),
        "Check that every shard runs, that all were given the same number of shards, and that Prometheus scrapes them.",
        wait="30s",
        if_query_fails="Alerting",
    ),
    Rule(
        "WorkerOverloaded",
        "warning",
        SITE,
        "crowdgauge_camera_throttled == 1",
        ("Cameras are counted less often than they should be",),
        "Alerts may come late. Add a shard or a GPU, or lower the cameras' fps.",
        wait="2m",
    ),
    Rule(
        "RedisDown",
        "warning",
        SITE,
        "crowdgauge_redis_up == 0",
        ("Redis is not taking writes",),
        "Counting and alerts go on. History is being lost, and workers cannot share alert levels.",
        wait="30s",
    ),
    Rule(
        "WebhookFailing",
        "warning",
        SITE,
        'crowdgauge_events_pending{sink!="redis"} > 0'
        ' or increase(crowdgauge_events_dropped_total{sink!="redis"}[5m]) > 0',
        ("Alerts are not reaching one of the config's destinations",),
        "The worker's log and `crowdgauge alerts test` say which, and why.",
        wait="1m",
    ),
    Rule(
        "ConfigInvalid",
        "warning",
        SITE,
        "crowdgauge_config_valid == 0",
        ("The config has an error; the last good one keeps running",),
        "New cameras and limits are not in force, and a worker that restarts will fail. Run `crowdgauge check`.",
        wait="1m",
    ),
    Rule(
        "RetrainingFailed",
        "warning",
        SITE,
        'crowdgauge_retraining_outcome{outcome="failed"} == 1',
        ("The last retraining failed",),
        "The model that served before still serves. The console's Models page says why.",
        wait="1m",
    ),
    Rule(
        "RetrainingStale",
        "warning",
        SITE,
        "crowdgauge_retraining_overdue == 1",
        ("A scheduled retraining has not run, or has not ended",),
        "Check the timer or CronJob, and that it uses the workers' data_dir.",
        wait="1m",
    ),
    Rule(
        "CameraReadsLow",
        "warning",
        CAMERA,
        f"crowdgauge_camera_teacher_gap_ratio < -0.2 {IN_SERVICE}",
        (f"{CAMERA_NAME}: it counts over a fifth fewer people than the teacher does",),
        "Its alerts may come late. Label some of its frames in the console, or lower its limits until it is retrained.",
        wait="1m",
    ),
    Rule(
        "ModelRefused",
        "warning",
        SITE,
        "crowdgauge_model_refused == 1",
        ("A worker refuses the promoted model",),
        "It counts with the one before, and its log says why. Promote the model again, or roll back.",
        wait="1m",
    ),
    Rule(
        "RecordingRulesMissing",
        "warning",
        SITE,
        f"crowdgauge_shards unless on (job) {COMPLETE}",
        ("Prometheus is not running crowdgauge's recording rules",),
        "Without them a dead worker's alerts are no longer repeated after an hour. Load recording-rules.yml.",
        wait="2m",
    ),
    Rule(
        "Heartbeat",
        "none",
        (),
        "vector(1)",
        ("The alert path is alive",),
        "This always fires. Send it to a service that raises an alarm when it stops.",
        kind="heartbeat",
        if_query_fails="OK",
    ),
)
