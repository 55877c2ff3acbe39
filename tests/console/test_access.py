"""Who may use the console and its API."""

import pytest
from fastapi import Request

from crowdgauge.config.site import site_from
from crowdgauge.console.access import Access
from crowdgauge.console.responses import RefusalError
from tests.console import api_types
from tests.console.station import TOKENS, answer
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
