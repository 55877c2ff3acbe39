"""Who may use the console, and who may read its metrics. A change to the config applies to the next request."""

import ipaddress
import time
from collections.abc import Callable
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request, Response

from counting.bundle import checksum
from crowdgauge.config.console import Role
from crowdgauge.config.site import Site
from crowdgauge.console.accounts import LOCAL, Account, accounts, by_token, is_token
from crowdgauge.console.responses import RefusalError
from crowdgauge.console.sessions import IDLE_S, Sessions

CLOSED = "The console is closed to other machines until the config has a user or console.admin_token."


class Access:
    """With no logins, only this machine's own user gets in. With any, everyone needs one."""

    def __init__(self, site: Callable[[], Site]) -> None:
        self._site, self._sessions = site, Sessions(site().data_dir)
        self._cookie = f"crowdgauge-{checksum(bytes(site().data_dir.absolute()))[:8]}"  # ports share a host's cookies

    def account(self, request: Request) -> Account:
        self.refuse_other_pages(request)
        console = self._site().console
        if not console.has_logins:
            if self._is_local(request):
                return LOCAL
            raise RefusalError(403, CLOSED)
        if account := by_token(console, _bearer(request)):
            return account
        session = request.cookies.get(self._cookie)
        if session and (resumed := self._sessions.resume(session, accounts(console), time.time())):
            account, request.state.renewed = resumed
            return account
        raise RefusalError(401, "Sign in first.", "name" if console.users else "token")

    def scraper(self, request: Request) -> None:
        console, given = self._site().console, _bearer(request)
        is_open = self._is_local(request) or not (console.has_logins or console.scrape_token)
        if not (is_open or is_token(given, console.scrape_token) or by_token(console, given)):
            raise RefusalError(401, "Send the config's console.scrape_token as a bearer token.")

    def sign_in(self, account: Account, request: Request, response: Response) -> None:
        self._sessions.end(request.cookies.get(self._cookie, ""), time.time())
        self._set_cookie(self._sessions.start(account, time.time()), request, response)

    def sign_out(self, request: Request, response: Response) -> None:
        self._sessions.end(request.cookies.get(self._cookie, ""), time.time())
        response.delete_cookie(self._cookie)

    def renew_cookie(self, request: Request, response: Response) -> None:
        if getattr(request.state, "renewed", False) and "set-cookie" not in response.headers:
            self._set_cookie(request.cookies[self._cookie], request, response)

    def refuse_other_pages(self, request: Request) -> None:
        """A browser that says where a request comes from is believed, whatever a proxy has made of the Host."""
        own_hosts = request.headers.get("host"), urlsplit(self._site().console_url).netloc
        origin = request.headers.get("origin")
        if fetched_from := request.headers.get("sec-fetch-site"):
            foreign = fetched_from not in ("same-origin", "none")
        else:
            foreign = origin is not None and origin.partition("://")[2] not in own_hosts
        if foreign:
            raise RefusalError(403, "Requests from other web pages are refused.")

    def _set_cookie(self, session: str, request: Request, response: Response) -> None:
        page = request.headers.get("origin") or request.headers.get("referer") or self._site().console_url
        secure = page.startswith("https")
        response.set_cookie(self._cookie, session, IDLE_S, httponly=True, samesite="strict", secure=secure)

    def _is_local(self, request: Request) -> bool:
        """Checking the Host stops a web page whose own name has been pointed at 127.0.0.1."""
        proxied = "x-forwarded-for" in request.headers or "forwarded" in request.headers
        return _is_loopback(self._site().listen.host) and _is_loopback(request.url.hostname) and not proxied


def _signed_in(request: Request) -> Account:
    access: Access = request.app.state.access
    return access.account(request)


Viewer = Annotated[Account, Depends(_signed_in)]


def needs(role: Role) -> Callable[[Account], Account]:
    def check(account: Viewer) -> Account:
        if not account.may(role):
            raise RefusalError(403, f"This needs the {role} role.")
        return account

    return check


Operator = Annotated[Account, Depends(needs("operator"))]
Admin = Annotated[Account, Depends(needs("admin"))]


def _bearer(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False
