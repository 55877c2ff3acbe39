"""The alerts as Grafana-managed rules."""

from typing import Any

from dashboards.alerts import RULES
from dashboards.memory import ZONE, by
from dashboards.rule import Lookup, Rule

INTERVAL_S = 10  # Grafana's shortest
EXPRESSIONS = "__expr__"
CONTACT_POINT = "crowdgauge-crowd"
CROWD_ROUTE = {
    "receiver": CONTACT_POINT,
    "group_by": ["grafana_folder", "alertname", *ZONE, "area"],
    "group_wait": "0s",
    "group_interval": f"{INTERVAL_S}s",
    "repeat_interval": "10m",
}


def contact_point(url: str) -> dict[str, Any]:
    """Grafana also says "resolved" when a series goes missing, so this says only what fires, such as CrowdAllClear."""
    return {"uid": CONTACT_POINT, "type": "webhook", "settings": {"url": url}, "disableResolveMessage": True}


def managed_rules(console_url: str, datasource_uid: str, with_contact_point: bool = True) -> list[dict[str, Any]]:
    """The fields that a provisioning file and the HTTP API have in common."""
    return [
        {
            "uid": f"crowdgauge-{rule.name}",
            "title": rule.name,
            "condition": "firing",
            "data": _data(rule, datasource_uid),
            "for": rule.wait,
            "noDataState": "OK",  # the queries return only what fires; missing data has rules of its own
            "execErrState": rule.if_query_fails,
            "labels": rule.labels,
            "annotations": rule.annotations(console_url, _template),
            **({"notification_settings": CROWD_ROUTE} if with_contact_point and rule.kind == "crowd" else {}),
        }
        for rule in RULES
    ]


def _data(rule: Rule, datasource_uid: str) -> list[dict[str, Any]]:
    queries = {"alert": rule.expression}
    queries |= {part.name: _lookup_query(rule, part) for part in rule.summary if isinstance(part, Lookup)}
    threshold = {
        "type": "threshold",
        "expression": "alert",
        "conditions": [{"evaluator": {"type": "gt", "params": [0]}}],
    }
    return [
        *(
            _step(name, datasource_uid, {"expr": expr, "instant": True, "range": False})
            for name, expr in queries.items()
        ),
        _step("firing", EXPRESSIONS, threshold),
    ]


def _step(name: str, datasource_uid: str, model: dict[str, Any]) -> dict[str, Any]:
    return {
        "refId": name,
        "datasourceUid": datasource_uid,
        "relativeTimeRange": {"from": 0 if datasource_uid == EXPRESSIONS else 60, "to": 0},
        "model": {"refId": name, **model},
    }


def _lookup_query(rule: Rule, lookup: Lookup) -> str:
    """Never empty while the alert fires: one empty query makes the whole rule "no data", which would resolve it."""
    series = by("max", (*rule.per, lookup.label), lookup.query.replace("$place", ""))
    return f"{series} or on ({', '.join(rule.per)}) {rule.expression}"


def _template(lookup: Lookup) -> str:
    either = "{{ if .Labels." + lookup.label + " }}" + lookup.found + "{{ else }}" + lookup.missing + "{{ end }}"
    return "{{ with .Values." + lookup.name + " }}" + either + "{{ end }}"
