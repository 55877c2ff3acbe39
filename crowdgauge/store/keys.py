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
DELIVERED = "crowdgauge:delivered:"


def readings(camera: str) -> str:
    return f"crowdgauge:readings:{camera}"


def density(camera: str) -> str:
    return f"crowdgauge:density:{camera}"


def density_history(camera: str) -> str:
    return f"crowdgauge:densities:{camera}"


def status(camera: str) -> str:
    return f"crowdgauge:status:{camera}"
