"""Readings, density maps and statuses as Redis holds them."""

import io
import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from redis import Redis
from redis.client import Pipeline

from counting.geometry.zones import WHOLE_PICTURE
from counting.runtimes.protocol import Density
from crowdgauge.store import keys
from crowdgauge.store.movement import LineStatus
from crowdgauge.store.status import CAMERA_STATUS, MOTION_FIELDS, CameraStatus, ZoneStatus

FRESH_FOR_S = 10
CROWDING_FIELDS = ("people", "density", "peak_density", "grade", "level", "people_per_minute", "seconds_to_critical")
ZONE_FIELDS = CROWDING_FIELDS + MOTION_FIELDS
# Maps and statuses expire in seconds; in an append-only file they would be gigabytes a day for each camera.
SET_IN_MEMORY = "redis.set_repl(redis.REPL_REPLICA) redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])"


def reading_json(
    camera: str, counted_at: float, model: str, zones: Mapping[str, ZoneStatus], lines: Mapping[str, LineStatus] = {}
) -> dict[str, Any]:
    fields = {name: {key: _rounded(getattr(zone, key)) for key in ZONE_FIELDS} for name, zone in zones.items()}
    crossings = {name: {key: _rounded(value) for key, value in asdict(line).items()} for name, line in lines.items()}
    heading = {"v": 1, "camera": camera, "time": round(counted_at, 3), "model": model}
    return heading | {"people": fields[WHOLE_PICTURE]["people"], "zones": fields, "lines": crossings}


def recent_readings(redis: Redis, camera: str, seconds: float) -> list[dict[str, Any]]:
    return recent_entries(redis, keys.readings(camera), seconds)


def recent_entries(redis: Redis, stream: str, seconds: float) -> list[dict[str, Any]]:
    oldest = time.time() - seconds
    entries = redis.xrevrange(stream, min=int(oldest * 1000) - 60_000)
    return [reading for reading in decode_entries(entries)[::-1] if reading["time"] >= oldest]


def publish_statuses(redis: Redis, statuses: Iterable[CameraStatus]) -> None:
    with redis.pipeline(transaction=False) as pipeline:
        for status in statuses:
            set_briefly(pipeline, keys.status(status.camera), CAMERA_STATUS.dump_json(status), FRESH_FOR_S)
        pipeline.execute()


def published_statuses(redis: Redis, cameras: Iterable[str]) -> list[CameraStatus]:
    names = [keys.status(camera) for camera in cameras]
    return [CAMERA_STATUS.validate_json(status) for status in (redis.mget(names) if names else []) if status]


def set_briefly(pipeline: Pipeline, key: str, value: bytes, seconds: int) -> None:
    pipeline.eval(SET_IN_MEMORY, 1, key, value, seconds)


def decode_entries(entries: Any) -> list[dict[str, Any]]:
    return [json.loads(fields[b"json"]) for _, fields in entries]


def npy(density: Density) -> bytes:
    file = io.BytesIO()
    np.save(file, density)
    return file.getvalue()


def _rounded(value: object) -> object:
    return round(value, 3) if isinstance(value, float) else value
