"""Who may use the console and its API."""

import pytest
from fastapi import Request

from crowdgauge.config.site import site_from
from crowdgauge.console.access import Access
from crowdgauge.console.accounts import Account
from crowdgauge.console.responses import RefusalError
from tests.console import api_types
from tests.console.station import PASSWORD, TOKENS, answer
from tests.support.processes import wait_for
from tests.support.product import Site

NEW_CAMERA = {"name": "x", "url": "rtsp://127.0.0.1:99999/s", "password": "hunter2"}  # never valid, so never contacted


def test_on_loopback_other_web_pages_are_kept_out(tmp_path, camera):
    with Site(tmp_path, {"cameras": {"c": camera.url}}) as site:
        wait_for(lambda: answer(site, "/api/picture?camera=c") == 200)
        assert answer(site, "/api/picture?camera=c", Host=f"rebound.example:{site.port}") == 403
        assert answer(site, "/api/picture?camera=c", Sec_Fetch_Site="cross-site") == 403
        assert answer(site, "/api/site", X_Forwarded_For="192.0.2.9") == 403
        assert answer(site, "/api/cameras", NEW_CAMERA, Origin="http://other.example") == 403
        assert answer(site, "/api/cameras", {}, Content_Length=str(10**9)) == 413
        for body in (NEW_CAMERA, {"password": "hunter2"}):
            assert (answer(site, "/api/cameras", body, Origin=site.url), b"hunter2" in site.said) == (400, False)


def test_tokens_give_their_roles_and_metrics_stay_open_on_loopback(tmp_path, camera):
    viewer, admin = ({"Authorization": f"Bearer {token}"} for token in TOKENS.values())
    login = {"url": camera.url, "username": "me", "password": "hunter2"}
    with Site(tmp_path, {"cameras": {"c": login}, "console": TOKENS}) as site:
        assert [answer(site, path) for path in ("/metrics", "/healthz", "/api/site", "/api/picture?camera=c")] == [
            200,
            200,
            401,
            401,
        ]
        assert [
            answer(site, "/api/site", **each)
            for each in (viewer, {"Authorization": "Bearer x"}, {"Cookie": "crowdgauge="})
        ] == [200, 401, 401]
        assert [answer(site, "/api/settings?camera=c", **each) for each in (viewer, admin)] == [403, 200]
        assert b"hunter2" not in site.said


def test_on_any_other_address_the_console_starts_closed():
    request = Request({"type": "http", "path": "/", "headers": [(b"host", b"localhost:8470")]})
    assert Access(lambda: site_from({"cameras": {}})).account(request).role == "admin"
    with pytest.raises(RefusalError, match="admin_token"):
        Access(lambda: site_from({"listen": "0.0.0.0:8470", "cameras": {}})).account(request)


def test_the_pages_types_are_those_of_the_api():
    assert api_types.FILE.read_text() == api_types.declarations(), "run: python -m tests.console.api_types"


def test_every_route_needs_a_login_and_only_those_for_watching_are_open_to_a_viewer(station):
    station.use({"cameras": {}})
    assert answer(station, "/api/login", {"name": "vic", "password": PASSWORD}) == 204
    viewer, allowed = {"Cookie": station.headers["set-cookie"].partition(";")[0]}, set()
    assert "Max-Age=43200" in station.headers["set-cookie"]
    for path, operations in api_types.description()["paths"].items():
        for method in operations if path.startswith("/api/") and path not in ("/api/login", "/api/logout") else ():
            body = {"nothing": 0} if method == "post" else None
            assert answer(station, path, body) == 401, path
            if answer(station, path, body, **viewer) != 403:
                allowed.add((method, path.removeprefix("/api/")))
    assert {method for method, _ in allowed} == {"get"}
    assert ("get", "site") in allowed
    assert not {path for _, path in allowed} & {"settings", "connection", "users", "activity", "frames/picture"}


def test_through_a_proxy_metrics_and_targets_take_the_scrape_token_and_it_opens_nothing_else(station):
    station.use({"cameras": {}, "console": TOKENS | {"scrape_token": "a-scrape-token-0123"}})
    outside, scraper = {"X_Forwarded_For": "192.0.2.9"}, {"Authorization": "Bearer a-scrape-token-0123"}
    paths = ("/metrics", "/targets", "/healthz", "/api/site")
    assert [answer(station, path, **outside) for path in paths] == [401, 401, 200, 401]
    assert [answer(station, path, **outside, **scraper) for path in paths] == [200, 200, 200, 401]


def test_a_name_that_is_only_typed_cannot_pass_for_a_users():
    assert Account("viewer token", "operator").signature("ada") == "ada (viewer token)"
    assert Account("olga", "operator", named=True).signature("ada") == "olga"


def test_guessing_a_password_is_slowed(station):
    statuses = [answer(station, "/api/login", {"name": "nobody", "password": f"guess {n}"}) for n in range(6)]
    assert statuses == [401] * 5 + [429]
