"""Requests to a camera's web server."""

import http.client
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPResponse
from http.cookiejar import CookieJar
from urllib.request import Request

from ingest.address import Address, Origin
from ingest.errors import Fault, SourceError, network_error, status_error
from ingest.net.session import Session
from ingest.net.tls import Trust, dial

READ_TIMEOUT_S = 12  # an HLS segment may take ten seconds to appear
CHUNK_BYTES = 65536
USUAL_HEADERS = {"User-Agent": "crowdgauge", "Accept": "*/*", "Cache-Control": "no-cache", "Connection": "close"}


class HttpClient:
    def __init__(self, address: Address, trust: Trust) -> None:
        self.session, self._trust, self._cookies = Session(address), trust, CookieJar()

    def get(self, url: str, start: int = 0, end: int | None = None) -> HTTPResponse:
        """A successful response, whose `url` is the one that answered. `start` and `end` choose a range of bytes."""
        headers = {"Range": f"bytes={start}-{end - 1 if end else ''}"} if start or end else {}
        response = self.request(url, headers)
        if response.status not in (200, 206):
            response.close()
            raise status_error(response.status)
        if response.headers.get_content_maintype() == "multipart":
            response.length = None  # some cameras state the length of the first picture, or 0
        return response

    def request(self, url: str, headers: Mapping[str, str], body: bytes | None = None) -> HTTPResponse:
        def authenticated(url: str) -> HTTPResponse:
            request = Request(url, body, USUAL_HEADERS | dict(headers))
            target = "/" + request.selector.removeprefix("/")
            send = partial(self._send, request, target)
            return self.session.authenticated(Origin.of(url), request.get_method(), target, send)

        url, response = self.session.follow(url, authenticated)
        response.url = url
        return response

    def _send(self, request: Request, target: str, login: dict[str, str]) -> HTTPResponse:
        origin = Origin.of(request.full_url)
        self._cookies.add_cookie_header(request)
        headers = {"Host": request.host, **dict(request.header_items()), **login}
        # The response keeps the socket open until it is closed itself.
        with dial(origin, self._trust) as connected, _as_source_errors():
            connected.settimeout(READ_TIMEOUT_S)
            connection = HTTPConnection(origin.host, origin.port)
            connection.sock = connected
            connection.request(request.get_method(), target, request.data, headers)
            response = connection.getresponse()
        self._cookies.extract_cookies(response, request)
        return response


def chunks(response: HTTPResponse) -> Iterator[bytes]:
    """The body, as it arrives."""
    with response, _as_source_errors():
        while chunk := response.read1(CHUNK_BYTES):
            yield chunk


def whole(body: Iterator[bytes], max_bytes: int) -> bytes:
    content = bytearray()
    for chunk in body:
        content += chunk
        if len(content) > max_bytes:
            raise SourceError(Fault.UNREADABLE, f"the camera's answer is longer than {max_bytes >> 20} MB")
    return bytes(content)


@contextmanager
def _as_source_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise network_error(error) from None
    except http.client.IncompleteRead:
        raise network_error(ConnectionResetError()) from None
    except http.client.HTTPException as error:
        is_rtsp = str(error).startswith("RTSP/")
        cause = "this port is an RTSP server's; start the URL with rtsp://" if is_rtsp else "its answer is not HTTP"
        raise SourceError(Fault.NOT_FOUND, cause) from None
