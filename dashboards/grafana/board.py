"""What the dashboards have in common: variables, layout and a zone's state."""

from collections.abc import Iterator

from dashboards.grafana.panels import DATASOURCE, UNKNOWN_COLOUR, Json, stat, words
from dashboards.memory import SITE, ZONE, Labels, by, standing

COLUMNS = 24
STATES = words(
    ("OK", "green"),
    ("UNKNOWN", UNKNOWN_COLOUR),
    ("WARNING", "orange"),
    ("WARNING, no reading", "dark-orange"),
    ("CRITICAL", "red"),
    ("CRITICAL, no reading", "dark-red"),
)
GRADES = words(("unknown", UNKNOWN_COLOUR), *((grade, "text") for grade in "ABCDEF"))


def chosen(labels: Labels, *more: str) -> str:
    """Matchers for the variables of those names. In a raw string, a name's quotes and backslashes stay text."""
    return "{" + ", ".join((*(f"{label}=`${{{label}:raw}}`" for label in labels), *more)) + "}"


def zone_value(metric: str, matchers: str) -> str:
    return by("max", ZONE, f"crowdgauge_zone_{metric}{matchers}")


def zone_peak(metric: str, matchers: str, offset: str = "") -> str:
    """For a graph: the highest value in each step, so that a long range hides no peak."""
    return by("max", ZONE, peak(f"crowdgauge_zone_{metric}{matchers}", offset))


def peak(series: str, offset: str = "") -> str:
    """The second part fills a step that is too short to hold a scrape."""
    return f"max_over_time({series}[$__interval]{offset}) or {series}{offset}"


def zone_state(matchers: str) -> str:
    """An index into STATES. A zone is OK only while a worker says that it is measured."""
    level = standing("zone_alert_level", ZONE, matchers)
    return f"(2 * {level} + 1 - {zone_value('measured', matchers)} or 2 * {level} + 1)"


def workers_missing() -> Json:
    """The only sign of the cameras on a shard that Prometheus has never reached."""
    shards = f"crowdgauge_shards{chosen(SITE)}"
    return stat("Workers missing", f"max({shards}) - count({by('group', ('shard',), shards)})", "red", 5)


def board(uid: str, title: str, choices: Labels, since: str, panels: list[Json]) -> Json:
    datasource = {"type": "datasource", "name": "datasource", "label": "Data source", "query": "prometheus"}
    return {
        "uid": uid,
        "title": title,
        "tags": ["crowdgauge"],
        "schemaVersion": 39,
        "editable": False,
        "graphTooltip": 1,
        "refresh": "5s",
        "time": {"from": f"now-{since}", "to": "now"},
        "templating": {"list": [datasource, *(_variable(label, choices[:n]) for n, label in enumerate(choices))]},
        "panels": list(_laid_out(panels)),
        "links": [link("crowdgauge", type="dashboards", tags=["crowdgauge"], icon="dashboard", targetBlank=False)],
    }


def link(title: str, **settings: object) -> Json:
    usual = {"type": "link", "icon": "external link", "tooltip": "", "tags": [], "targetBlank": True}
    return {"title": title, **usual, "asDropdown": False, "includeVars": False, "keepTime": False, **settings}


def _variable(label: str, within: Labels) -> Json:
    series = chosen(within, '__name__=~"crowdgauge[_:]zone_alert_level"')  # the recorded one outlives its worker
    return {
        "type": "query",
        "name": label,
        "label": "Site" if label == "job" else label.capitalize(),
        "datasource": DATASOURCE,
        "query": f"label_values({series}, {label})",
        "refresh": 2,  # with the time range
        "sort": 1,
    }


def _laid_out(panels: list[Json]) -> Iterator[Json]:
    x = y = bottom = 0
    for number, panel in enumerate(panels, start=1):
        size = panel["gridPos"]
        if x + size["w"] > COLUMNS:
            x, y = 0, bottom
        yield panel | {"id": number, "gridPos": size | {"x": x, "y": y}}
        x, bottom = x + size["w"], max(bottom, y + size["h"])
