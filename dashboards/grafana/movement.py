"""How crowds move, in every zone that measures it, and across every line."""

from dashboards.grafana.board import board, chosen, place_peak
from dashboards.grafana.panels import Json, graph
from dashboards.memory import CAMERA, SITE, ZONE, ZONES, by

HERE, ZONE_NAME = chosen(SITE), "{{camera}} / {{zone}}"


def dashboard() -> Json:
    speed = f"{ZONES.raw('speed_meters_per_second')}{HERE}"
    slowest = by("min", ZONE, f"min_over_time({speed}[$__interval]) or {speed}")
    crossings = by("sum", (*CAMERA, "line", "direction"), f"rate(crowdgauge_line_crossings_total{HERE}[1m])")
    measured = f"min_over_time(crowdgauge_line_measured{HERE}[1m]) == 1"  # a blind spell is a gap, and not a lull
    panels = [
        graph("Speed, at its lowest", {ZONE_NAME: slowest}, "velocityms"),
        graph("Flow, in people per metre per minute", {ZONE_NAME: f"60 * {_peak('flow_people_per_meter_second')}"}),
        graph("Stalled people per m², in the worst patch", {ZONE_NAME: _peak("stalled_people_per_square_meter")}),
        graph("Walking against the main direction", {ZONE_NAME: _peak("counterflow_ratio")}, "percentunit"),
        graph("Crowd pressure, per s²", {ZONE_NAME: _peak("pressure_per_square_second")}),
        graph(
            "Crossings a minute",
            {"{{camera}} / {{line}}, {{direction}}": f"60 * {crossings} and on (job, camera, line) {measured}"},
        ),
    ]
    return board("crowdgauge-movement", "Movement", SITE, "30m", panels)


def _peak(metric: str) -> str:
    return place_peak(ZONES, metric, HERE)
