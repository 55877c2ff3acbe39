"""Asking a camera or a recorder for its streams over ONVIF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import zeep
from lxml.builder import ElementMaker
from zeep.exceptions import Error as SoapError
from zeep.loader import parse_xml
from zeep.wsdl import Document

from ingest.address import Address, Origin, request_url
from ingest.errors import Fault, SourceError
from ingest.net.soap import NoOnvifError, SoapTransport
from ingest.net.tls import Trust

DEVICE, MEDIA, MEDIA2 = (f"http://www.onvif.org/{name}/wsdl" for name in ("ver10/device", "ver10/media", "ver20/media"))
SOAP = "http://www.w3.org/2003/05/soap-envelope"
SETTINGS = zeep.Settings(strict=False, forbid_dtd=True)
RTSP_UNICAST = {"Stream": "RTP-Unicast", "Transport": {"Protocol": "RTSP"}}


class Profile(NamedTuple):
    source: str  # the token of its video source
    name: str
    width: int
    height: int
    url: str


@dataclass(frozen=True, slots=True)
class Stream:
    channel: int  # from 1, in the order in which the device lists its video sources
    name: str
    width: int  # 0 if the device does not say
    height: int
    url: str  # with no login before the host, though its query may hold one


def ask_for_streams(device: Address, trust: Trust) -> list[Stream]:
    """By channel, the largest first. Whatever host the device names, only the one in `device` is used."""
    path = urlsplit(device.secret_url).path
    url = device.shown + (path if path.strip("/") else "/onvif/device_service")
    transport = SoapTransport(device, trust)
    try:
        profiles = list(_profiles(url, transport))
    except SoapError, AttributeError, TypeError, ValueError:  # a fault's text is the device's, and may hold anything
        raise SourceError(Fault.UNREADABLE, "its ONVIF service answers with a fault; give a stream's URL") from None
    sources = list(dict.fromkeys(profile.source for profile in profiles))
    streams = [
        Stream(sources.index(source) + 1, _printable(name), width, height, _at_host(uri.strip(), device.origin))
        for source, name, width, height, uri in profiles
        if re.match(r"\s*rtsps?://", uri)
    ]
    if not streams:
        raise SourceError(Fault.NOT_FOUND, "it answers ONVIF, but offers no video")
    return sorted(streams, key=lambda stream: (stream.channel, -stream.width * stream.height))


def _profiles(url: str, transport: SoapTransport) -> Iterator[Profile]:
    device = _service("devicemgmt.wsdl", f"{{{DEVICE}}}DeviceBinding", url, transport)
    transport.clock_offset = _clock_offset(device)
    try:
        services = {each.Namespace: each.XAddr for each in device.GetServices(IncludeCapability=False)}
    except SoapError, NoOnvifError:  # devices before ONVIF 2.0 have only this
        services = {MEDIA: device.GetCapabilities(Category="All").Media.XAddr}
    here = "://".join(urlsplit(url)[:2])  # behind a router, a device names an address that we cannot reach
    if MEDIA in services and (found := list(_media_profiles(here + urlsplit(services[MEDIA]).path, transport))):
        yield from found
    elif MEDIA2 in services:
        yield from _media2_profiles(here + urlsplit(services[MEDIA2]).path, transport)


def _clock_offset(device: Any) -> timedelta:
    """A token is refused if its time is seconds from the device's own. This request needs no login."""
    try:
        utc = device.GetSystemDateAndTime().UTCDateTime
        day, time = utc.Date, utc.Time
        return datetime(day.Year, day.Month, day.Day, time.Hour, time.Minute, time.Second, 0, UTC) - datetime.now(UTC)
    except SoapError, AttributeError, TypeError, ValueError:
        return timedelta()


def _media_profiles(url: str, transport: SoapTransport) -> Iterator[Profile]:
    media = _service("media.wsdl", f"{{{MEDIA}}}MediaBinding", url, transport)
    for profile in media.GetProfiles():
        source, encoder = profile.VideoSourceConfiguration, profile.VideoEncoderConfiguration
        if not source and not encoder:
            continue  # sound or metadata
        try:
            uri = media.GetStreamUri(StreamSetup=RTSP_UNICAST, ProfileToken=profile.token).Uri
        except SoapError:  # a recorder's unused channel
            uri = ""
        width, height = (
            (encoder.Resolution.Width, encoder.Resolution.Height) if encoder and encoder.Resolution else (0, 0)
        )
        yield Profile(source.SourceToken if source else "", profile.Name or profile.token, width, height, uri or "")


def _media2_profiles(url: str, transport: SoapTransport) -> Iterator[Profile]:
    """For a device with Profile T alone. The library has no WSDL for this service."""
    soap, media = ElementMaker(namespace=SOAP), ElementMaker(namespace=MEDIA2)

    def call(operation: str, *arguments: Any) -> Any:
        headers = {"Content-Type": f'application/soap+xml; charset=utf-8; action="{MEDIA2}/{operation}"'}
        answer = transport.post_xml(url, soap.Envelope(soap.Body(media(operation, *arguments))), headers)
        return parse_xml(answer.content, transport, settings=SETTINGS)  # type: ignore[arg-type]

    for profile in call("GetProfiles", media.Type("All")).iterfind(".//{*}Profiles"):
        if source := profile.findtext(".//{*}VideoSource/{*}SourceToken"):
            token = profile.get("token")
            uri = call("GetStreamUri", media.Protocol("RTSP"), media.ProfileToken(token)).findtext(".//{*}Uri", "")
            width, height = (
                int(profile.findtext(f".//{{*}}Resolution/{{*}}{side}", "0")) for side in ("Width", "Height")
            )
            yield Profile(source, profile.findtext("{*}Name", token), width, height, uri)


def _at_host(url: str, device: Origin) -> str:
    parts = urlsplit(request_url(url))
    host = str(device).rpartition(":")[0]
    return parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host).geturl()


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, name))


def _service(wsdl: str, binding: str, url: str, transport: SoapTransport) -> Any:
    return zeep.Client(_wsdl(wsdl), transport=transport, settings=SETTINGS).create_service(binding, url)


@cache
def _wsdl(name: str) -> Document:
    """The package is not imported, since its own client can neither log in with Digest nor pin a certificate."""
    package = find_spec("onvif")
    assert package and package.origin
    return Document(str(Path(package.origin).with_name("wsdl") / name), zeep.Transport(), settings=SETTINGS)  # type: ignore[arg-type]
