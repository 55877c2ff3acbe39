"""One zone's history."""

from dashboards.grafana.board import GRADES, STATES, board, chosen, link, peak, zone_peak, zone_state, zone_value
from dashboards.grafana.panels import DATASOURCE, Json, graph, override, stat
from dashboards.memory import ZONE, by

UID = "crowdgauge-zone"
HERE = chosen(ZONE)
LAST_WEEK = "Same time last week"


def dashboard(console_url: str) -> Json:
    panels = [
        stat("Alert", zone_state(HERE), width=8, mappings=STATES),
        stat("People", zone_value("people", HERE)),
        stat("Worst patch", zone_value("peak_people_per_square_meter", HERE), decimals=1, unit="suffix: /m²"),
        stat("Grade", zone_value("service_level", HERE), mappings=GRADES),
        stat("Trend", f"60 * {zone_value('trend_people_per_second', HERE)}", unit="suffix: /min"),
        _history("People", "people", "people"),
        _history("People per m², in the worst patch", "peak_people_per_square_meter", "density"),
    ]
    page = board(UID, "Zone", ZONE, "3h", panels)
    page["links"].append(link("Live picture", url=f"{console_url}/#/camera/${{camera:percentencode}}"))
    return page | {"annotations": {"list": [_annotation("Warning", 1, "orange"), _annotation("Critical", 2, "red")]}}


def _history(title: str, metric: str, measure: str) -> Json:
    limits = chosen(ZONE, f'measure="{measure}"')
    lines = {
        "Now": zone_peak(metric, HERE),
        LAST_WEEK: zone_peak(metric, HERE, " offset 1w"),
        "{{level}} limit": by("max", ("level",), f"crowdgauge_zone_limit{limits}"),
    }
    colours = {LAST_WEEK: "gray", "warning limit": "orange", "critical limit": "red"}
    dashed = (
        override(line, color={"mode": "fixed", "fixedColor": colour}, custom_lineStyle={"fill": "dash", "dash": [8, 8]})
        for line, colour in colours.items()
    )
    return graph(title, lines, "none", 24, override("Now", color={"mode": "fixed", "fixedColor": "blue"}), *dashed)


def _annotation(name: str, level: int, colour: str) -> Json:
    """From the level and not from ALERTS, which Grafana-managed rules do not write."""
    highest = by(
        "max", ZONE, f"{peak(f'crowdgauge:zone_alert_level{HERE}')} or {peak(f'crowdgauge_zone_alert_level{HERE}')}"
    )
    return {
        "name": name,
        "datasource": DATASOURCE,
        "enable": True,
        "iconColor": colour,
        "expr": f"{highest} == {level}",
        "titleFormat": name,
        "step": "5s",
    }
