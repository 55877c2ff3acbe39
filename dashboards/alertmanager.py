"""Alertmanager's config."""

from dataclasses import dataclass, field
from typing import Any

from dashboards.memory import ZONE


@dataclass(frozen=True, slots=True)
class Receivers:
    """Webhook URLs, which are often secrets."""

    alerts: str | None = field(default=None, repr=False)
    heartbeat: str | None = field(default=None, repr=False)


def config(receivers: Receivers) -> dict[str, Any]:
    # A zone's two levels share a group, so that its message says "resolved" only when both have ended.
    crowd = {"matchers": ['kind="crowd"'], "group_by": list(ZONE), "group_interval": "2s", "repeat_interval": "10m"}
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
    inhibition = {
        "source_matchers": ['alertname="CrowdCritical"'],
        "target_matchers": ['alertname="CrowdWarning"'],
        "equal": list(ZONE),
    }
    return {
        "route": {"receiver": "crowdgauge", "routes": [ours]},
        "inhibit_rules": [inhibition],
        "receivers": [
            _receiver("crowdgauge", receivers.alerts, send_resolved=True),
            _receiver("crowdgauge-heartbeat", receivers.heartbeat, send_resolved=False),
        ],
    }


def _receiver(name: str, url: str | None, send_resolved: bool) -> dict[str, Any]:
    return {"name": name, "webhook_configs": [{"url": url, "send_resolved": send_resolved}] if url else []}
