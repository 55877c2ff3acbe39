"""All the dashboards."""

from dashboards.grafana import control_room, system, zone
from dashboards.grafana.panels import Json


def dashboards(console_url: str, datasource_uid: str | None = None) -> list[Json]:
    """They open on that data source, or else on Grafana's choice."""
    boards = [control_room.dashboard(), zone.dashboard(console_url), system.dashboard()]
    if datasource_uid:
        for board in boards:
            board["templating"]["list"][0]["current"] = {"text": datasource_uid, "value": datasource_uid}
    return boards
