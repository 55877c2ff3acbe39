"""The files with which a Grafana sets itself up when it starts."""

from pathlib import Path
from typing import Any

from dashboards.addresses import Addresses
from dashboards.grafana.rules import INTERVAL_S, managed_rules
from dashboards.prometheus import INTERVAL

FOLDER = "crowdgauge"  # the name of our folder and of our rule group
DATASOURCE_UID = "crowdgauge-prometheus"


def provisioning(addresses: Addresses, dashboards_folder: Path) -> dict[str, dict[str, Any]]:
    """By the folder in which Grafana looks for each."""
    datasource = {
        **{"name": "crowdgauge Prometheus", "uid": DATASOURCE_UID, "type": "prometheus", "access": "proxy"},
        **{"url": addresses.prometheus_url, "jsonData": {"timeInterval": INTERVAL}},
    }
    path = str(dashboards_folder).replace("$", "$$")  # or Grafana reads it as a variable
    provider = {"name": FOLDER, "folder": FOLDER, "type": "file", "options": {"path": path}}
    group = {"orgId": 1, "name": FOLDER, "folder": FOLDER, "interval": f"{INTERVAL_S}s"}
    return {
        "datasources": {"apiVersion": 1, "datasources": [datasource]},
        "dashboards": {"apiVersion": 1, "providers": [provider]},
        "alerting": {
            "apiVersion": 1,
            "groups": [group | {"rules": managed_rules(addresses.console_url, DATASOURCE_UID)}],
        },
    }
