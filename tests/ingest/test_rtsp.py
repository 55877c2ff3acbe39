"""Against real RTSP servers."""

import subprocess
import time
from pathlib import Path
from urllib.parse import quote

import pytest

from ingest.errors import Fault
from ingest.net.rtsp import RTSP_TIMEOUT_S
from tests.support.cameras import Relay
from tests.support.clips import SIZE, number_of, numbered_clip
from tests.support.needs import need_program, need_success
from tests.support.processes import Program, free_port, wait_for
from tests.support.servers import PASSWORD, VIEWER, RtspServer
from tests.support.watching import make_feed, more_frames, watching


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rtsp")


@pytest.fixture(scope="module")
def clip(folder):
    return numbered_clip(folder / "h264.mp4")


@pytest.fixture(scope="module")
def server(folder, clip):
    with RtspServer(folder) as server, server.camera("live", clip):
        yield server


@pytest.mark.parametrize(("codec", "method"), [("h264", "digest"), ("hevc", "basic"), ("mjpeg", "digest")])
def test_each_codec_and_login_gives_moving_pictures(tmp_path, clip, codec, method):
    if codec == "hevc":
        clip = numbered_clip(tmp_path / "hevc.mp4", codec="hevc")
    if codec == "mjpeg":
        options = ["-c:v", "mjpeg", "-huffman", "default", "-force_duplicated_matrix", "1", "-pix_fmt", "yuvj420p"]
        subprocess.run(
            [need_program("ffmpeg"), "-v", "error", "-i", clip, *options, clip := tmp_path / "m.avi"], check=True
        )
    with (
        RtspServer(tmp_path, method) as server,
        server.camera("c", clip),
        watching(server.url("c"), VIEWER, PASSWORD) as feed,
    ):
        frames = more_frames(feed, 4)
    assert len({number_of(frame.rgb) for frame in frames}) == len(frames)
    assert (frames[0].source_size, feed.facts.codec, feed.facts.decoder) == (SIZE, codec, "cpu")


@pytest.mark.parametrize("method", ["basic", "digest"])
def test_passwords_with_any_symbol_work(tmp_path, method):
    passwords, port = ["a@b#c?d/e%f", "x%40y", "a b+c"], free_port()
    script = ["/usr/bin/python3", Path(__file__).parents[1] / "support/gstreamer_camera.py"]
    need_success([*script, "--help"], "GStreamer's RTSP server is not installed")
    with Program([*script, port, method, *passwords], tmp_path / "gstreamer.log", port):
        for number, password in enumerate(passwords):
            with watching(f"rtsp://127.0.0.1:{port}/live", f"user{number}", password) as feed:
                assert more_frames(feed, 1)
        assert make_feed(f"rtsp://127.0.0.1:{port}/live", "user1", "x@y").attempt().fault is Fault.LOGIN


def test_a_wrong_password_is_named_not_shown_and_not_tried_again_soon(server, caplog):
    with Relay(server.port) as relay, watching(f"rtsp://127.0.0.1:{relay.port}/live", VIEWER, "wr@ng#one") as feed:
        wait_for(lambda: feed.problem.fault is Fault.LOGIN)
        connections = relay.connections
        time.sleep(3)
        assert relay.connections == connections
    assert "refused the username or password" in caplog.text
    assert not any(secret in caplog.text for secret in ("wr@ng", quote("wr@ng")))
    assert feed.problem.__context__ is None


def test_a_camera_with_a_certificate_of_its_own_is_read_over_tls(tmp_path, clip):
    with (
        RtspServer(tmp_path, tls=True) as server,
        server.camera("c", clip),
        watching(f"rtsps://127.0.0.1:{server.tls_port}/c", VIEWER, PASSWORD) as feed,
    ):
        assert more_frames(feed)


def test_a_wrong_path_is_named(server):
    assert make_feed(server.url("nothing"), VIEWER, PASSWORD).attempt().fault is Fault.NOT_FOUND


def test_a_camera_that_allows_one_viewer_gets_one_and_a_second_is_told_why(server, clip):
    with server.camera("single", clip), watching(server.url("single"), VIEWER, PASSWORD) as first:
        more_frames(first)
        assert "viewers" in str(make_feed(server.url("single"), VIEWER, PASSWORD).attempt())
        assert more_frames(first)


def test_a_stall_with_the_socket_open_is_noticed_and_spares_other_cameras(server):
    with (
        Relay(server.port) as relay,
        watching(f"rtsp://127.0.0.1:{relay.port}/live", VIEWER, PASSWORD, interval_s=0) as stalled,
        watching(server.url("live"), VIEWER, PASSWORD) as other,
    ):
        more_frames(stalled)
        relay.flowing.clear()
        before, stalled_at = len(other.frames), time.monotonic()
        wait_for(lambda: stalled.problem, 15)
        assert stalled.frames[-1].received < stalled_at + RTSP_TIMEOUT_S - 1  # no held picture passes for a fresh one
        assert len(other.frames) - before >= 15
        relay.flowing.set()
        assert more_frames(stalled)
        assert stalled.problem is None


def test_a_camera_that_restarts_is_picked_up_again(server, clip):
    with server.camera("restarts", clip) as camera, watching(server.url("restarts"), VIEWER, PASSWORD) as feed:
        more_frames(feed)
        camera.kill()
        wait_for(lambda: feed.problem, 15)
        camera.start()
        assert more_frames(feed)


def test_a_change_of_resolution_is_followed(server, tmp_path):
    parts = [numbered_clip(tmp_path / f"{width}.ts", 50, size=SIZE._replace(width=width)) for width in (192, 256)]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    with server.camera("changes", tmp_path / "both.ts"), watching(server.url("changes"), VIEWER, PASSWORD) as feed:
        wait_for(lambda: {frame.rgb.shape[1] for frame in feed.frames} == {192, 256})
        assert all(frame.source_size[0] == frame.rgb.shape[1] for frame in feed.frames)
