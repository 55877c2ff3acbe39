"""Finding a camera's stream addresses from its host and a login."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from counting.formats import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from ingest.address import HOST, Address, parse_address
from ingest.errors import Fault, SourceError
from ingest.masking import masked_path, without_password
from ingest.net.http_source import HttpSource
from ingest.net.tls import Trust

if TYPE_CHECKING:
    from ingest.net.onvif import Stream


def resolve(text: str, username: str | None, password: str | None, trust: Trust) -> tuple[Address, list[Stream]]:
    """The stream that a user means. For a host or a web page, that is the first of those that the device offers."""
    asked_at = device_url(text)
    address = parse_address(asked_at or text, username, password)
    if not asked_at and not _is_home_page(address, trust):
        return address, []
    streams = find_streams(address, trust)
    return with_login_of(address, streams[0].url), streams


def masked_url(device: Address, url: str) -> str:
    address = with_login_of(device, url)
    return address.shown + masked_path(address)


def device_url(text: str) -> str | None:
    """The URL at which to ask, if `text` is a bare host or an ONVIF service's address, and so no stream's."""
    text = text.strip()
    if "://" in text:
        return text if re.match(r"https?://[^/]+/onvif/device", text, re.IGNORECASE) else None
    is_file = Path(text).exists() or Path(text).suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES
    return f"http://{text}" if HOST.fullmatch(text) and not is_file else None


def find_streams(device: Address, trust: Trust) -> list[Stream]:
    """`device` is an http:// or https:// address. Each URL works with the same login, and does not hold it."""
    from ingest.net.onvif import ask_for_streams  # zeep takes a while to load

    try:
        return [replace(stream, url=_without_password(stream.url, device)) for stream in ask_for_streams(device, trust)]
    except SourceError as error:
        raise SourceError(error.fault, f"{device}: {error}") from None


def with_login_of(device: Address, url: str) -> Address:
    login = device.login
    return parse_address(url, login.username, login.password) if login else parse_address(url)


def _is_home_page(address: Address, trust: Trust) -> bool:
    """A few cameras serve their video at the root."""
    if not address.scheme.startswith("http") or address.path_as_typed.strip("/"):
        return False
    try:
        HttpSource(address, trust, lambda: False).close()
    except SourceError as error:
        if error.fault is not Fault.NOT_FOUND:
            raise SourceError(error.fault, f"{address}: {error}") from None
        return True
    return False


def _without_password(url: str, device: Address) -> str:
    """Some recorders write the login into the address."""
    address = with_login_of(device, url)
    return address.shown + without_password(address.path_as_typed, address.login)
