"""Our names in Redis."""

ALERTS = "crowdgauge:alerts"
CAMERA_ALERTS = "crowdgauge:camera-alerts"
FOLLOW_UPS = "crowdgauge:follow-ups"
ALERT_STATE = "crowdgauge:alert-state"
ACKNOWLEDGEMENTS = "crowdgauge:acknowledgements"
DRILL = "crowdgauge:drill"
DRILL_ANSWERS = "crowdgauge:drill-answers"
CLAIMS = "crowdgauge:claims"
SITE_ID = "crowdgauge:site-id"
MODEL = "crowdgauge:model"
VIEWS = "crowdgauge:views"
WORKERS = "crowdgauge:workers"
RPC = "crowdgauge:questions"
DEMANDS = "crowdgauge:demands"
DELIVERED = "crowdgauge:delivered:"


def readings(camera: str) -> str:
    return f"crowdgauge:readings:{camera}"


def density(camera: str) -> str:
    return f"crowdgauge:density:{camera}"


def density_history(camera: str) -> str:
    return f"crowdgauge:densities:{camera}"


def report(camera: str) -> str:
    return f"crowdgauge:report:{camera}"


def area_readings(area: str) -> str:
    return f"crowdgauge:area-readings:{area}"


def area_status(area: str) -> str:
    return f"crowdgauge:area-status:{area}"


def floor_map(plan: str) -> str:
    return f"crowdgauge:floor-map:{plan}"


def status(camera: str) -> str:
    return f"crowdgauge:status:{camera}"
