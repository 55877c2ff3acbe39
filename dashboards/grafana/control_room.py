"""Every zone, worst first."""

from dashboards.grafana import zone
from dashboards.grafana.board import GRADES, STATES, board, chosen, workers_missing, zone_peak, zone_state, zone_value
from dashboards.grafana.panels import UNKNOWN_COLOUR, Json, graph, override, stat, table
from dashboards.memory import CAMERA, SITE, ZONE, by, standing

HERE = chosen(SITE)
STATE = zone_state(HERE)


def dashboard() -> Json:
    cameras, watched = standing("camera_up", CAMERA, HERE), by("max", CAMERA, f"crowdgauge_camera_up{HERE}")
    coverage = f"avg({watched} or 0 * {cameras})"
    full = {"mode": "absolute", "steps": [{"value": None, "color": UNKNOWN_COLOUR}, {"value": 1, "color": "green"}]}
    place = "{{camera}} / {{zone}}"
    panels = [
        stat("Critical zones", f"sum({STATE} >= bool 4)", "red", 5),
        stat("Zones in warning", f"sum(floor({STATE} / 2) == bool 1)", "orange", 5),
        stat("Unknown zones", f"sum({STATE} % 2)", UNKNOWN_COLOUR, 5),
        stat("Coverage: cameras up", coverage, unit="percentunit", decimals=1, thresholds=full),
        workers_missing(),
        _zones(),
        graph("People", {place: zone_peak("people", HERE)}),
        graph("People per m², in the worst patch", {place: zone_peak("peak_people_per_square_meter", HERE)}),
    ]
    return board("crowdgauge-control-room", "Control room", SITE, "30m", panels)


def _zones() -> Json:
    load = by("max", ZONE, f"crowdgauge_zone_limited_value{HERE} / crowdgauge_zone_limit{HERE}")
    columns = {
        "Alert": STATE,
        "People": zone_value("people", HERE),
        "Density": zone_value("people_per_square_meter", HERE),
        "Peak": zone_value("peak_people_per_square_meter", HERE),
        "Grade": zone_value("service_level", HERE),
        "Trend": f"60 * {zone_value('trend_people_per_second', HERE)}",
        "Rank": f"{STATE} + 1 - 1 / (1 + {load}) or {STATE}",  # within one state, the nearest to a limit first
    }
    variables = (
        "var-datasource=${datasource:percentencode}&var-job=${job:percentencode}"
        "&var-camera=${__data.fields.Camera:percentencode}&var-zone=${__data.fields.Zone:percentencode}"
    )
    zones = table(
        "Zones, worst first",
        ("camera", "zone"),
        columns,
        (24, 14),
        override("Zone", links=[{"title": "History", "url": f"/d/{zone.UID}?{variables}"}]),
        override("Alert", mappings=STATES, custom_cellOptions={"type": "color-background"}),
        override("People", decimals=0),
        override("Density", decimals=1, unit="suffix: /m²"),
        override("Peak", decimals=1, unit="suffix: /m²"),
        override("Grade", mappings=GRADES),
        override("Trend", decimals=0, unit="suffix: /min"),
        highest_first="Rank",
    )
    zones["transformations"].append({"id": "organize", "options": {"excludeByName": {"Rank": True}}})
    return zones
