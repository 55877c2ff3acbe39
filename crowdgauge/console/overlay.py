"""What the console draws over a camera's picture, in picture coordinates."""

from pydantic import BaseModel

from crowdgauge.config.camera import CameraConfig

Outline = list[tuple[float, float]]


class ZoneOutline(BaseModel):
    """A floor zone has two outlines: where its people stand, and where their heads are counted."""

    name: str
    outline: Outline
    heads: Outline | None = None


class Outlines(BaseModel):
    zones: list[ZoneOutline]
    masks: list[Outline]
    doubts: list[str]


def outlines(camera: CameraConfig) -> Outlines:
    zones = []
    for name, zone in camera.zones.items():
        if zone.floor and camera.calibration:
            solved = camera.calibration.solve()
            feet, heads = solved.outline(zone.floor, 0), solved.outline(zone.floor)
            zones.append(ZoneOutline(name=name, outline=feet.round(4).tolist(), heads=heads.round(4).tolist()))
        else:
            zones.append(ZoneOutline(name=name, outline=list(zone.polygon or ())))
    return Outlines(zones=zones, masks=[list(mask) for mask in camera.masks], doubts=camera.doubts())
