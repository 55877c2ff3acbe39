"""The history of one zone, and of one area."""

from dashboards.grafana.board import GRADES, STATES, board, chosen, link, peak, place_peak, place_state
from dashboards.grafana.panels import DATASOURCE, UNKNOWN_COLOUR, Json, graph, override, stat
from dashboards.memory import AREAS, ZONES, PlaceKind, by

LAST_WEEK, AT_LEAST = "Same time last week", "At least"
DASHED = {LAST_WEEK: "gray", AT_LEAST: UNKNOWN_COLOUR, "warning limit": "orange", "critical limit": "red"}


def uid(places: PlaceKind) -> str:
    return f"crowdgauge-{places.name}"


def zone_dashboard(console_url: str) -> Json:
    return _dashboard(ZONES, link("Live picture", url=f"{console_url}/#/camera/${{camera:percentencode}}"), [], {})


def area_dashboard(console_url: str) -> Json:
    here = chosen(AREAS.labels)
    stats = [
        stat("People, at least", AREAS.value("people_at_least", here), width=12),
        stat("Floor that is seen", AREAS.value("coverage_ratio", here), width=12, unit="percentunit"),
    ]
    lower_bound = {AT_LEAST: place_peak(AREAS, "people_at_least", here)}
    return _dashboard(AREAS, link("Site map", url=f"{console_url}/"), stats, lower_bound)


def _dashboard(places: PlaceKind, console_link: Json, more_stats: list[Json], more_lines: dict[str, str]) -> Json:
    here = chosen(places.labels)
    panels = [
        stat("Alert", place_state(places, here), width=8, mappings=STATES),
        stat("People", places.value("people", here)),
        stat("Worst patch", places.value("peak_people_per_square_meter", here), decimals=1, unit="suffix: /m²"),
        stat("Grade", places.value("service_level", here), mappings=GRADES),
        stat("Trend", f"60 * {places.value('trend_people_per_second', here)}", unit="suffix: /min"),
        *more_stats,
        _history(places, "People", "people", "people", more_lines),
        _history(places, "People per m², in the worst patch", "peak_people_per_square_meter", "density", {}),
    ]
    page = board(uid(places), places.name.capitalize(), places.labels, "3h", panels)
    page["links"].append(console_link)
    annotations = [_annotation(places, "Warning", 1, "orange"), _annotation(places, "Critical", 2, "red")]
    return page | {"annotations": {"list": annotations}}


def _history(places: PlaceKind, title: str, metric: str, measure: str, more_lines: dict[str, str]) -> Json:
    here, limits = chosen(places.labels), chosen(places.labels, f'measure="{measure}"')
    lines = {
        "Now": place_peak(places, metric, here),
        LAST_WEEK: place_peak(places, metric, here, " offset 1w"),
        "{{level}} limit": by("max", ("level",), f"{places.raw('limit')}{limits}"),
        **more_lines,
    }
    dashed = (
        override(line, color={"mode": "fixed", "fixedColor": colour}, custom_lineStyle={"fill": "dash", "dash": [8, 8]})
        for line, colour in DASHED.items()
    )
    return graph(title, lines, "none", 24, override("Now", color={"mode": "fixed", "fixedColor": "blue"}), *dashed)


def _annotation(places: PlaceKind, name: str, level: int, colour: str) -> Json:
    """From the level and not from ALERTS, which Grafana-managed rules do not write."""
    here = chosen(places.labels)
    recorded, raw = (peak(series + here) for series in (places.recorded("alert_level"), places.raw("alert_level")))
    return {
        "name": name,
        "datasource": DATASOURCE,
        "enable": True,
        "iconColor": colour,
        "expr": f"{by('max', places.labels, f'{recorded} or {raw}')} == {level}",
        "titleFormat": name,
        "step": "5s",
    }
