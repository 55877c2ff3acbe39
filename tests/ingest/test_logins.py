"""Logging in over RTSP and HTTP, and where a login may not go."""

import contextlib
import time

import pytest

from counting.pictures import to_jpeg
from ingest.address import Login
from ingest.errors import Fault, SourceError
from ingest.net.auth import best_challenge
from ingest.net.backoff import LoginBackoff
from tests.support import logins
from tests.support.cameras import TcpServer
from tests.support.clips import numbered_frames
from tests.support.logins import PASSWORD, USER, Guard
from tests.support.processes import wait_for
from tests.support.rtsp_camera import RtspCamera
from tests.support.watching import make_feed, more_frames, watching
from tests.support.web_camera import WebCamera

JPEG = to_jpeg(next(numbered_frames(1)))
OFFERS = [
    ["MD5", "SHA-256"],
    ["SHA-256", "MD5"],
    ["SHA-256", "Basic"],
    ["Basic", "SHA-256"],
    ["SHA-256"],
    ["SHA-256-sess"],
    ["SHA-512-256"],
    ["MD5"],
    ["Basic"],
]


@pytest.fixture(params=["rtsp", "http"])
def camera_with(request, pictures):
    return lambda guard: RtspCamera(pictures, guard) if request.param == "rtsp" else WebCamera(lambda *_: JPEG, guard)


@pytest.mark.parametrize("offers", OFFERS, ids=" ".join)
def test_each_offer_logs_in_and_a_wrong_password_is_tried_once(camera_with, offers):
    with camera_with(guard := Guard(*offers)) as camera:
        with watching(camera.url, USER, PASSWORD) as feed:
            assert more_frames(feed, 1)
        assert guard.bad == 0
        assert offers == ["Basic"] or not any(sent.startswith("Basic") for sent in guard.sent)
        assert "refused the username or password" in str(make_feed(camera.url, USER, "wrong").attempt())
        assert guard.bad == 1


@pytest.mark.parametrize("form", [{"qop": False}, {"one_header": True}], ids=str)
def test_older_and_joined_challenges_log_in(camera_with, form):
    with camera_with(Guard("SHA-256", "MD5", **form)) as camera, watching(camera.url, USER, PASSWORD) as feed:
        assert more_frames(feed, 1)


def test_a_camera_that_hangs_up_after_its_challenge_is_logged_in_to(pictures):
    with RtspCamera(pictures, Guard("MD5"), hangs_up=True) as camera, watching(camera.url, USER, PASSWORD) as feed:
        assert more_frames(feed, 1)


def test_a_long_password_logs_in(camera_with, monkeypatch):
    monkeypatch.setattr(logins, "PASSWORD", "#" * 100)
    with camera_with(Guard("MD5")) as camera, watching(camera.url, USER, "#" * 100) as feed:
        assert more_frames(feed, 1)


@pytest.mark.parametrize(
    ("algorithm", "response"),
    [
        ("MD5", "8ca523f5e9506fed4657c9700eebdbec"),
        ("SHA-256", "753927fa0e85d155564e2e272a28d1802ca10daf4496794697cf8db5856cb6c1"),
    ],
)
def test_the_examples_of_rfc_7616(algorithm, response, monkeypatch):
    monkeypatch.setattr("secrets.token_hex", lambda _: "f2/wE4q74E6zIJEtWaHKaf5wv/H5QzzpXusqGemxURZJ")
    nonce = "7ypf/xlj9XXwfDPEoM4URrv/xwf94BcCAzFZH4GiTo0v"
    offer = f'Digest realm="http-auth@example.org", qop="auth, auth-int", algorithm={algorithm}, nonce="{nonce}"'
    assert response in best_challenge([offer]).authorization(
        Login("Mufasa", "Circle of Life"), "GET", "/dir/index.html"
    )


def test_a_login_that_was_not_sent_is_not_called_wrong(camera_with):
    with camera_with(guard := Guard("SHA-1")) as camera:
        assert "no login was sent" in str(make_feed(camera.url, USER, PASSWORD).attempt())
        assert "give it a username and password" in str(make_feed(camera.url).attempt())
    assert guard.sent == []


@pytest.mark.parametrize("offer", ["MD5", "SHA-256"])
def test_eight_channels_of_a_recorder_try_a_wrong_password_once(camera_with, offer):
    with camera_with(guard := Guard(offer)) as recorder, contextlib.ExitStack() as stack:
        feeds = [stack.enter_context(watching(f"{recorder.url}/{n}", USER, "wrong")) for n in range(8)]
        wait_for(lambda: all(feed.problem.fault is Fault.LOGIN for feed in feeds))
        time.sleep(0.6)
        assert {str(feed.problem) for feed in feeds} == {"the camera refused the username or password"}
        with watching(f"{recorder.url}/1", USER, PASSWORD) as corrected:
            assert more_frames(corrected, 1)
    assert guard.bad == 1


def test_a_recorders_channels_all_come_back_when_it_takes_the_login_again(pictures, monkeypatch):
    monkeypatch.setattr("ingest.net.backoff.LOGIN_RETRIES_S", (0.5,))
    monkeypatch.setattr(logins, "PASSWORD", "changed")
    with RtspCamera(pictures, Guard("MD5")) as recorder, contextlib.ExitStack() as stack:
        feeds = [stack.enter_context(watching(f"{recorder.url}/{n}", USER, PASSWORD)) for n in range(3)]
        wait_for(lambda: all(feed.problem.fault is Fault.LOGIN for feed in feeds))
        monkeypatch.setattr(logins, "PASSWORD", PASSWORD)
        assert wait_for(lambda: all(feed.frames for feed in feeds))


def held_for_s(backoff, now):
    try:
        backoff.check(now)
    except SourceError as error:
        return error.retry_after_s
    return 0


def test_the_back_off_grows_whichever_channel_is_refused():
    backoff, now, waits = LoginBackoff(), 0, []
    for channel in "abcd":
        backoff.refused(channel, now)
        waits.append(held_for_s(backoff, now))
        now += waits[-1]
    assert waits == [60, 600, 1800, 1800]


def test_a_channel_that_the_account_may_not_see_does_not_hold_up_the_others():
    backoff = LoginBackoff()
    backoff.accepted("allowed", 0)
    for now in (1, 70, 700):
        backoff.refused("forbidden", now)
        assert held_for_s(backoff, now) == 0
    backoff.refused("allowed", 5000)  # the password was changed
    assert held_for_s(backoff, 5000) == 60


@pytest.mark.parametrize("by", ["redirect", "playlist"])
def test_http_takes_no_login_to_another_host(by):
    with WebCamera(lambda *_: JPEG, Guard("Basic"), host="127.0.0.2") as other:
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{other.url}/a.ts\n#EXT-X-ENDLIST\n".encode()
        answer = playlist if by == "playlist" else (302, [("Location", other.url)], b"")
        with WebCamera(lambda *_: answer, Guard("Basic")) as camera:
            assert "another host" in str(make_feed(camera.url, USER, PASSWORD).attempt())
    assert (bool(other.paths), other.guard.sent) == (True, [])


def test_a_proxy_in_the_environment_is_not_used(camera_with, monkeypatch):
    with TcpServer(lambda client: None) as proxy, camera_with(Guard("Basic")) as camera:
        for name in ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with watching(camera.url, USER, PASSWORD) as feed:
            assert more_frames(feed, 1)
    assert proxy.connections == 0
