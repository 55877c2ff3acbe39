"""The files with which a Grafana sets itself up when it starts."""

from pathlib import Path
from typing import Any, Literal

from dashboards.addresses import Addresses
from dashboards.grafana.rules import CONTACT_POINT, INTERVAL_S, contact_point, managed_rules
from dashboards.prometheus import INTERVAL

FOLDER = "crowdgauge"  # the name of our folder and of our rule group
DATASOURCE_UID = "crowdgauge-prometheus"

Alerting = Literal["none", "rules", "rules and contact point"]


def provisioning(addresses: Addresses, dashboards_folder: Path, alerting: Alerting) -> dict[str, dict[str, Any]]:
    """By the folder in which Grafana looks for each."""
    datasource = {
        **{"name": "crowdgauge Prometheus", "uid": DATASOURCE_UID, "type": "prometheus", "access": "proxy"},
        **{"url": addresses.prometheus_url, "jsonData": {"timeInterval": INTERVAL}},
    }
    path = str(dashboards_folder).replace("$", "$$")  # or Grafana reads it as a variable
    provider = {"name": FOLDER, "folder": FOLDER, "type": "file", "options": {"path": path}}
    return {
        "datasources": {"apiVersion": 1, "datasources": [datasource]},
        "dashboards": {"apiVersion": 1, "providers": [provider]},
        "alerting": {"apiVersion": 1, **_alerting(addresses.console_url, alerting)},
    }


def _alerting(console_url: str, alerting: Alerting) -> dict[str, Any]:
    rules = managed_rules(console_url, DATASOURCE_UID, with_contact_point=alerting == "rules and contact point")
    if alerting == "none":  # one that stayed from an earlier export would be listed as healthy, whatever the crowd
        return {"deleteRules": [{"orgId": 1, "uid": rule["uid"]} for rule in rules]}
    groups = [{"orgId": 1, "name": FOLDER, "folder": FOLDER, "interval": f"{INTERVAL_S}s", "rules": rules}]
    if alerting == "rules":
        return {"groups": groups}
    receivers = [contact_point("$CROWDGAUGE_RECEIVER_URL")]  # from Grafana's environment, so that no file holds it
    return {"contactPoints": [{"orgId": 1, "name": CONTACT_POINT, "receivers": receivers}], "groups": groups}
