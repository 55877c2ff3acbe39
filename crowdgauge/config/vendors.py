"""Where each vendor's devices serve their streams."""

import re
from typing import NamedTuple


class StreamPaths(NamedTuple):
    """`channel` counts from 1, and `index` from 0."""

    main: str
    sub: str
    port: int | None = None


VENDORS = {
    "hikvision": StreamPaths("Streaming/Channels/{channel}01", "Streaming/Channels/{channel}02"),
    "dahua": StreamPaths("cam/realmonitor?channel={channel}&subtype=0", "cam/realmonitor?channel={channel}&subtype=1"),
    "axis": StreamPaths(
        "axis-media/media.amp?camera={channel}", "axis-media/media.amp?camera={channel}&resolution=640x360"
    ),
    "hanwha": StreamPaths("{index}/profile2/media.smp", "{index}/profile3/media.smp"),
    "reolink": StreamPaths("h264Preview_{channel:02}_main", "h264Preview_{channel:02}_sub"),
}
HANWHA_RECORDER = StreamPaths("LiveChannel/{index}/media.smp", "LiveChannel/{index}/media.smp/profile=3", 558)
HANWHA_RECORDER_MODEL = re.compile(r"\b([ALPQSWX]RN|HR[DX]|SRD)-?\d", re.IGNORECASE)
MAX_CAMERA_CHANNELS = 5  # a camera with four sensors and a PTZ head
BRANDS = {"hik": "hikvision", "hilook": "hikvision", "hiwatch": "hikvision", "amcrest": "dahua", "wisenet": "hanwha"}
BRANDS |= {"techwin": "hanwha"} | {vendor: vendor for vendor in VENDORS}


def vendor_in(text: str) -> str | None:
    words = re.findall("[a-z]+", text.lower())
    return next((vendor for brand, vendor in BRANDS.items() if any(word.startswith(brand) for word in words)), None)


def stream_url(paths: StreamPaths, host: str, port: int | None, channel: int, substream: bool) -> str:
    path = (paths.sub if substream else paths.main).format(channel=channel, index=channel - 1)
    port = port or paths.port
    return f"rtsp://{host}{f':{port}' if port else ''}/{path}"
