"""What the console draws over a camera's picture, in picture coordinates."""

from pydantic import BaseModel

from crowdgauge.config.camera import CameraConfig

Outline = list[tuple[float, float]]


class ZoneOutline(BaseModel):
    """A floor zone has two outlines: where its people stand, and where their heads are counted."""

    name: str
    outline: Outline
    heads: Outline | None = None


class LineOutline(BaseModel):
    name: str
    ends: Outline


class Outlines(BaseModel):
    zones: list[ZoneOutline]
    masks: list[Outline]
    doubts: list[str]
    lines: list[LineOutline]
    motion: bool  # the camera measures it


def outlines(camera: CameraConfig, motion: bool) -> Outlines:
    zones = []
    for name, zone in camera.zones.items():
        if zone.floor and camera.calibration:
            solved = camera.calibration.solve()
            feet, heads = solved.outline(zone.floor, 0), solved.outline(zone.floor)
            zones.append(ZoneOutline(name=name, outline=feet.round(4).tolist(), heads=heads.round(4).tolist()))
        else:
            zones.append(ZoneOutline(name=name, outline=list(zone.polygon or ())))
    solved_if_any = camera.calibration.solve() if camera.calibration else None
    lines = [LineOutline(name=name, ends=line.in_picture(solved_if_any)) for name, line in camera.lines.items()]
    masks = [list(mask) for mask in camera.masks]
    return Outlines(zones=zones, masks=masks, doubts=camera.doubts(), lines=lines, motion=motion)
