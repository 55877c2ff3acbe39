"""Who may use the console."""

import hmac
import ipaddress
from typing import Literal
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from pydantic import SecretStr

from crowdgauge.config.site import Site

Role = Literal["viewer", "admin"]

COOKIE = "crowdgauge"


class Access:
    """With no tokens, only this machine's own user gets in. With any, everyone needs one."""

    def __init__(self, site: Site) -> None:
        tokens: dict[Role, SecretStr | None] = {"admin": site.console.admin_token, "viewer": site.console.viewer_token}
        self._tokens = {role: token.get_secret_value().encode() for role, token in tokens.items() if token}
        self._on_loopback = _is_loopback(site.listen.host)
        self._public_host = urlsplit(site.console_url).netloc

    def viewer(self, request: Request) -> Role:
        self.refuse_other_pages(request)
        if not self._tokens:
            proxied = "x-forwarded-for" in request.headers or "forwarded" in request.headers
            # Checking the Host stops a web page whose own name has been pointed at 127.0.0.1.
            if self._on_loopback and _is_loopback(request.url.hostname) and not proxied:
                return "admin"
            raise HTTPException(
                403, "The console is closed to other machines until console.admin_token is set in the config."
            )
        if "authorization" in request.headers:
            return self.role_of(request.headers["authorization"].removeprefix("Bearer "))
        cookie = request.cookies.get(COOKIE, "").encode()
        for role in self._tokens:
            if hmac.compare_digest(cookie, self.cookie_for(role).encode()):
                return role
        raise HTTPException(401, "Sign in with a viewer or admin token.")

    def admin(self, request: Request) -> None:
        if self.viewer(request) != "admin":
            raise HTTPException(403, "This needs the admin token.")

    def role_of(self, token: str) -> Role:
        for role, known in self._tokens.items():
            if hmac.compare_digest(token.encode(), known):
                return role
        raise HTTPException(401, "That token is not right.")

    def cookie_for(self, role: Role) -> str:
        return hmac.new(self._tokens[role], b"console session", "sha256").hexdigest()

    def refuse_other_pages(self, request: Request) -> None:
        origin = request.headers.get("origin")
        foreign = origin is not None and origin.partition("://")[2] not in (
            request.headers.get("host"),
            self._public_host,
        )
        if foreign or request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            raise HTTPException(403, "Requests from other web pages are refused.")


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
