"""What RTSP and HTTP have in common: logging in, and following redirects without giving the login away."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from email.message import Message
from typing import Protocol
from urllib.parse import urljoin

from ingest.address import Address, Origin, request_url
from ingest.errors import Fault, SourceError, status_error
from ingest.net.auth import Challenge, best_challenge
from ingest.net.backoff import LoginBackoff, backoff_for

REDIRECTS = (301, 302, 303, 307, 308)
MAX_REDIRECTS = 8
MAX_TRIES = 3  # without a login, with one, and again if the nonce was stale


class Reply(Protocol):
    status: int

    @property
    def headers(self) -> Message: ...

    def close(self) -> None: ...


class Session:
    """For one attempt to read one camera."""

    def __init__(self, address: Address) -> None:
        self._address, self._login = address, address.login
        self.origin, self.allow_basic = address.origin, True
        self.backoff = backoff_for(address.origin, address.login) if address.login else LoginBackoff()
        self.backoff.check(time.monotonic())
        self.login_in_request = "{password}" in address.path_as_typed  # and not only in a header that we add
        self._challenges: dict[Origin, Challenge] = {}
        self._logged_in = False
        self._refused = False

    def follow[AnyReply: Reply](self, url: str, request: Callable[[str], AnyReply]) -> tuple[str, AnyReply]:
        """The URL that answered in the end, and its reply."""
        for _ in range(MAX_REDIRECTS):
            reply = request(url := self._checked(url))
            if reply.status not in REDIRECTS or not reply.headers["Location"]:
                return url, reply
            reply.close()
            url = urljoin(url, reply.headers["Location"].strip())
        raise SourceError(Fault.NOT_FOUND, "the camera redirects in a circle")

    def authenticated[AnyReply: Reply](
        self, origin: Origin, method: str, uri: str, send: Callable[[dict[str, str]], AnyReply]
    ) -> AnyReply:
        """`send` is given the headers to add. A wrong password is sent once, and no reply returned is a 401."""
        if self._refused:
            raise status_error(401)
        login = self._login if self._may_receive_login(origin) else None
        in_request = bool(login) and self.login_in_request and method != "OPTIONS"
        nonce_is_fresh = False
        for _ in range(MAX_TRIES):
            challenge = self._challenges.get(origin)
            headers = {"Authorization": challenge.authorization(login, method, uri)} if login and challenge else {}
            on_trial = bool(headers or in_request) and not self._logged_in
            with self.backoff.turn() if on_trial else nullcontext():
                reply = send(headers)
                if reply.status != 401:
                    if on_trial and reply.status < 400:
                        self.accepted()
                    return reply
                reply.close()
                if not login:
                    raise self.no_login_error(origin)
                offer = best_challenge(reply.headers.get_all("WWW-Authenticate", []))
                if offer and offer.scheme == "basic" and not self.allow_basic:
                    raise SourceError(Fault.LOGIN, "it asks for the password in the clear, and may not be a camera")
                nonce_has_aged = self._logged_in and not nonce_is_fresh  # few cameras say "stale" when it has
                if not (offer or headers or in_request):
                    raise SourceError(Fault.LOGIN, "the camera answered 401, and does not say how to log in")
                if not offer or (headers and not (offer.stale or nonce_has_aged)):
                    raise self.refused()
            self._challenges[origin], nonce_is_fresh = offer, True
        raise self.refused()

    def accepted(self) -> None:
        self._logged_in = True
        self.backoff.accepted(self._address.secret_url, time.monotonic())

    def refused(self) -> SourceError:
        self._refused = True
        self.backoff.refused(self._address.secret_url, time.monotonic())
        return status_error(401)

    def _may_receive_login(self, origin: Origin) -> bool:
        return origin.host == self.origin.host and (origin.tls or not self.origin.tls)

    def _checked(self, url: str) -> str:
        protocol = self._address.scheme.removesuffix("s")
        try:
            if url.lower().startswith((f"{protocol}://", f"{protocol}s://")) and Origin.of(url).host:
                return request_url(url)
        except ValueError:  # whose text may repeat the URL
            pass
        raise SourceError(Fault.NOT_FOUND, f"the camera points to something that is not an {protocol}:// address")

    def no_login_error(self, origin: Origin) -> SourceError:
        if self._may_receive_login(origin):
            return SourceError(Fault.LOGIN, "the camera asks for a login; give it a username and password")
        where = f"{origin} without TLS" if origin.host == self.origin.host else f"another host, {origin}"
        advice = "none was sent; if you trust it, give its address as the camera's url"
        return SourceError(Fault.LOGIN, f"the camera points to {where}, which asks for a login, and {advice}")
