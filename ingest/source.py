"""All that a feed needs to know about its camera. A camera is connected again when this changes."""

from dataclasses import dataclass, field

from ingest.address import Address
from ingest.net.tls import Trust


@dataclass(frozen=True, slots=True)
class Source:
    address: Address
    trust: Trust = field(default_factory=Trust)
    rotate: int = 0  # degrees, clockwise
    aspect: float | None = None  # the scene's width over its height, whatever the stream says
    gpu: bool = False
    trust_stamps: bool = True  # its time stamps can tell that it is late
