"""Every area and zone, worst first."""

from dashboards.grafana import place
from dashboards.grafana.board import GRADES, STATES, board, chosen, place_peak, place_state, workers_missing
from dashboards.grafana.panels import UNKNOWN_COLOUR, Json, graph, override, stat, table
from dashboards.memory import AREAS, CAMERA, SITE, ZONES, PlaceKind, by, standing

HERE = chosen(SITE)
STATE = place_state(ZONES, HERE)


def dashboard() -> Json:
    cameras, watched = standing("camera_up", CAMERA, HERE), by("max", CAMERA, f"crowdgauge_camera_up{HERE}")
    coverage = f"avg({watched} or 0 * {cameras})"
    full = {"mode": "absolute", "steps": [{"value": None, "color": UNKNOWN_COLOUR}, {"value": 1, "color": "green"}]}
    zone = "{{camera}} / {{zone}}"
    panels = [
        stat("Critical zones", f"sum({STATE} >= bool 4)", "red", 5),
        stat("Zones in warning", f"sum(floor({STATE} / 2) == bool 1)", "orange", 5),
        stat("Unknown zones", f"sum({STATE} % 2)", UNKNOWN_COLOUR, 5),
        stat("Coverage: cameras up", coverage, unit="percentunit", decimals=1, thresholds=full),
        workers_missing(),
        _table(AREAS, 6, {"At least": "people_at_least", "Floor seen": "coverage_ratio"}),
        _table(ZONES, 14, {}),
        graph("People", {zone: place_peak(ZONES, "people", HERE)}),
        graph("People per m², in the worst patch", {zone: place_peak(ZONES, "peak_people_per_square_meter", HERE)}),
    ]
    return board("crowdgauge-control-room", "Control room", SITE, "30m", panels)


def _table(places: PlaceKind, height: int, more_metrics: dict[str, str]) -> Json:
    state, names = place_state(places, HERE), places.labels[1:]
    load = by("max", places.labels, f"{places.raw('limited_value')}{HERE} / {places.raw('limit')}{HERE}")
    metrics = {
        "People": "people",
        **more_metrics,
        "Density": "people_per_square_meter",
        "Peak": "peak_people_per_square_meter",
        "Grade": "service_level",
    }
    columns = {
        "Alert": state,
        **{column: places.value(metric, HERE) for column, metric in metrics.items()},
        "Trend": f"60 * {places.value('trend_people_per_second', HERE)}",
        "Rank": f"{state} + 1 - 1 / (1 + {load}) or {state}",  # within one state, the nearest to a limit first
    }
    variables = "var-datasource=${datasource:percentencode}&var-job=${job:percentencode}" + "".join(
        f"&var-{name}=${{__data.fields.{name.capitalize()}:percentencode}}" for name in names
    )
    rows = table(
        f"{places.name.capitalize()}s, worst first",
        names,
        columns,
        (24, height),
        override(places.name.capitalize(), links=[{"title": "History", "url": f"/d/{place.uid(places)}?{variables}"}]),
        override("At least", decimals=0),
        override("Floor seen", decimals=0, unit="percentunit"),
        override("Alert", mappings=STATES, custom_cellOptions={"type": "color-background"}),
        override("People", decimals=0),
        override("Density", decimals=1, unit="suffix: /m²"),
        override("Peak", decimals=1, unit="suffix: /m²"),
        override("Grade", mappings=GRADES),
        override("Trend", decimals=0, unit="suffix: /min"),
        highest_first="Rank",
    )
    rows["transformations"].append({"id": "organize", "options": {"excludeByName": {"Rank": True}}})
    return rows
