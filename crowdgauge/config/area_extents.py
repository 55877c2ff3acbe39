"""How large an area is, and how much of it its cameras see."""

from dataclasses import dataclass

from crowdgauge.config.places import Places


@dataclass(frozen=True, slots=True)
class AreaExtent:
    area_m2: float | None  # None for a sum with the zone of a camera that has no calibration
    uncovered_m2: float  # that no camera sees
    cameras: list[str]

    def __str__(self) -> str:
        size = (
            f"{self.area_m2:.1f} m², of which {1 - self.uncovered_m2 / self.area_m2:.0%} is seen; "
            if self.area_m2
            else ""
        )
        return f"{size}cameras: {', '.join(self.cameras) or 'none'}"


def describe_area(places: Places, area: str) -> AreaExtent:
    sizes = [places.floor_m2(part) for part in places.parts[area]]
    uncovered_m2 = sum(places.uncovered[part.name].area for part in places.parts[area] if not part.camera)
    area_m2 = None if None in sizes else round(sum(filter(None, sizes)), 2)
    return AreaExtent(area_m2, round(uncovered_m2, 2), places.area_cameras[area])
