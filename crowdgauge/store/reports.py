"""What a camera that has a part in an area tells the coordinator, and how fast the coordinator wants it counted."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import IntFlag
from math import ceil

import numpy as np
from pydantic import TypeAdapter
from redis import Redis

from counting.geometry.floor_grids import FloorGrid
from counting.geometry.zones import ZoneReading
from counting.motion import floor as floor_motion
from crowdgauge.store import keys
from crowdgauge.store.readings import FRESH_FOR_S, set_briefly

LAYERS = ("people", "missed", "hidden")


class Demand(IntFlag):
    """What a camera's areas ask of it."""

    NONE = 0
    ATTENTION = 1  # more readings could change a level
    PRIORITY = 2  # an alert stands


@dataclass(frozen=True, slots=True, eq=False)
class CameraReport:
    time: float  # of its picture, in Unix seconds; it tells one report from the next
    taken: float  # the same moment on this process's monotonic clock
    lasts_s: float  # after that, the camera is blind
    view: str  # a checksum of the calibration with which the grid was made
    floor: FloorGrid | None = None  # from a camera on a plan
    zones: Mapping[str, ZoneReading] = field(default_factory=dict)  # from one whose zones are in a sum


@dataclass(frozen=True, slots=True)
class _Header:
    """One line of JSON. The layers that it names follow it, as little-endian 32-bit floats."""

    time: float
    ttl_s: float  # the key's time to live at the moment of the picture. No two machines' clocks need agree
    lasts_s: float
    view: str
    zones: Mapping[str, ZoneReading]
    layers: list[str]
    sound: bool
    motion_bytes: int | None = None  # that come last
    v: int = 1


_HEADER = TypeAdapter(_Header)


def publish_reports(redis: Redis, reports: Mapping[str, CameraReport | None], now: float) -> None:
    """None takes a blind camera's report back, so that its neighbours take over at once."""
    with redis.pipeline(transaction=False) as pipeline:
        for camera, report in reports.items():
            if report and (left_s := ceil(report.taken + report.lasts_s - now)) > 0:
                set_briefly(pipeline, keys.report(camera), _packed(report, left_s + now - report.taken), left_s)
            else:
                pipeline.delete(keys.report(camera))
        pipeline.execute()


def published_reports(redis: Redis, cameras: Collection[str], now: float) -> dict[str, CameraReport]:
    with redis.pipeline() as pipeline:
        pipeline.mget(names := [keys.report(camera) for camera in cameras])
        for name in names:
            pipeline.pttl(name)
        stored, *left_ms = pipeline.execute()
    found = zip(cameras, stored, left_ms, strict=True)
    return {camera: _unpacked(value, now + left / 1000) for camera, value, left in found if value}


def publish_demands(redis: Redis, demands: Mapping[str, Demand]) -> None:
    with redis.pipeline(transaction=False) as pipeline:
        set_briefly(pipeline, keys.DEMANDS, json.dumps({"v": 1, "cameras": demands}).encode(), FRESH_FOR_S)
        pipeline.execute()


def published_demands(redis: Redis) -> dict[str, Demand] | None:
    """None while the coordinator is away."""
    if not (stored := redis.get(keys.DEMANDS)):
        return None
    return {camera: Demand(demand) for camera, demand in json.loads(stored)["cameras"].items()}


def _packed(report: CameraReport, ttl_s: float) -> bytes:
    layers = {name: layer for name in LAYERS if (layer := getattr(report.floor, name, None)) is not None}
    sound = report.floor is not None and report.floor.sound
    header = _Header(report.time, ttl_s, report.lasts_s, report.view, report.zones, list(layers), sound)
    body = [layer.astype("<f4").tobytes() for layer in layers.values()]
    if report.floor and report.floor.motion is not None:
        body.append(floor_motion.packed(report.floor.motion))
        header = replace(header, motion_bytes=len(body[-1]))
    return b"".join([_HEADER.dump_json(header), b"\n", *body])


def _unpacked(stored: bytes, expires: float) -> CameraReport:
    line, _, body = stored.partition(b"\n")
    header = _HEADER.validate_json(line)
    report = CameraReport(header.time, expires - header.ttl_s, header.lasts_s, header.view, None, header.zones)
    if not header.layers:
        return report
    end = len(body) - (header.motion_bytes or 0)
    layers = np.frombuffer(body[:end], "<f4").reshape(len(header.layers), -1)
    grid = FloorGrid(sound=header.sound, **dict(zip(header.layers, layers, strict=True)))
    motion = None if header.motion_bytes is None else floor_motion.unpacked(body[end:], grid.people)
    return replace(report, floor=replace(grid, motion=motion))
