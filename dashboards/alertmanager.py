"""Alertmanager's config."""

from dataclasses import dataclass, field
from typing import Any

from dashboards.crowd_alerts import PREFIXES
from dashboards.memory import ZONE


@dataclass(frozen=True, slots=True)
class Receivers:
    """Webhook URLs, which are often secrets."""

    alerts: str | None = field(default=None, repr=False)
    heartbeat: str | None = field(default=None, repr=False)


def config(receivers: Receivers) -> dict[str, Any]:
    crowd = {
        "matchers": ['kind="crowd"'],
        "receiver": "crowdgauge-crowd",
        "group_by": [*ZONE, "area"],  # a place's alerts and their end have one group key, by which a pager knows them
        "group_interval": "2s",
        "repeat_interval": "10m",
    }
    heartbeat = {"matchers": ['kind="heartbeat"'], "receiver": "crowdgauge-heartbeat", "repeat_interval": "1m"}
    ours = {
        "matchers": ['service="crowdgauge"'],
        "receiver": "crowdgauge",
        "group_by": ["job", "alertname"],
        "group_wait": "0s",
        "group_interval": "10s",
        "repeat_interval": "4h",
        "routes": [crowd, heartbeat],
    }
    inhibitions = [
        {
            "source_matchers": [f'alertname="{prefix}{source}"'],
            "target_matchers": [f'alertname=~"{prefix}({target})"'],
            "equal": list(places.labels),
        }
        for places, prefix in PREFIXES.items()
        for source, target in (("Critical", "Warning"), ("Warning", "AllClear|AlertWithdrawn"))
    ]
    return {
        "route": {"receiver": "crowdgauge", "routes": [ours]},
        "inhibit_rules": inhibitions,
        "receivers": [
            _receiver("crowdgauge", receivers.alerts, send_resolved=True),
            # An alert is also "resolved" when it expires, because Prometheus is down or has lost its series.
            _receiver("crowdgauge-crowd", receivers.alerts, send_resolved=False),
            _receiver("crowdgauge-heartbeat", receivers.heartbeat, send_resolved=False),
        ],
    }


def _receiver(name: str, url: str | None, send_resolved: bool) -> dict[str, Any]:
    return {"name": name, "webhook_configs": [{"url": url, "send_resolved": send_resolved}] if url else []}
