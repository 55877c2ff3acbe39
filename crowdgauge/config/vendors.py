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
        "axis-media/media.amp?camera={channel}", "axis-media/media.amp?camera={channel}&resolution=1280x720"
    ),
    "hanwha": StreamPaths("{index}/profile2/media.smp", "{index}/profile3/media.smp"),
    "reolink": StreamPaths("h264Preview_{channel:02}_main", "h264Preview_{channel:02}_sub"),
}
HANWHA_RECORDER = StreamPaths("LiveChannel/{index}/media.smp", "LiveChannel/{index}/media.smp/profile=3", 558)
HANWHA_RECORDER_MODEL = re.compile(r"\b([ALPQSWX]RN|HR[DX]|SRD)-?\d", re.IGNORECASE)
MAX_CAMERA_CHANNELS = 5  # a camera with four sensors and a PTZ head
BRANDS = {"hik": "hikvision", "hilook": "hikvision", "hiwatch": "hikvision", "amcrest": "dahua", "wisenet": "hanwha"}
BRANDS |= {"techwin": "hanwha"} | {vendor: vendor for vendor in VENDORS}
# The part of a main stream's path that names it, and what stands there for the smaller streams.
SUBSTREAMS = [
    (r"(?<=/Streaming/Channels/)(\d+)01\b", (r"\g<1>02", r"\g<1>03")),
    (r"(?<=[?&]subtype=)0\b", ("1", "2")),
    (r"(Preview_\d+)_main\b", (r"\1_sub",)),
    (r"/profile2(?=/media\.smp)", ("/profile3",)),
    (r"/LiveChannel/\d+/media\.smp$", (r"\g<0>/profile=3",)),
    (r"/axis-media/media\.amp$", (r"\g<0>?resolution=1280x720",)),
    (r"/axis-media/media\.amp\?(?!.*resolution=).+", (r"\g<0>&resolution=1280x720",)),
]


def substream_paths(main_path: str) -> list[str]:
    for pattern, replacements in SUBSTREAMS:
        if match := re.search(pattern, main_path, re.IGNORECASE):
            return [main_path[: match.start()] + match.expand(each) + main_path[match.end() :] for each in replacements]
    return []


def vendor_in(text: str) -> str | None:
    words = re.findall("[a-z]+", text.lower())
    return next((vendor for brand, vendor in BRANDS.items() if any(word.startswith(brand) for word in words)), None)


def stream_url(paths: StreamPaths, host: str, port: int | None, channel: int, substream: bool) -> str:
    path = (paths.sub if substream else paths.main).format(channel=channel, index=channel - 1)
    port = port or paths.port
    return f"rtsp://{host}{f':{port}' if port else ''}/{path}"
