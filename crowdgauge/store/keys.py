"""Our names in Redis."""

import json

Place = tuple[str, str | None]  # a camera and one of its zones, or None for the camera itself

ALERTS = "crowdgauge:alerts"
CAMERA_ALERTS = "crowdgauge:camera-alerts"
ALERT_STATE = "crowdgauge:alert-state"
ACKNOWLEDGEMENTS = "crowdgauge:acknowledgements"
DRILL = "crowdgauge:drill"
MODEL = "crowdgauge:model"
VIEWS = "crowdgauge:views"
WORKERS = "crowdgauge:workers"
QUESTIONS = "crowdgauge:questions"
DELIVERED = "crowdgauge:delivered:"


def readings(camera: str) -> str:
    return f"crowdgauge:readings:{camera}"


def density(camera: str) -> str:
    return f"crowdgauge:density:{camera}"


def density_history(camera: str) -> str:
    return f"crowdgauge:densities:{camera}"


def status(camera: str) -> str:
    return f"crowdgauge:status:{camera}"


def field(place: Place) -> str:
    """JSON, because a name may hold any separator."""
    return json.dumps(place)


def place(field: str | bytes) -> Place:
    camera, zone = json.loads(field)
    return camera, zone
