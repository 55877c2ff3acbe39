"""A spreadsheet's list of cameras, as config entries."""

import contextlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from counting.errors import InputError
from crowdgauge.config.camera_row import (
    LEVELS,
    AskDevice,
    NoStreamError,
    NotACameraError,
    address_in,
    channel_in,
    entry,
)
from crowdgauge.config.sheet import Sheet, read_sheet

HEADINGS = {
    "name": ("name", "cameraname", "channelname", "camera?", "devicename?"),
    "url": ("url", "rtsp", "rtspurl", "rtspaddress", "streamurl", "streamaddress", "cameraurl", "uri"),
    "host": ("host", "hostname?", "ip", "ipaddress", "ipv4address", "address?"),
    "vendor": ("vendor", "brand", "make", "manufacturer"),
    "model": ("model", "devicemodel"),
    "type": ("type", "devicetype"),
    "port": ("port",),
    "rtsp port": ("rtspport",),
    "channel": ("channel", "channelno", "channelnumber", "ch"),
    "stream": ("stream", "streamtype"),
    "username": ("username", "user", "login"),
    "password": ("password", "pass", "pwd"),
    "group": ("group",),
    "rotate": ("rotate",),
    "aspect": ("aspect",),
    **{level: tuple(level + word for word in ("", "limit", "people", "threshold", "level")) for level in LEVELS},
}


class Remark(NamedTuple):
    text: str
    missed: bool = False  # a row that may be a camera was left out, or a change to one


def read_camera_list(
    path: Path, ask: AskDevice | None = None, remark: Callable[[Remark], None] = lambda _: None
) -> dict[str, dict[str, Any]]:
    """A mistake in any row refuses the list. A row that gives no stream is left out with a remark.

    A device of no known vendor is asked for its stream by `ask`.
    """
    sheet = read_sheet(path, HEADINGS, lambda found: "name" in found and bool({"url", "host"} & found), ("password",))
    if sheet is None:
        raise InputError(f'{path}: no row of headings; it needs "name", and either "url" or "host"')
    cameras: dict[str, dict[str, Any]] = {}
    left_out, highest_channels = [], _highest_channels(sheet)
    for line, row in sheet.rows:
        name = " ".join(row.get("name", "").split())
        try:
            settings = entry(row, highest_channels[address_in(row)], ask)
            if not name:
                raise ValueError("the name is empty")
            if name in cameras:
                raise ValueError(f'"{name}" is in the list twice')
            cameras[name] = settings
        except NotACameraError as error:
            left_out.append(Remark(f'{path}:{line}: "{name}" is not a camera, and is left out: {error}'))
        except NoStreamError as error:
            left_out.append(Remark(f'{path}:{line}: {error}; "{name}" is left out', missed=True))
        except ValueError as error:
            raise InputError(f"{path}:{line}: {error}") from None
    if not cameras:
        raise InputError("\n".join([*(each.text for each in left_out), f"{path}: no cameras below the headings"]))
    if sheet.ignored:
        remark(Remark(f"{path}: these columns are ignored: {', '.join(sheet.ignored)}"))
    for each in left_out:
        remark(each)
    return cameras


def _highest_channels(sheet: Sheet) -> Counter[str]:
    highest = Counter[str]()
    for _, row in sheet.rows:
        with contextlib.suppress(ValueError):  # which is reported in its row's turn
            highest[address_in(row)] = max(highest[address_in(row)], channel_in(row) or 0)
    return highest
