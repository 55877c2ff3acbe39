"""What is kept to play an incident back: density maps, the outline of the empty scene, and perhaps stills."""

import io
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image
from redis import Redis

from counting.geometry.polygons import Polygon
from counting.pictures import to_jpeg
from crowdgauge.config.places import Part, plan_of
from crowdgauge.config.site import Site
from crowdgauge.history.database import Database
from crowdgauge.history.incidents import Incident
from crowdgauge.history.places import Directory, Place
from crowdgauge.store import maps

BEFORE_S, AFTER_S = 300, 60
EVERY_MAP_FOR_S, SPARSE_S = 1800, 10  # an alert that stands all day would otherwise fill the quota
STILL_EVERY_S, STILL_SIDE = 10, 640
SETTLED_AFTER_S = 20
MAX_CAMERAS = 32  # of an area


@dataclass(frozen=True, slots=True)
class Pictures:
    """By a camera's name. Each gives None if it has nothing yet."""

    outline: Callable[[str], bytes | None]
    still: Callable[[str], bytes | None]  # a JPEG, with the masked parts greyed


@dataclass(frozen=True, slots=True)
class Footage:
    """Rows for the tables of the same names."""

    scenes: list[tuple[str, int, bytes | None, str]]
    maps: list[tuple[int, int, bytes]]
    stills: list[tuple[int, int, bytes]]

    def store(self, database: Database) -> None:
        database.executemany(
            """INSERT INTO scenes VALUES (?, ?, ?, ?)
            ON CONFLICT (incident, camera) DO UPDATE SET outline = coalesce(outline, excluded.outline)""",
            self.scenes,
        )
        database.executemany("INSERT OR IGNORE INTO maps VALUES (?, ?, ?)", self.maps)
        database.executemany("INSERT OR IGNORE INTO stills VALUES (?, ?, ?)", self.stills)


def window(incident: Incident, now: float) -> tuple[float, float]:
    return incident.began - BEFORE_S, min(now, incident.ended + AFTER_S) if incident.ended else now


class FootageCollector:
    """After a restart it takes again what Redis still holds, and the database drops what it has already."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._cursors: dict[tuple[str, str], bytes] = {}  # by incident and camera
        self._outlined: set[tuple[str, str]] = set()
        self._finished: set[str] = set()
        self._still_at: dict[str, float] = {}

    def unfinished(self, recent: Sequence[Incident]) -> list[Incident]:
        self._finished &= {incident.id for incident in recent}
        wanted = [each for each in recent if each.level != "unknown" and each.id not in self._finished]
        ids = {incident.id for incident in wanted}
        self._cursors = {key: cursor for key, cursor in self._cursors.items() if key[0] in ids}
        self._outlined = {key for key in self._outlined if key[0] in ids}
        return wanted

    def collect(
        self, redis: Redis, site: Site, directory: Directory, incidents: Iterable[Incident], now: float
    ) -> Footage:
        footage = Footage([], [], [])
        for incident in incidents:
            place, (_, end) = directory.places[incident.place], window(incident, now)
            for name in cameras_of(place, site):
                camera, key = directory.find("camera", name), (incident.id, name)
                assert camera
                footage.maps.extend((camera, *each) for each in self._new_maps(redis, incident, name, now))
                if key not in self._outlined:
                    outline = self._pictures.outline(name)
                    footage.scenes.append((incident.id, camera, outline, json.dumps(zone_outlines(site, name, place))))
                    self._outlined |= {key} if outline else set()
                if site.history.stills and end == now and (still := self._new_still(name, now)):
                    footage.stills.append((camera, int(now), still))
            if now > end + SETTLED_AFTER_S:
                self._finished.add(incident.id)
        return footage

    def _new_maps(self, redis: Redis, incident: Incident, camera: str, now: float) -> list[tuple[int, bytes]]:
        cursor = self._cursors.get((incident.id, camera))
        entries: Any = redis.xrange(maps.key(camera), min=b"(" + cursor if cursor else "-")
        if entries:
            self._cursors[incident.id, camera] = entries[-1][0]
        start, end = window(incident, float("inf"))
        timed = ((int(float(fields[b"time"])), fields[b"png"]) for _, fields in entries)
        return [
            (time if time < incident.began + EVERY_MAP_FOR_S else time - time % SPARSE_S, png)
            for time, png in timed
            if start <= time <= end
        ]

    def _new_still(self, camera: str, now: float) -> bytes | None:
        if abs(now - self._still_at.get(camera, 0)) < STILL_EVERY_S:
            return None
        self._still_at[camera] = now
        if not (jpeg := self._pictures.still(camera)):
            return None
        with Image.open(io.BytesIO(jpeg)) as picture:
            picture.thumbnail((STILL_SIDE, STILL_SIDE))
            return to_jpeg(np.asarray(picture), 75)


def cameras_of(place: Place, site: Site) -> list[str]:
    if place.area:
        return site.places.area_cameras.get(place.area, [])[:MAX_CAMERAS]
    return [place.camera] if place.camera and place.camera in site.cameras else []


def zone_outlines(site: Site, camera_name: str, place: Place) -> list[Polygon]:
    """Where the place lies in this camera's picture. The whole picture has no outline."""
    camera, outlines = site.cameras[camera_name], []
    for part in site.places.parts[place.area] if place.area else [Part(place.camera, place.zone or "")]:
        zone = camera.zones.get(part.name) if part.camera == camera_name else None
        on_its_plan = part.camera is None and site.areas[part.name].plan == plan_of(camera)
        floor = site.areas[part.name].floor if on_its_plan else zone and zone.floor
        if floor and camera.calibration:
            outlines.append(tuple((float(x), float(y)) for x, y in camera.calibration.solve().outline(floor)))
        elif zone and zone.polygon:
            outlines.append(zone.polygon)
    return [outline for outline in outlines if outline]
