"""All the dashboards."""

from dashboards.grafana import control_room, movement, place, system
from dashboards.grafana.panels import Json


def dashboards(console_url: str, datasource_uid: str | None = None) -> list[Json]:
    """They open on that data source, or else on Grafana's choice."""
    boards = [
        control_room.dashboard(),
        place.zone_dashboard(console_url),
        place.area_dashboard(console_url),
        movement.dashboard(),
        system.dashboard(),
    ]
    if datasource_uid:
        for board in boards:
            board["templating"]["list"][0]["current"] = {"text": datasource_uid, "value": datasource_uid}
    return boards
