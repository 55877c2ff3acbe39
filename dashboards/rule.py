"""An alert rule, apart from the server that evaluates it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from dashboards.memory import Labels, by

# `urlquery` writes a space as "+", which the console would take literally.
CAMERA_PAGE = '#/camera/{{ .Labels.camera | urlquery | reReplaceAll "[+]" "%20" }}'


@dataclass(frozen=True, slots=True)
class Lookup:
    """Words from another series. As a label they would give the alert a new identity whenever they changed."""

    name: str
    query: str  # in which $place stands for the matchers of the alert's own labels
    label: str  # which `found` may use, beside .Value
    found: str
    missing: str


@dataclass(frozen=True, slots=True)
class Rule:
    """Texts are Go templates. They use `.Labels`, since Grafana's provisioning may expand a `$`."""

    name: str
    severity: Literal["critical", "warning", "none"]
    per: Labels
    condition: str
    summary: tuple[str | Lookup, ...]
    advice: str
    wait: str = "0s"
    kind: Literal["crowd", "system", "heartbeat"] = "system"
    if_query_fails: Literal["KeepLast", "Alerting", "OK"] = "KeepLast"  # in Grafana, which outlives its Prometheus

    @property
    def expression(self) -> str:
        """1 for each alert, with no other labels."""
        return by("group", self.per, self.condition)

    @property
    def labels(self) -> dict[str, str]:
        return {"service": "crowdgauge", "kind": self.kind, "severity": self.severity}

    def annotations(self, console_url: str, template_for: Callable[[Lookup], str]) -> dict[str, str]:
        return {
            "summary": "".join(part if isinstance(part, str) else template_for(part) for part in self.summary),
            "description": self.advice,
            "link": f"{console_url}/{CAMERA_PAGE if 'camera' in self.per else ''}",
        }
