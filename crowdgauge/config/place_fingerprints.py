"""Checksums by which areas, and what cameras report to them, are known again."""

from crowdgauge.config import fingerprints
from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.places import Places


def of_view(camera: CameraConfig) -> str:
    """All that decides where on its plan a camera puts a person."""
    return fingerprints.digest(
        camera.calibration and camera.calibration.model_dump(), camera.masks, camera.input_pixels
    )


def of_placement(places: Places, camera: str) -> str:
    """Where a camera hangs on its plan, and which cells it could see if it had no masks or walls."""
    calibration = places.cameras[camera].calibration
    assert calibration and calibration.plan
    window = places.footprints[calibration.plan][camera].view.window
    return fingerprints.digest(calibration.model_dump(include={"plan", "size", "height", "points"}), *window)


def of_outline(places: Places, area: str) -> str:
    """What an area is, whatever it, its plan and its parts are called."""
    parts = (
        fingerprints.digest(
            fingerprints.of_address(camera := places.cameras[part.camera]), fingerprints.of_outline(camera, part.name)
        )
        if part.camera
        else fingerprints.digest(places.areas[part.name].floor)
        for part in places.parts[area]
    )
    return fingerprints.digest(places.areas[area].floor is None, sorted(parts))


def of_setup(places: Places, area: str) -> str:
    """All that decides what an area reads, for a given crowd and model."""
    plans = {places.areas[part.name].plan for part in places.parts[area] if not part.camera}
    walls = sorted(places.plans[plan].walls for plan in plans if plan)
    cameras = sorted(fingerprints.of_setup(places.cameras[camera], "all") for camera in places.area_cameras[area])
    return fingerprints.digest(of_outline(places, area), cameras, walls)
