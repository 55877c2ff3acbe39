"""Reading the past back from Redis, and noting who has seen an alert."""

import json
import time
from typing import Any

from redis import Redis

from crowdgauge.store import keys
from crowdgauge.store.ledger import Event

EVENTS_SEARCHED = 2000


def recent_readings(redis: Redis, camera: str, seconds: float) -> list[dict[str, Any]]:
    oldest = time.time() - seconds
    entries = redis.xrevrange(keys.readings(camera), min=int(oldest * 1000) - 60_000, count=5000)
    return [reading for reading in _decoded(entries)[::-1] if reading["time"] >= oldest]


def recent_events(redis: Redis, camera: str | None, most: int) -> list[Event]:
    """Newest first: crowd and camera alerts together."""
    streams = (
        redis.xrevrange(stream, count=EVENTS_SEARCHED if camera else most)
        for stream in (keys.ALERTS, keys.CAMERA_ALERTS)
    )
    events = (event for stream in streams for event in _decoded(stream) if camera in (None, event["camera"]))
    return sorted(events, key=lambda event: -event["time"])[:most]


def acknowledge(redis: Redis, alert_id: str, who: str) -> None:
    """The first acknowledgement stands. It changes no level."""
    redis.hsetnx(keys.ACKNOWLEDGEMENTS, alert_id, json.dumps({"v": 1, "who": who, "time": round(time.time(), 3)}))


def acknowledgements(redis: Redis, alert_ids: list[str]) -> dict[str, Any]:
    found = redis.hmget(keys.ACKNOWLEDGEMENTS, alert_ids) if alert_ids else []
    return {alert_id: json.loads(entry) for alert_id, entry in zip(alert_ids, found, strict=True) if entry}


def _decoded(entries: Any) -> list[dict[str, Any]]:
    return [json.loads(fields[b"json"]) for _, fields in entries]
