from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.address import parse_address


@given(st.text(st.characters(codec="utf-8"), min_size=1, max_size=8))
def test_any_password_is_encoded_exactly_once(password):
    url = urlsplit(parse_address("rtsp://192.0.2.1:8554/live?x=1", "viewer", password).secret_url)
    assert (url.hostname, url.port, url.path, url.query) == ("192.0.2.1", 8554, "/live", "x=1")
    assert unquote(url.password) == password


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:hunter2@192.0.2.1/live",
        "http://192.0.2.1/video?user=admin&pwd=hunter2",
        "rtsp://192.0.2.1/user=admin_password=hunter2_channel=1",
    ],
)
def test_an_address_prints_no_secret(url):
    address = parse_address(url)
    assert address.secret_url == url
    assert "hunter2" not in f"{address} {address!r}"


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:hunter#2@192.0.2.1/live",
        "rtsp://admin:hunter?2@192.0.2.1/live",
        "rtsp://admin:123/hunter@192.0.2.1/live",
        "rtsp://admin:hunter%2@192.0.2.1/live",
        "rtsp://admin:hunter/live",
        "rtsp:/admin:hunter@192.0.2.1/live",
        "admin:hunter@192.0.2.1/live",
        "ftp://admin:hunter@192.0.2.1/live",
    ],
)
def test_an_ambiguous_url_is_refused_without_being_repeated(url):
    with pytest.raises(ValueError, match="URL") as refusal:
        parse_address(url)
    assert "hunter" not in str(refusal.value)


def test_a_login_can_go_in_the_query():
    address = parse_address("http://192.0.2.1/v?u={username}&p={password}", "a b", "x&y=%")
    assert address.secret_url == "http://192.0.2.1/v?u=a%20b&p=x%26y%3D%25"


def test_a_login_in_the_url_beats_the_default():
    assert parse_address("rtsp://own:x%40y@h/s", "default", "other").secret_url == "rtsp://own:x%40y@h/s"


def test_a_file_name_is_never_taken_for_a_protocol(tmp_path):
    assert parse_address("concat:a.mp4", folder=tmp_path).secret_url == f"file:{tmp_path}/concat:a.mp4"
