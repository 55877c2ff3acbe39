"""Carrying zeep's SOAP messages over our own HTTP client, which has Digest logins, pinning and the shared back-off."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

import requests
import zeep
from lxml import etree
from zeep.wsse.username import UsernameToken

from ingest.address import Address
from ingest.errors import Fault, SourceError
from ingest.net.http import HttpClient, chunks, whole
from ingest.net.tls import Trust

MAX_ANSWER_BYTES = 16 * 2**20
ENVELOPE = re.compile(rb"<(\w+:)?Envelope\b")
NOT_AUTHORIZED = re.compile(rb"Fault\b.*(Not ?Authori[sz]ed|FailedAuthentication)", re.DOTALL | re.IGNORECASE)


class NoOnvifError(SourceError):
    def __init__(self) -> None:
        super().__init__(
            Fault.NOT_FOUND, "it does not answer ONVIF; turn that on in its settings, or give a stream's URL"
        )


class SoapTransport(zeep.Transport):
    """A device asks for a WS-Security token, for HTTP Digest, or for either (ONVIF Core, 5.9)."""

    def __init__(self, address: Address, trust: Trust) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.clock_offset: timedelta | None = None  # the device's clock less ours; until it is set, no token is sent
        self._client, self._login = HttpClient(address, trust), address.login
        self._client.session.allow_basic = False  # until it has answered as a camera does

    def post_xml(self, address: str, envelope: Any, headers: dict[str, str]) -> requests.Response:
        if self._login and self.clock_offset is not None:
            created = datetime.now(UTC) + self.clock_offset
            username, password = self._login.username, self._login.password
            UsernameToken(username, password, use_digest=True, created=created, zulu_timestamp=True).apply(envelope, {})
            self._client.session.login_in_request = True
        response = self._client.request(address, headers, etree.tostring(envelope, encoding="utf-8"))
        content = whole(chunks(response), MAX_ANSWER_BYTES)
        if NOT_AUTHORIZED.search(content) and self.clock_offset is not None:
            session = self._client.session
            raise session.refused() if self._login else session.no_login_error(session.origin)
        if not ENVELOPE.search(content):
            raise NoOnvifError
        self._client.session.allow_basic = True
        answer = requests.Response()
        answer.status_code, answer._content = response.status, content
        return answer
