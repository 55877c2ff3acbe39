"""Cameras, workers and Redis."""

from dashboards.grafana.board import board, chosen, workers_missing
from dashboards.grafana.panels import UNKNOWN_COLOUR, Json, graph, override, stat, table, words
from dashboards.memory import CAMERA, SITE, by, standing

HERE = chosen(SITE)


def dashboard() -> Json:
    model = ("model", "version", "runtime", "precision")
    ages = _rate("crowdgauge_frame_age_seconds_bucket", "le")
    outcome = f"crowdgauge_retraining_outcome{HERE}"
    panels = [
        workers_missing(),
        stat("Cameras slowed by overload", f"sum(crowdgauge_camera_throttled{HERE})", "orange", 5),
        stat("Redis", f"min(crowdgauge_redis_up{HERE})", width=5, mappings=words(("DOWN", "red"), ("up", "green"))),
        stat("Config", f"min(crowdgauge_config_valid{HERE})", mappings=words(("INVALID", "red"), ("valid", "green"))),
        stat("Alerts waiting for delivery", f"sum(crowdgauge_events_pending{HERE})", "orange", 5),
        _cameras(),
        graph("Why cameras were unknown", {"{{camera}}: {{reason}}": _reasons()}),
        graph("Frames counted a second", {"{{camera}}": _rate("crowdgauge_frames_counted_total", "camera")}),
        graph("Frames dropped a second", {"{{reason}}": _rate("crowdgauge_frames_dropped_total", "reason")}),
        graph("Frame age", {f"{n}th percentile": f"histogram_quantile({n / 100}, {ages})" for n in (50, 99)}, "s"),
        graph("Readings that missed Redis, a second", {"Lost": _rate("crowdgauge_readings_dropped_total", "job")}),
        graph("Cores in use", {"{{instance}}": _rate("process_cpu_seconds_total", "instance")}),
        graph("Memory", {"{{instance}}": f"process_resident_memory_bytes{HERE}"}, "bytes"),
        graph("How the last retraining ended", {"{{outcome}}": by("max", ("outcome",), outcome)}),
        stat(
            "Retraining", f"max(crowdgauge_retraining_overdue{HERE})", width=12, mappings=_fault("on time", "OVERDUE")
        ),
        stat("Promoted model", f"max(crowdgauge_model_refused{HERE})", width=12, mappings=_fault("serving", "REFUSED")),
        table(
            "Model and runtime",
            model,
            {"Workers": by("count", model, f"crowdgauge_model_info{HERE}")},
            (24, 5),
        ),
    ]
    return board("crowdgauge-system", "System", SITE, "1h", panels)


def _fault(well: str, unwell: str) -> list[Json]:
    return words((well, "green"), (unwell, "orange"))


def _rate(counter: str, label: str) -> str:
    return by("sum", (label,), f"rate({counter}{HERE}[$__rate_interval])")


def _reasons() -> str:
    """Only the cameras that are not up."""
    reported = by("max", (*CAMERA, "reason"), f"crowdgauge_camera_unknown{HERE}")
    unwatched = by(
        "group", CAMERA, f"{standing('camera_up', CAMERA, HERE)} unless on (camera) crowdgauge_camera_up{HERE}"
    )
    return f'({reported} or label_replace({unwatched}, "reason", "unwatched", "", ""))'


def _cameras() -> Json:
    up = by("max", CAMERA, f"crowdgauge_camera_up{HERE}")
    well = f'label_replace(0 * ({up} == 1), "reason", "-", "", "")'
    states = words(("up", "green"), ("UNKNOWN", UNKNOWN_COLOUR))
    return table(
        "Cameras",
        ("camera", "reason"),
        {"State": f"{_reasons()} or {well}"},
        (12, 8),
        override("State", mappings=states, custom_cellOptions={"type": "color-background"}),
        highest_first="State",
    )
