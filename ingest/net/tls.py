"""Connecting to a camera, and making sure over TLS that it is the same camera as before."""

import hashlib
import logging
import re
import socket
import ssl
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Protocol

from ingest.address import Origin
from ingest.errors import Fault, SourceError, network_error

log = logging.getLogger(__name__)

CONNECT_TIMEOUT_S = 8
PUBLIC_CA = "public-ca"  # pinned in place of a fingerprint, since such certificates are renewed every few weeks


class Pins(Protocol):
    """The fingerprint that each `host:port` has shown. A dict will do."""

    def get(self, origin: str, /) -> str | None: ...

    def __setitem__(self, origin: str, fingerprint: str, /) -> None: ...


@dataclass(frozen=True, slots=True)
class Trust:
    """A certificate must have the `fingerprint`, or be signed by the CA, or else be the one that was seen first."""

    pins: Pins = field(default_factory=dict[str, str])
    fingerprint: str | None = None
    ca_file: Path | None = None


class CertificateChangedError(SourceError):
    def __init__(self, origin: Origin, fingerprint: str) -> None:
        super().__init__(
            Fault.CERTIFICATE,
            "its certificate has changed, so no login was sent; if the camera was reset or replaced, accept the new "
            f"one with: crowdgauge cameras trust {origin} {fingerprint}",
        )
        self.origin, self.fingerprint = origin, fingerprint


def parse_fingerprint(text: str) -> str:
    """As we print it, or as browsers and `openssl x509 -fingerprint -sha256` do."""
    digits = re.sub(r"^sha-?256( fingerprint)?[:=]|[:\s]", "", text.strip().lower())
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise ValueError("expected a certificate's SHA-256 fingerprint, which has 64 hexadecimal digits")
    return f"sha256:{digits}"


def dial(origin: Origin, trust: Trust) -> socket.socket:
    """Always directly, whatever proxy the environment names. Nothing has been sent when a certificate is refused."""
    try:
        return _trusted(origin, trust) if origin.tls else _connect(origin)
    except ssl.SSLCertVerificationError as error:
        cause = f"ca_file does not vouch for its certificate ({error.verify_message}), so no login was sent"
        raise SourceError(Fault.CERTIFICATE, cause) from None
    except OSError as error:
        raise network_error(error) from None


def _trusted(origin: Origin, trust: Trust) -> ssl.SSLSocket:
    if trust.ca_file and not trust.fingerprint:
        return _handshake(origin, _context_for(trust.ca_file))
    expected = trust.fingerprint or trust.pins.get(str(origin))
    connection, shown = _identify(origin, try_public_cas=expected in (None, PUBLIC_CA))
    if expected is None:
        log.info("%s: trusting its certificate from now on (%s)", origin, shown)
        trust.pins[str(origin)] = shown
    elif shown != expected:
        connection.close()
        if trust.fingerprint:
            raise SourceError(Fault.CERTIFICATE, f"its certificate is {shown}, not the config's; no login was sent")
        raise CertificateChangedError(origin, shown)
    return connection


def _identify(origin: Origin, try_public_cas: bool) -> tuple[ssl.SSLSocket, str]:
    if try_public_cas:
        try:
            return _handshake(origin, _public_context()), PUBLIC_CA
        except ssl.SSLError, ConnectionResetError:
            pass  # most cameras sign their own
    connection = _handshake(origin, _pinning_context())
    return connection, f"sha256:{hashlib.sha256(connection.getpeercert(binary_form=True) or b'').hexdigest()}"


def _connect(origin: Origin) -> socket.socket:
    return socket.create_connection((origin.host, origin.port), CONNECT_TIMEOUT_S)


def _handshake(origin: Origin, context: ssl.SSLContext) -> ssl.SSLSocket:
    return context.wrap_socket(_connect(origin), server_hostname=origin.host)


def _context_for(ca_file: Path) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        context.load_verify_locations(ca_file)
    except OSError:
        raise SourceError(Fault.CERTIFICATE, f"ca_file {ca_file} is missing, or holds no PEM certificate") from None
    return context


_public_context = cache(ssl.create_default_context)


@cache
def _pinning_context() -> ssl.SSLContext:
    """Cameras outlive their TLS versions and key sizes, and the other choice is no encryption at all."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.minimum_version = ssl.TLSVersion.MINIMUM_SUPPORTED
    context.options |= ssl.OP_LEGACY_SERVER_CONNECT
    context.set_ciphers("HIGH:!aNULL:!PSK:!SRP:@SECLEVEL=0")
    return context
