"""What an alert is about."""

import json
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ZoneSubject:
    camera: str
    zone: str

    def __str__(self) -> str:
        return f"{self.camera} / {self.zone}"


@dataclass(frozen=True, slots=True)
class CameraSubject:
    """Whether a camera can see."""

    camera: str

    def __str__(self) -> str:
        return self.camera


@dataclass(frozen=True, slots=True)
class AreaSubject:
    area: str

    def __str__(self) -> str:
        return self.area


@dataclass(frozen=True, slots=True)
class DrillSubject:
    def __str__(self) -> str:
        return "DRILL"


Subject = ZoneSubject | CameraSubject | AreaSubject | DrillSubject
DRILL = DrillSubject()


def subject_key(subject: Subject) -> str:
    """Its name in Redis and on disk. It is JSON, because a name may hold any separator."""
    match subject:
        case ZoneSubject(camera, zone):
            return json.dumps([camera, zone])
        case CameraSubject(camera):
            return json.dumps([camera, None])
        case AreaSubject(area):
            return json.dumps({"area": area})
        case DrillSubject():
            return json.dumps(["", "drill"])


def parse_subject(key: str | bytes) -> Subject:
    match json.loads(key):
        case {"area": area}:
            return AreaSubject(area)
        case ["", "drill"]:
            return DRILL
        case [camera, None]:
            return CameraSubject(camera)
        case [camera, zone]:
            return ZoneSubject(camera, zone)
    raise ValueError("not the subject of an alert")
