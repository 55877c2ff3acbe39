"""The three kinds of panel. In each, missing data reads "unknown" or is a gap: never zero, never the last value."""

from typing import Any

from dashboards.prometheus import INTERVAL

Json = dict[str, Any]

DATASOURCE = {"type": "prometheus", "uid": "${datasource}"}
UNKNOWN_COLOUR = "purple"
MISSING = {"type": "special", "options": {"match": "null+nan", "result": {"text": "unknown", "color": UNKNOWN_COLOUR}}}


def words(*meanings: tuple[str, str]) -> list[Json]:
    """The text and colour of the values 0, 1, 2..."""
    options = {str(value): {"text": text, "color": colour} for value, (text, colour) in enumerate(meanings)}
    return [{"type": "value", "options": options}, MISSING]


def override(field: str, **properties: Any) -> Json:
    """A property's name has "_" for "."."""
    settings = [{"id": name.replace("_", "."), "value": value} for name, value in properties.items()]
    return {"matcher": {"id": "byName", "options": field}, "properties": settings}


def stat(title: str, expression: str, alarm_colour: str = "text", width: int = 4, **field: Any) -> Json:
    """The value now, which takes `alarm_colour` from 1 up."""
    steps = [{"value": None, "color": "text"}, {"value": 1, "color": alarm_colour}]
    defaults = {"noValue": "unknown", "mappings": [MISSING], "thresholds": {"mode": "absolute", "steps": steps}}
    options = {"colorMode": "value", "graphMode": "none", "reduceOptions": {"calcs": ["last"]}}
    return _panel("stat", title, (width, 4), defaults | {"decimals": 0} | field, []) | {
        "options": options,
        "targets": [_query("A", expression, instant=True)],
    }


def graph(title: str, lines: dict[str, str], unit: str = "none", width: int = 12, *overrides: Json) -> Json:
    """`lines` has a query for each legend."""
    defaults = {"unit": unit, "noValue": "unknown", "custom": {"spanNulls": False, "axisSoftMin": 0, "lineWidth": 2}}
    return _panel("timeseries", title, (width, 8), defaults, list(overrides)) | {
        "interval": INTERVAL,
        "options": {"legend": {"showLegend": True, "displayMode": "list", "placement": "bottom", "calcs": []}},
        "targets": [
            _query(chr(ord("A") + n), expression, instant=False) | {"legendFormat": legend}
            for n, (legend, expression) in enumerate(lines.items())
        ],
    }


def table(
    title: str,
    labels: tuple[str, ...],
    columns: dict[str, str],
    size: tuple[int, int],
    *overrides: Json,
    highest_first: str | None = None,
) -> Json:
    """A row for each set of `labels`, with a query for each column. The first column's rows are the table's.

    The others are padded to them, since Grafana cannot merge in a result that is empty.
    """
    first, *others = columns
    columns = columns | {name: f"{columns[name]} or NaN * {columns[first]}" for name in others}
    values = {f"Value #{column}" if others else "Value": column for column in columns}  # as Grafana names them
    names = {label: label.capitalize() for label in labels} | values
    order = {name: position for position, name in enumerate(names)}
    transformations = [
        {"id": "filterFieldsByName", "options": {"include": {"names": list(names)}}},
        {"id": "merge", "options": {}},
        {"id": "organize", "options": {"renameByName": names, "indexByName": order}},
    ]
    if highest_first:
        transformations.append({"id": "sortBy", "options": {"sort": [{"field": highest_first, "desc": True}]}})
    return _panel("table", title, size, {"noValue": "unknown", "mappings": [MISSING]}, list(overrides)) | {
        "options": {"showHeader": True},
        "targets": [
            _query(name, expression, instant=True) | {"format": "table"} for name, expression in columns.items()
        ],
        "transformations": transformations,
    }


def _panel(kind: str, title: str, size: tuple[int, int], defaults: Json, overrides: list[Json]) -> Json:
    return {
        "type": kind,
        "title": title,
        "datasource": DATASOURCE,
        "gridPos": {"w": size[0], "h": size[1]},
        "fieldConfig": {"defaults": defaults, "overrides": overrides},
    }


def _query(name: str, expression: str, instant: bool) -> Json:
    return {"refId": name, "datasource": DATASOURCE, "expr": expression, "instant": instant, "range": not instant}
