"""Signing in and out."""

import threading
import time
from collections import deque
from typing import Annotated

from fastapi import APIRouter, Body, Request, Response

from crowdgauge.config.live import LiveConfig
from crowdgauge.console.access import Access
from crowdgauge.console.accounts import Account, by_password, by_token
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.responses import RefusalError, Route

MAX_FAILURES, WITHIN_S = 5, 60
Typed = Annotated[str, Body(max_length=1000)]


def sign_in_routes(config: LiveConfig, access: Access, activity: ActivityLog) -> APIRouter:
    routes = APIRouter(route_class=Route)
    failures = deque[tuple[float, str]](maxlen=10_000)
    hashing = threading.Lock()  # it takes a core, which counting needs, and a queue would take the server's threads

    def with_password(name: str, password: str) -> Account | None:
        now = time.monotonic()
        if sum(tried == name and now - at < WITHIN_S for at, tried in failures.copy()) >= MAX_FAILURES:
            raise RefusalError(429, "Too many wrong passwords for this name. Try again in a minute.")
        if not hashing.acquire(timeout=1):
            raise RefusalError(429, "Others are signing in. Try again.")
        try:
            if not (account := by_password(config.site.console, name, password)):
                failures.append((now, name))
            return account
        finally:
            hashing.release()

    @routes.post("/login", status_code=204)
    def login(request: Request, response: Response, token: Typed = "", name: Typed = "", password: Typed = "") -> None:
        account = by_token(config.site.console, token.strip()) if token else with_password(name.strip(), password)
        if not account:
            raise RefusalError(401, "That token is not right." if token else "That name or password is not right.")
        access.sign_in(account, request, response)
        activity.record(account.name, "signed in")

    @routes.post("/logout", status_code=204)
    def logout(request: Request, response: Response) -> None:
        access.sign_out(request, response)

    return routes
