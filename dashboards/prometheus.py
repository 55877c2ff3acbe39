"""Prometheus's files. Its default intervals would add two minutes to an alert."""

from functools import partial
from pathlib import Path
from typing import Any

from dashboards.addresses import Addresses
from dashboards.alerts import RULES
from dashboards.memory import Labels, recording_rules
from dashboards.rule import Lookup

INTERVAL = "5s"


def config(addresses: Addresses, token_file: Path | None) -> dict[str, Any]:
    return {
        "rule_files": ["rules.yml"],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": [addresses.alertmanager]}]}]},
        **scrape_job(addresses, token_file),
    }


def scrape_job(addresses: Addresses, token_file: Path | None) -> dict[str, Any]:
    login = {"authorization": {"credentials_file": str(token_file)}} if token_file else {}
    job = {"job_name": "crowdgauge", "scrape_interval": INTERVAL, "scrape_timeout": INTERVAL, **login}
    if addresses.discovery_url:
        found = [{"url": f"{addresses.discovery_url}/targets", "refresh_interval": INTERVAL, **login}]
        return {"scrape_configs": [job | {"http_sd_configs": found}]}
    return {"scrape_configs": [job | {"static_configs": [{"targets": list(addresses.workers)}]}]}


def rules(console_url: str) -> dict[str, Any]:
    """One group, so that each alert sees what was recorded in the same pass."""
    alerts = [
        {
            "alert": rule.name,
            "expr": rule.expression,
            "for": rule.wait,
            "labels": rule.labels,
            "annotations": rule.annotations(console_url, partial(_template, rule.per)),
        }
        for rule in RULES
    ]
    return _group([*recording_rules(), *alerts])


def recording_rules_only() -> dict[str, Any]:
    """For sites whose alerts Grafana evaluates."""
    return _group(recording_rules())


def _group(members: list[Any]) -> dict[str, Any]:
    return {"groups": [{"name": "crowdgauge", "interval": INTERVAL, "rules": members}]}


def _template(per: Labels, lookup: Lookup) -> str:
    """%q keeps any name a string inside the query."""
    matchers = ",".join(f"{label}=%[{number}]q" for number, label in enumerate(per, start=1))
    names = " ".join(f".Labels.{label}" for label in per)
    query = f'printf "topk(1, {lookup.query.replace("$place", matchers)})" {names} | query'
    return "{{ range " + query + " }}" + lookup.found + "{{ else }}" + lookup.missing + "{{ end }}"
