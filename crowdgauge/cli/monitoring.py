"""Commands for Prometheus, Alertmanager and Grafana."""

from typer import Typer

app = Typer()
