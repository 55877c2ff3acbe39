"""What `probe` prints of an address, and where the default login may go."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdgauge.config.default_login import DefaultLogin
from crowdgauge.config.editing import add_cameras
from crowdgauge.config.site import load_site
from crowdgauge.onboarding.probe import config_block
from ingest.address import parse_address


def printed(path, *login):
    entry = yaml.safe_load(config_block(parse_address(f"rtsp://h{path}", *login)))["cameras"]["camera-1"]
    assert "{password}" not in entry["url"] or "password" in entry
    return entry["url"].removeprefix("rtsp://h")


@pytest.mark.parametrize(
    ("path", "masked"),
    [
        ("/v?u=a&p=SECRET", "/v?u=a&p={password}"),
        ("/v?authbasic=YTpTRUNSRVQ=&res=2", "/v?authbasic=${CCTV_AUTHBASIC}&res=2"),
        (
            "/user=a_password=SECRET_channel=1_stream=0.sdp?real",
            "/user=a_password={password}_channel=1_stream=0.sdp?real",
        ),
        ("/user=a_password=my_SECRET_channel=1", "/user=a_password={password}_channel=1"),
        ("/user=a&password=SECRET&channel=1", "/user=a&password={password}&channel=1"),
        ("/v?loginuse=a&loginpas=SE/CR;ET", "/v?loginuse=a&loginpas={password}"),
        ("/v?a=1;pwd=SECRET;b=2", "/v?a=1;pwd={password};b=2"),
        ("/v;Passwd=SECRET/1", "/v;Passwd={password}/1"),
        (
            "/v?pwd=SECRET&access_token=T&api-key=K",
            "/v?pwd={password}&access_token=${CCTV_ACCESS_TOKEN}&api-key=${CCTV_API_KEY}",
        ),
        ("/5nPr7RCmueGTKMP7?enableSrtp", "/${CCTV_TOKEN}?enableSrtp"),
        ("/live/3f2b8c1e-9d47-4a65-b1c0-7e5d2a9f8b34/index.m3u8", "/live/${CCTV_TOKEN}/index.m3u8"),
    ],
)
def test_probe_prints_the_whole_path_and_no_secret(path, masked):
    assert printed(path) == masked


@pytest.mark.parametrize(
    "path",
    [
        "/h264Preview_01_main",
        "/cam/realmonitor?channel=1&subtype=0&unicast=true&proto=Onvif",
        "/axis-media/media.amp?videokeyframeinterval=30&resolution=1920x1080",
        "/onvif-media/media.amp?profile=profile_1_h264&sessiontimeout=60&streamtype=unicast",
        "/Streaming/Channels/101?transportmode=unicast&profile=MediaProfile00001",
    ],
)
def test_a_path_with_no_secret_is_printed_as_it_is(path):
    assert printed(path, "viewer", "1") == path


def test_the_known_password_is_masked_under_any_name():
    assert printed("/viewer/SECRET/1?x=SECRET", "viewer", "SECRET") == "/viewer/{password}/1?x={password}"


@settings(derandomize=True)
@given(st.sampled_from(["/v?u=a&p=", "/v?token=", "/v?x=1&Password="]), st.text("XYZ09_-./;:+=!", min_size=1))
def test_no_part_of_a_secret_in_the_query_is_printed(before, secret):
    assert not set("XYZ09") & set(printed(f"{before}{secret}&channel=1"))


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "site.yaml").write_text(
        "defaults: {username: viewer, password: default}\n"
        "cameras:\n"
        "  plain: rtsp://192.0.2.1/s\n"
        "  secure: rtsps://192.0.2.2/s\n"
        "  own: {url: 'rtsp://192.0.2.3/s', password: own}\n"
    )
    return path


def default_login(config):
    site = load_site(config)
    return DefaultLogin(site.defaults, site.cameras.values(), ["198.51.100.0/24", "nvr.example"])


@pytest.mark.parametrize(
    ("url", "may"),
    [
        *(
            (url, True)
            for url in ("rtsp://192.0.2.1:8554/2", "https://192.0.2.2/", "rtsp://198.51.100.9/s", "http://NVR.example")
        ),
        *(
            (f"rtsp://{host}/s", False)
            for host in ("192.0.2.2", "192.0.2.3", "203.0.113.1", "nvr.example.test", "[::1]")
        ),
        ("rtsp://192.0.2.1@203.0.113.1/s", False),
    ],
)
def test_the_default_login_goes_only_where_the_config_says(config, url, may):
    assert default_login(config).may_go_to(url) is may


@pytest.mark.parametrize(("url", "username"), [("rtsp://h/s", ""), ("rtsp://h/s", "me"), ("rtsp://me@h/s", "")])
def test_a_camera_that_is_added_elsewhere_inherits_no_password_and_opens_no_way_for_the_next(config, url, username):
    add_cameras(config, {"new": default_login(config).settings(url, username)})
    address = load_site(config).cameras["new"].address
    assert "default" not in address.secret_url
    assert address == default_login(config).address(url, username)
    assert not default_login(config).may_go_to(url)


def test_a_placeholder_does_not_draw_out_the_default_password(config):
    with pytest.raises(ValueError, match="no password is given"):
        default_login(config).address("http://h/v?p={password}")


def test_a_camera_that_is_added_on_a_named_network_inherits_the_login(config):
    add_cameras(config, {"new": default_login(config).settings("rtsp://198.51.100.9/s")})
    assert load_site(config).cameras["new"].address.secret_url == "rtsp://viewer:default@198.51.100.9/s"
