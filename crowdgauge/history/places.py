"""The cameras, zones, lines and areas that a site has or has had. Each keeps its number through renames."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from crowdgauge.alerts.subjects import AreaSubject, CameraSubject, Subject, ZoneSubject
from crowdgauge.config import fingerprints, place_fingerprints
from crowdgauge.config.limits import Alerts
from crowdgauge.config.site import Site
from crowdgauge.history.database import Database

Kind = Literal["camera", "zone", "line", "area"]
NO_CAMERA = 0
RENAME_WITHIN_S = 86400  # later than this, an address that comes back under a new name is another camera


@dataclass(frozen=True, slots=True)
class Place:
    id: int
    kind: Kind
    camera: str | None
    zone: str | None
    area: str | None
    line: str | None
    added: float
    removed: float | None

    def __str__(self) -> str:
        return " / ".join(filter(None, (self.camera, self.zone, self.area, self.line)))

    @property
    def names(self) -> dict[str, str | None]:
        return {"camera": self.camera, "zone": self.zone, "area": self.area, "line": self.line}

    @property
    def subject(self) -> Subject:
        if self.area:
            return AreaSubject(self.area)
        return ZoneSubject(self.camera or "", self.zone) if self.zone else CameraSubject(self.camera or "")

    def alerts_in(self, site: Site) -> Alerts:
        """Its limits in today's config."""
        if self.removed is None and self.zone and (camera := site.cameras.get(self.camera or "")):
            return camera.zone_alerts.get(self.zone, Alerts())
        if self.removed is None and self.area in site.areas and self.area:
            return site.areas[self.area].alerts
        return Alerts()


def stored_places(database: Database) -> dict[int, Place]:
    """Under their latest names: areas first, then each camera with its zones and lines, and removed ones last."""
    rows = database.execute(
        """SELECT own.id, own.kind, own.name, camera.name, own.added, own.removed
        FROM places own LEFT JOIN places camera ON camera.id = own.camera
        ORDER BY own.removed IS NOT NULL, own.kind != 'area', coalesce(camera.id, own.id), own.id"""
    )
    places = {}
    for id, kind, name, camera, added, removed in rows:
        names = {"camera": camera, "zone": None, "area": None, "line": None} | {kind: name}
        places[id] = Place(id, kind, added=added, removed=removed, **names)
    return places


class Directory:
    """Finds a place by its name, or by a former one, since readings and events may arrive after a rename."""

    def __init__(self, database: Database) -> None:
        self.places = stored_places(database)
        self._ids = {tuple(key): place for *key, place in database.execute("SELECT * FROM names")}

    def find(self, kind: Kind, name: str, camera: int = NO_CAMERA) -> int | None:
        return self._ids.get((kind, camera, name))

    def of_subject(self, database: Database, subject: Subject, now: float) -> int | None:
        """One that the history has never had is added as a removed place. A drill has none."""
        match subject:
            case AreaSubject(area):
                return self._find_or_add(database, "area", area, NO_CAMERA, now)
            case CameraSubject(camera):
                return self._find_or_add(database, "camera", camera, NO_CAMERA, now)
            case ZoneSubject(camera, zone):
                parent = self._find_or_add(database, "camera", camera, NO_CAMERA, now)
                return self._find_or_add(database, "zone", zone, parent, now)
        return None

    def _find_or_add(self, database: Database, kind: Kind, name: str, camera: int, now: float) -> int:
        if (kind, camera, name) not in self._ids:
            row = (kind, camera, name, now, now)
            [id] = database.execute("INSERT INTO places VALUES (NULL, ?, ?, ?, '', ?, ?) RETURNING id", row).fetchone()
            database.execute("INSERT INTO names VALUES (?, ?, ?, ?)", (kind, camera, name, id))
            self._ids[kind, camera, name], self.places = id, stored_places(database)
        return int(self._ids[kind, camera, name])


@dataclass(frozen=True, slots=True)
class _Row:
    id: int
    name: str
    identity: str
    removed: float  # infinite while it is in the config


def follow_config(database: Database, site: Site, now: float, only: Collection[str] | None = None) -> Directory:
    """A place with a new name is the same if its camera's address, or its outline, is. `only` names cameras."""
    stored: dict[tuple[Kind, int], list[_Row]] = {}
    for id, kind, camera, name, identity, _, removed in database.execute("SELECT * FROM places"):
        stored.setdefault((kind, camera), []).append(_Row(id, name, identity, math.inf if removed is None else removed))
    database.execute("UPDATE places SET removed = ? WHERE removed IS NULL", (now,))

    def follow(kind: Kind, camera: int, identities: Mapping[str, str]) -> dict[str, int]:
        ids = _matches(stored.get((kind, camera), []), identities, now)
        for name, identity in identities.items():
            [ids[name]] = database.execute(
                """INSERT INTO places VALUES (?, ?, ?, ?, ?, ?, NULL) ON CONFLICT (id)
                DO UPDATE SET name = excluded.name, identity = excluded.identity, removed = NULL RETURNING id""",
                (ids.get(name), kind, camera, name, identity, now),
            ).fetchone()
            database.execute("REPLACE INTO names VALUES (?, ?, ?, ?)", (kind, camera, name, ids[name]))
        return ids

    addresses = {
        name: fingerprints.of_address(camera) for name, camera in site.cameras.items() if only is None or name in only
    }
    for name, id in follow("camera", NO_CAMERA, addresses).items():
        camera = site.cameras[name]
        follow("zone", id, {zone: fingerprints.of_outline(camera, zone) for zone in camera.shapes})
        follow("line", id, {line: fingerprints.digest(each.floor, each.picture) for line, each in camera.lines.items()})
    areas = [area for area in site.areas if only is None or not set(only).isdisjoint(site.places.area_cameras[area])]
    follow("area", NO_CAMERA, {area: place_fingerprints.of_outline(site.places, area) for area in areas})
    return Directory(database)


def _matches(rows: list[_Row], identities: Mapping[str, str], now: float) -> dict[str, int]:
    ids = {row.name: row.id for row in rows if row.removed == math.inf and row.name in identities}
    taken = set(ids.values())
    free = sorted((row for row in rows if row.id not in taken), key=lambda row: -row.removed)
    tests: list[Callable[[_Row, str], bool]] = [
        lambda row, name: row.identity == identities[name] and now - row.removed < RENAME_WITHIN_S,
        lambda row, name: row.name == name,
    ]
    for is_same in tests:
        for name in [name for name in identities if name not in ids]:
            if candidates := [row for row in free if is_same(row, name)]:
                row = max(candidates, key=lambda row: row.name == name)
                ids[name] = row.id
                free.remove(row)
    return ids
