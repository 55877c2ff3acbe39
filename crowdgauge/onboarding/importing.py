"""Adding to a config those cameras of a list that it lacks."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.camera_list import Remark, read_camera_list
from crowdgauge.config.camera_row import LEVELS, AskDevice, NoStreamError
from crowdgauge.config.document import parse_document, read_bytes
from crowdgauge.config.editing import add_cameras
from crowdgauge.config.loading import validate
from crowdgauge.config.pins import PinFolder
from crowdgauge.config.sheet import Row
from crowdgauge.config.site import Site
from crowdgauge.onboarding.streams import find_streams
from ingest.address import Address, parse_address
from ingest.errors import SourceError
from ingest.net.tls import Trust

if TYPE_CHECKING:
    from ingest.net.onvif import Stream


def import_list(file: Path, config: Path, remark: Callable[[Remark], None]) -> list[str]:
    """The names that were added. A camera that the config has already is never changed."""
    site = _site(config)
    listed = read_camera_list(file, _over_onvif(site), remark)
    renamed = {_stream(camera.address): name for name, camera in site.cameras.items() if name not in listed}
    new, names_by_stream = {}, defaultdict(list)
    for name, settings in listed.items():
        stream = _stream(parse_address(settings["url"], "viewer", "any"))
        names_by_stream[stream].append(name)
        if name in site.cameras:
            if differences := _differences(site.cameras[name], settings, stream):
                remark(Remark(f'"{name}" is left as it is in {config}, where these differ: {differences}', missed=True))
        elif stream in renamed:
            remark(Remark(f'"{name}" is left out: {config} has its stream already, as "{renamed[stream]}"'))
        else:
            new[name] = settings
    for names in names_by_stream.values():
        if len(names) > 1 and new.keys() & names:
            remark(Remark(f"{file}: these show one and the same stream: {', '.join(names)}"))
    if new:
        add_cameras(config, new)
    return list(new)


def _site(config: Path) -> Site:
    """A config may be new, or have no cameras yet."""
    document = parse_document(read_bytes(config) if config.exists() else b"", config)
    if isinstance(data := document.data or {}, dict):
        document = replace(document, data=data | {"cameras": data.get("cameras") or {}})
    return validate(document, Site, geometry=False)


def _stream(address: Address) -> object:
    return address.shown if address.scheme == "file" else (address.origin, address.path_as_typed)


def _differences(camera: CameraConfig, settings: Mapping[str, Any], stream: object) -> str:
    found = ["url"] if _stream(camera.address) != stream else []
    if "password" in settings and _expanded(settings["password"]) != camera.password.get_secret_value():
        found.append("password")
    for level in (level for level in LEVELS if level in settings.get("alerts", {})):
        limit = getattr(camera.alerts, level)
        if not limit or limit.people != float(settings["alerts"][level]["people"]):
            found.append(level)
    return ", ".join(found)


def _over_onvif(site: Site) -> AskDevice:
    defaults = site.defaults
    trust = Trust(PinFolder(site.data_dir), defaults.fingerprint, defaults.ca_file)

    @cache  # a recorder has a row for each channel, and is asked once
    def streams_of(device: Address) -> list[Stream] | SourceError:
        try:
            return find_streams(device, trust)
        except SourceError as error:
            return error

    def ask(web_url: str, row: Row, channel: int | None, substream: bool) -> str:
        username = _expanded(row.get("username", "")) or defaults.username
        password = _expanded(row.get("password", "")) or defaults.password.get_secret_value()
        streams = streams_of(parse_address(web_url, username, password))
        if isinstance(streams, SourceError):
            raise NoStreamError(f"its vendor is not known, so it was asked over ONVIF: {streams}")
        if not channel and streams[-1].channel > 1:
            raise NoStreamError(f"it has {streams[-1].channel} channels, and the row names none")
        if not (urls := [stream.url for stream in streams if stream.channel == (channel or 1)]):
            raise NoStreamError(f"it offers no stream on channel {channel}")
        return urls[1] if substream and len(urls) > 1 else urls[0]

    return ask


def _expanded(text: str) -> str:
    reference = re.fullmatch(r"\$\{(\w+)\}", text)
    return os.environ.get(reference[1], "") if reference else text
