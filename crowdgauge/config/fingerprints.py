"""Checksums by which settings are known again. None is long enough, where a secret goes in, to give it away."""

from counting.bundle import checksum
from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.destinations import Destination
from crowdgauge.config.site import Site

SECRET_DIGITS, DIGITS = 4, 16
SAMPLED_CAMERAS = 16


def of_address(camera: CameraConfig) -> str:
    return digest(str(camera.address), of_stream(camera))


def of_stream(camera: CameraConfig) -> str:
    """Its path may hold a password."""
    return checksum(f"{camera.address}{camera.address.path_as_typed}".encode())[:SECRET_DIGITS]


def of_outline(camera: CameraConfig, zone: str) -> str:
    drawn = camera.zones.get(zone)
    return digest(drawn and (drawn.polygon, drawn.floor))


def of_setup(camera: CameraConfig, zone: str) -> str:
    """All that decides what a zone reads, for a given crowd and model."""
    calibration = camera.calibration and camera.calibration.model_dump(include={"size", "height", "points"})
    return digest(of_address(camera), of_outline(camera, zone), camera.masks, calibration, camera.given_pixels)


def of_destination(destination: Destination) -> str:
    return checksum(destination.url.get_secret_value().encode())[:SECRET_DIGITS]


def of_site(site: Site) -> str:
    """What every worker of one site has in common."""
    cameras = [
        (name, zone, of_setup(camera, zone), alerts.model_dump_json())
        for name, camera in site.cameras.items()
        for zone, alerts in camera.zone_alerts.items()
    ]
    return digest(sorted(cameras), [of_destination(destination) for destination in site.destinations.values()])


def sample_of_cameras(site: Site) -> frozenset[str]:
    """The lowest checksums, so that two editions of a large site choose mostly the same cameras."""
    return frozenset(sorted({of_address(camera) for camera in site.cameras.values()})[:SAMPLED_CAMERAS])


def digest(*parts: object) -> str:
    return checksum(repr(parts).encode())[:DIGITS]
