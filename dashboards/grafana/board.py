"""What the dashboards have in common: variables, layout and a place's state."""

from collections.abc import Iterator

from dashboards.grafana.panels import DATASOURCE, UNKNOWN_COLOUR, Json, stat, words
from dashboards.memory import AREAS, SITE, ZONES, Labels, PlaceKind, by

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


def place_peak(places: PlaceKind, metric: str, matchers: str, offset: str = "") -> str:
    """For a graph: the highest value in each step, so that a long range hides no peak."""
    return by("max", places.labels, peak(f"{places.raw(metric)}{matchers}", offset))


def peak(series: str, offset: str = "") -> str:
    """The second part fills a step that is too short to hold a scrape."""
    return f"max_over_time({series}[$__interval]{offset}) or {series}{offset}"


def place_state(places: PlaceKind, matchers: str) -> str:
    """An index into STATES. A place is OK only while crowdgauge says that it is measured."""
    level = places.level(matchers)
    return f"(2 * {level} + 1 - {places.value('measured', matchers)} or 2 * {level} + 1)"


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
    places = AREAS if label == "area" else ZONES
    series = chosen(within, f'__name__=~"crowdgauge[_:]{places.name}_alert_level"')  # the recorded one outlives it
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
