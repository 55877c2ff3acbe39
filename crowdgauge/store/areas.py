"""An area at one instant, its readings, and a plan's live map, as Redis holds them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter
from redis import Redis

from crowdgauge.store import keys
from crowdgauge.store.readings import FRESH_FOR_S, ZONE_FIELDS, recent_entries, set_briefly
from crowdgauge.store.status import ZoneStatus


@dataclass(frozen=True, slots=True, kw_only=True)
class AreaStatus(ZoneStatus):
    """While it is partly blind, `people` and the other figures of a zone are None, and these lower bounds remain."""

    area: str
    people_at_least: float = 0
    peak_density_at_least: float | None = None
    coverage: float = 0  # the share of its floor that is seen now
    uncovered_m2: float = 0  # that no camera ever sees
    cameras: list[str] = field(default_factory=list)
    blind_cameras: list[str] = field(default_factory=list)
    detail: str | None = None  # what is not known, in words
    counted_at: float | None = None  # the Unix time to which its cameras' pictures were brought
    v: int = 1


@dataclass(frozen=True, slots=True)
class FloorMap:
    """The pictures are PNG files in `data:` URLs, and cover `bounds`."""

    bounds: tuple[float, float, float, float]  # left, top, width and height, in metres
    heat: str
    blind: str  # white where the cameras should see, and do not
    blind_cameras: list[str]
    disagreements: list[str]
    arrows: list[tuple[float, float, float, float]] = field(default_factory=list)  # x and y, and their speeds in m/s
    v: int = 1


AREA_STATUS, FLOOR_MAP = TypeAdapter(AreaStatus), TypeAdapter(FloorMap)
AREA_FIELDS = (*ZONE_FIELDS, "people_at_least", "peak_density_at_least", "coverage", "counted_at")


def area_reading_json(status: AreaStatus, time: float) -> dict[str, Any]:
    figures = {name: getattr(status, name) for name in AREA_FIELDS}
    rounded = {name: round(value, 3) if isinstance(value, float) else value for name, value in figures.items()}
    cameras = {"cameras": len(status.cameras), "cameras_up": len(status.cameras) - len(status.blind_cameras)}
    return {"v": 1, "area": status.area, "time": round(time, 3), **rounded, **cameras}


def publish_areas(
    redis: Redis, statuses: Iterable[AreaStatus], maps: Mapping[str, FloorMap], time: float, history: int
) -> None:
    with redis.pipeline(transaction=False) as pipeline:
        for status in statuses:
            set_briefly(pipeline, keys.area_status(status.area), AREA_STATUS.dump_json(status), FRESH_FOR_S)
            reading = json.dumps(area_reading_json(status, time))
            pipeline.xadd(keys.area_readings(status.area), {"json": reading}, maxlen=history)
        for plan, floor_map in maps.items():
            set_briefly(pipeline, keys.floor_map(plan), FLOOR_MAP.dump_json(floor_map), FRESH_FOR_S)
        pipeline.execute()


def recent_area_readings(redis: Redis, area: str, seconds: float) -> list[dict[str, Any]]:
    return recent_entries(redis, keys.area_readings(area), seconds)


def published_areas(redis: Redis, areas: Iterable[str]) -> list[AreaStatus]:
    names = [keys.area_status(area) for area in areas]
    return [AREA_STATUS.validate_json(status) for status in (redis.mget(names) if names else []) if status]


def published_map(redis: Redis, plan: str) -> FloorMap | None:
    return FLOOR_MAP.validate_json(stored) if (stored := redis.get(keys.floor_map(plan))) else None
