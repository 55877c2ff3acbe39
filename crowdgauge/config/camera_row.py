"""One row of a list of cameras, as a config entry. A mistake in it is a ValueError."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from crowdgauge.config import vendors
from crowdgauge.config.editing import Reference
from crowdgauge.config.sheet import Row
from ingest.address import HOST, parse_address
from ingest.aspect import parse_aspect

LEVELS = ("warning", "critical")
WEB_PORTS = (80, 443, 8080, 8443)
VENDOR_PORTS = (8000, 9000, 37777)  # of Hikvision's, Reolink's and Dahua's own protocols, which their tools list
ADDRESS = re.compile(r"(?:(?P<scheme>\w+)://)?(?P<authority>[^/?#]*)(?P<path>.*)", re.DOTALL)
WEB_PAGE = re.compile(r"/*(#.*)?|/[^?]*\.(s?html?|asp)([?#].*)?|/onvif/device\w*", re.IGNORECASE)
RECORDER = re.compile(r"\b([ndx]vr|recorder)\b", re.IGNORECASE)
OTHER_DEVICE = re.compile(
    r"\b(switch|router|server|workstation|pc|monitor|decoder|keyboard|ups|printer|speaker|access point|access control"
    r"|(door )?controller|(card )?reader|alarm panel|nas|storage)\b",
    re.IGNORECASE,
)
CAMERA = re.compile("cam|ipc|dome|bullet|ptz", re.IGNORECASE)

AskDevice = Callable[[str, Row, int | None, bool], str]  # its web address, row, channel, substream -> the stream's URL


class NotACameraError(Exception):
    """The row is a heading, a total, or another kind of device."""


class NoStreamError(Exception):
    """The row may well be a camera, but its stream is unknown."""


@dataclass(frozen=True, slots=True)
class Device:
    host: str
    port: int | None  # of RTSP
    web_url: str


def entry(row: Row, highest_channel: int, ask: AskDevice | None) -> dict[str, Any]:
    """`highest_channel` is the highest that the list has for this row's address."""
    settings: dict[str, Any] = {"url": _url(row, highest_channel, ask)}
    if parse_address(settings["url"], row.get("username", "viewer"), row.get("password", "any")).scheme == "file":
        raise ValueError("the URL must start with rtsp:// or http://")
    for key in ("username", "password"):
        if key in row:
            settings[key] = Reference(row[key]) if re.fullmatch(r"\$\{\w+\}", row[key]) else row[key]
    if "aspect" in row:
        settings["aspect"] = re.sub(r"^(\d+):0?(\d+):00$", r"\1:\2", row["aspect"])  # a spreadsheet makes 16:9 a time
        parse_aspect(settings["aspect"])
    settings |= {key: row[key] for key in ("group", "rotate") if key in row}
    if limits := {level: {"people": _people(row, level)} for level in LEVELS if level in row}:
        settings["alerts"] = limits
    return settings


def address_in(row: Row) -> str:
    return row.get("url") or row.get("host", "")


def channel_in(row: Row) -> int | None:
    return _whole(row, "channel", prefix=r"(?:(?:channel|ch|cam|[ad])\W*)?")


def _url(row: Row, highest_channel: int, ask: AskDevice | None) -> str:
    address, kind, channel = address_in(row), row.get("type", ""), channel_in(row)
    if OTHER_DEVICE.search(kind) and not (CAMERA.search(kind) or RECORDER.search(kind)):
        raise NotACameraError(f'its type is "{kind}"')
    if not address and (channel or "vendor" in row):
        raise NoStreamError("it has no address")
    if not address:
        raise NotACameraError("it has no address")
    if not (device := _device(address, row)):
        return address
    if not channel and RECORDER.search(f"{kind} {row.get('name')}") and highest_channel:
        raise NotACameraError("it is the recorder of other rows")
    if not channel and (RECORDER.search(kind) or highest_channel > 1):
        raise NoStreamError("its device has several channels, and the row names none")
    if (stream := row.get("stream", "main").lower().removesuffix("stream").strip(" -")) not in ("main", "sub"):
        raise ValueError('the stream is "main" or "sub"')
    described = " ".join(row.get(column, "") for column in ("vendor", "model", "type"))
    if not (vendor := vendors.vendor_in(described)):
        if ask:
            return ask(device.web_url, row, channel, stream == "sub")
        raise NoStreamError(f"give a url, or a host and one of these vendors: {', '.join(vendors.VENDORS)}")
    is_recorder = RECORDER.search(described) or vendors.HANWHA_RECORDER_MODEL.search(described)
    paths = vendors.VENDORS[vendor]
    if vendor == "hanwha" and (is_recorder or device.port == 558 or highest_channel > vendors.MAX_CAMERA_CHANNELS):
        paths = vendors.HANWHA_RECORDER
    return vendors.stream_url(paths, device.host, device.port, channel or 1, stream == "sub")


def _device(address: str, row: Row) -> Device | None:
    """None if the address is a stream's own, and not that of a device or of its web page."""
    parts = ADDRESS.fullmatch(address)
    assert parts
    scheme = (parts["scheme"] or "").lower()
    if _is_stream(scheme, parts["authority"], parts["path"], row):
        return None
    if not (match := HOST.fullmatch(parts["authority"])) or (not scheme and parts["path"].strip("/")):
        raise ValueError("the host is neither an IP address nor a name")
    host = match["host"]
    if re.fullmatch(r"[\d.]+", host):  # with zeros in front, as lists are padded for sorting, it would be read as octal
        host = ".".join(str(int(part)) for part in host.split("."))
    own_port = int(match["port"] or 0)
    if scheme.startswith("http"):
        web_url, port = f"{scheme}://{host}" + (f":{own_port}" if own_port else ""), _whole(row, "port")
    else:
        port = _whole(row, "port") or own_port
        web_url = f"http://{host}" + (f":{port}" if port and port % 1000 != 554 and port not in VENDOR_PORTS else "")
    return Device(host, _whole(row, "rtsp port") or (None if port in WEB_PORTS + VENDOR_PORTS else port), web_url)


def _is_stream(scheme: str, authority: str, path: str, row: Row) -> bool:
    describes_device = "vendor" in row or "channel" in row
    if not scheme:
        return "url" in row and bool(path.strip("/"))
    if not scheme.startswith("http"):
        return scheme != "rtsp" or bool(path.strip("/")) or not describes_device or "@" in authority
    if not WEB_PAGE.fullmatch(path):
        return True
    return "url" in row and not describes_device and "onvif" not in path  # some cameras serve MJPEG at the root


def _people(row: Row, level: str) -> str:
    text = re.sub(r"(?<=\d)['\u2019\s](?=\d{3})|\s*(people|persons|pax)$", "", row[level].lower())
    if re.fullmatch(r"\d+[.,]\d{3}", text):
        raise ValueError(f'the {level} limit "{text}" could be thousands or a fraction; write it with digits alone')
    if not (match := re.fullmatch(r"0*([1-9]\d{0,5})([.,]0{1,2})?", text)):
        advice = "a limit in people per m² needs a calibration, so set it in the console"
        raise ValueError(f'the {level} limit must be a whole number of people, not "{row[level]}"; {advice}')
    return match[1]


def _whole(row: Row, column: str, prefix: str = "") -> int | None:
    if column not in row:
        return None
    if not (match := re.fullmatch(rf"{prefix}0*([1-9]\d{{0,4}})([.,]0{{1,2}})?", row[column], re.IGNORECASE)):
        raise ValueError(f'the {column} must be a whole number from 1, not "{row[column]}"')
    return int(match[1])
