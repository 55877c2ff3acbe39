"""Every generated file, as text."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from dashboards import alertmanager, prometheus
from dashboards.addresses import Addresses
from dashboards.alertmanager import Receivers
from dashboards.grafana.boards import dashboards
from dashboards.grafana.provisioning import DATASOURCE_UID, Alerting, provisioning

DASHBOARDS = "grafana/dashboards"
SCRAPE_TOKEN = "prometheus/scrape-token"
ALERTMANAGER = "alertmanager/alertmanager.yml"


@dataclass(frozen=True, slots=True)
class File:
    name: str
    text: str = field(repr=False)
    secret: bool = False
    editable: bool = True  # so that what its owner has changed is kept


def site_files(
    folder: Path, addresses: Addresses, receivers: Receivers, scrape_token: str | None, grafana_alerting: Alerting
) -> list[File]:
    """`folder` is where the servers will find them. A token from an earlier export stays in use."""
    grafana = provisioning(addresses, folder / DASHBOARDS, grafana_alerting)
    token_file = folder / SCRAPE_TOKEN if scrape_token or (folder / SCRAPE_TOKEN).exists() else None
    return [
        *([File(SCRAPE_TOKEN, scrape_token, secret=True, editable=False)] if scrape_token else []),
        File("prometheus/prometheus.yml", _yaml(prometheus.config(addresses, token_file))),
        File("prometheus/scrape.yml", _yaml(prometheus.scrape_job(addresses, token_file))),
        File("prometheus/rules.yml", _yaml(prometheus.rules(addresses.console_url))),
        File("prometheus/recording-rules.yml", _yaml(prometheus.recording_rules_only())),
        File(ALERTMANAGER, _yaml(alertmanager.config(receivers)), secret=receivers != Receivers()),
        *(File(f"grafana/provisioning/{kind}/crowdgauge.yml", _yaml(content)) for kind, content in grafana.items()),
        *dashboard_files(f"{DASHBOARDS}/", addresses.console_url, DATASOURCE_UID),
    ]


def dashboard_files(prefix: str, console_url: str, datasource_uid: str | None = None) -> list[File]:
    return [
        File(f"{prefix}{board['uid']}.json", json.dumps(board, indent=2, ensure_ascii=False) + "\n")
        for board in dashboards(console_url, datasource_uid)
    ]


class _Dumper(yaml.SafeDumper):
    """Writes queries of several lines as blocks, and no anchors, so that any part can be copied out."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _yaml(content: dict[str, Any]) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**16)
