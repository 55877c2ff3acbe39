"""The monitor of a zone is shared with areas."""

from crowdgauge.alerts.zone_monitor import ZoneMonitor

__all__ = ["ZoneMonitor"]
