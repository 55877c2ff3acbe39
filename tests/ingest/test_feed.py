"""HTTP streams, files, and servers that misbehave."""

import gc
import http.server
import os
import ssl
import subprocess
import sys
import threading
import time
from base64 import b64encode
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from functools import partial
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path

import av
import numpy as np
import pytest

from ingest.errors import Fault
from ingest.feed import retry_delay_s
from ingest.slots import Frame, Slots
from ingest.timing import Steps
from tests.support.cameras import MjpegCamera, TcpServer
from tests.support.clips import number_of, numbered_clip, numbered_frames
from tests.support.needs import need_program
from tests.support.processes import free_port, wait_for
from tests.support.servers import sign_own_certificate
from tests.support.watching import make_feed, more_frames, running, watching

PICTURE = next(numbered_frames(1))


def answering(status, *headers):
    def talk(client):
        while request := client.recv(4096):
            sequence = next(line for line in request.decode().splitlines() if line.startswith("CSeq"))
            reply = ["RTSP/1.0 200 OK"] if request.startswith(b"OPTIONS") else [f"RTSP/1.0 {status}", *headers]
            client.sendall("\r\n".join([*reply, sequence, "", ""]).encode())

    return TcpServer(talk)


def test_mjpeg_over_http_gets_its_login_in_the_query():
    with MjpegCamera(PICTURE) as camera, watching(f"{camera.url}?u={{username}}&p={{password}}", "me", "a&b c") as feed:
        assert more_frames(feed)[0].rgb.shape == PICTURE.shape
    assert "/video?u=me&p=a%26b%20c " in camera.requests[0]


def test_mjpeg_over_https(tmp_path):
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(*sign_own_certificate(tmp_path))
    camera = MjpegCamera(PICTURE)
    camera.socket = context.wrap_socket(camera.socket, server_side=True)
    with camera, watching(camera.url.replace("http:", "https:")) as feed:
        assert more_frames(feed)[0].rgb.shape == PICTURE.shape


def test_http_basic_gets_the_password_as_typed():
    class Guarded(MjpegCamera):
        def _stream(self, client):
            if b64encode(b"me:a@b#c?d/e%f +") in client.recv(8192, 2):  # a peek
                return super()._stream(client)
            client.recv(8192)
            return client.sendall(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="c"\r\nConnection: close\r\n\r\n')

    with Guarded(PICTURE) as camera, watching(camera.url, "me", "a@b#c?d/e%f +") as feed:
        assert more_frames(feed)


def test_hls_is_played_at_its_own_pace(tmp_path):
    clip = numbered_clip(tmp_path / "c.mp4", 200)
    options = ["-c", "copy", "-hls_time", "2", "-hls_list_size", "0", tmp_path / "c.m3u8"]
    subprocess.run([need_program("ffmpeg"), "-v", "error", "-i", clip, *options], check=True)
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    ) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        with watching(f"http://127.0.0.1:{web.server_port}/c.m3u8", interval_s=1) as feed:
            numbers = [number_of(frame.rgb) for frame in more_frames(feed, 4)]
        web.shutdown()
    assert all(0 < later - earlier <= 50 for earlier, later in pairwise(numbers))


def test_a_file_plays_in_a_loop(tmp_path):
    with watching(numbered_clip(tmp_path / "c.mp4", 20)) as feed:
        numbers = [number_of(frame.rgb) for frame in more_frames(feed, 10)]
        assert feed.problem is None
    assert any(later < earlier for earlier, later in pairwise(numbers))


@pytest.mark.parametrize("content", [b"", b"not a video"])
def test_a_file_that_is_no_video_is_named(tmp_path, content):
    (tmp_path / "c.mp4").write_bytes(content)
    assert make_feed(tmp_path / "c.mp4").attempt().fault is Fault.UNREADABLE


def test_a_playlist_on_disk_does_not_lead_to_the_network(tmp_path):
    with TcpServer(lambda client: None) as elsewhere:
        segment = f"#EXTINF:1,\nhttp://127.0.0.1:{elsewhere.port}/a.ts"
        (tmp_path / "c.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{segment}\n#EXT-X-ENDLIST\n")
        assert make_feed(tmp_path / "c.m3u8").attempt()
        assert elsewhere.connections == 0


def test_sound_that_outlasts_the_video_is_a_stall(tmp_path, monkeypatch):
    monkeypatch.setattr("ingest.connection.MAX_VIDEO_GAP_S", 1)
    sound = ["-f", "lavfi", "-i", "sine=d=60", "-c:v", "copy", "-f", "mpegts", "-"]
    command = [need_program("ffmpeg"), "-v", "error", "-i", numbered_clip(tmp_path / "c.mp4", 10), *sound]
    stream = subprocess.run(command, capture_output=True, check=True).stdout

    def trickle(client):
        client.recv(8192)
        client.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
        for start in range(0, len(stream), 4096):
            client.sendall(stream[start : start + 4096])
            time.sleep(0.05)

    with TcpServer(trickle) as camera:
        assert "other tracks go on" in str(make_feed(f"http://127.0.0.1:{camera.port}/c.ts").attempt())


def test_a_stream_of_damaged_pictures_is_named_and_given_up():
    with MjpegCamera(PICTURE, fps=100) as camera, watching(camera.url, interval_s=0) as feed:
        more_frames(feed)
        camera._jpegs = [jpeg[: len(jpeg) // 2] for jpeg in camera._jpegs]
        assert wait_for(lambda: "arrives damaged" in str(feed.problem), every=0.01)


def test_a_server_that_says_nothing_is_given_up_on():
    with TcpServer(lambda client: time.sleep(30)) as silent, watching(f"rtsp://127.0.0.1:{silent.port}/c") as feed:
        wait_for(lambda: feed.problem.fault is Fault.OFFLINE, 15)
        wait_for(lambda: silent.connections > 1)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (["453 Not Enough Bandwidth"], "no more viewers"),
        (["403 Forbidden"], "locked"),
        (["401 Unauthorized", 'WWW-Authenticate: Digest realm="c", nonce="1", algorithm=SHA-1'], "only 'Digest SHA-1'"),
    ],
)
def test_a_refusal_is_given_its_cause(answer, cause):
    with answering(*answer) as camera:
        assert cause in str(make_feed(f"rtsp://127.0.0.1:{camera.port}/c", "me", "pw").attempt())


def test_retries_are_jittered_and_stay_under_a_lock_out():
    assert len({retry_delay_s(Fault.OFFLINE, 3) for _ in range(9)}) == 9
    assert retry_delay_s(Fault.OFFLINE, 10**6) <= 8
    assert sum(retry_delay_s(Fault.LOGIN, refusals) for refusals in range(3)) > 1800  # so three tries in any half hour


@pytest.mark.parametrize("leap", [3 * 3600 * 90000, -(10**9), -(2**32)])
def test_a_leap_in_the_time_stamps_is_one_ordinary_step(leap):
    steps, taken = Steps(Fraction(1, 90000)), []
    for index in range(10):
        packet = av.Packet(b"x")
        packet.dts = 2**32 + index * 9000 + leap * (index >= 5)
        taken.append(steps.to(packet))
    assert taken[1:] == pytest.approx([0.1] * 9)


def test_a_recording_whose_stamps_leap_by_hours_plays_on(tmp_path):
    with (
        av.open(str(numbered_clip(tmp_path / "c.mkv", 75))) as source,
        av.open(str(tmp_path / "leaps.mkv"), "w") as target,
    ):
        stream = target.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(packet for packet in source.demux() if packet.size):
            packet.pts = packet.dts = packet.pts + 3 * 3600_000 * (index >= 30)
            packet.stream = stream
            target.mux(packet)
    with watching(tmp_path / "leaps.mkv") as feed:
        assert wait_for(lambda: any(number_of(frame.rgb) > 60 for frame in feed.frames))


def test_a_reader_that_falls_behind_skips_to_a_keyframe_and_says_so(tmp_path):
    feed = make_feed(numbered_clip(tmp_path / "c.mp4", 200, gop_s=4), interval_s=0)
    ages = []
    feed._deliver = lambda frame: (ages.append(time.monotonic() - frame.received), time.sleep(0.2))
    with running(feed):
        wait_for(lambda: feed.dropped["behind"])
    assert max(ages) > 1  # a frame's age includes the time that it lay unread


def growth_over_a_thousand_reconnects():
    """In descriptors, threads and megabytes."""

    def held():
        gc.collect()
        resident_mb = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20
        return np.array([len(os.listdir("/proc/self/fd")), len(os.listdir("/proc/self/task")), resident_mb])  # noqa: PTH208

    with MjpegCamera(PICTURE, fps=10**4, frames=4) as brief, answering("404 Not Found") as missing:
        feeds = [
            make_feed(url)
            for url in (brief.url, f"rtsp://127.0.0.1:{missing.port}/c", f"rtsp://127.0.0.1:{free_port()}/c")
        ]
        for attempt in range(1200):
            if attempt == 200:
                before = held()
            assert feeds[attempt % 3].attempt()
            feeds[0].frames[1:] = []
        assert feeds[0].frames
        return held() - before


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_thousand_reconnects_leave_nothing_behind():
    # This process holds other tests' threads and freed memory, and pytest keeps every line that FFmpeg logs.
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
        assert (fresh_process.submit(growth_over_a_thousand_reconnects).result() < [5, 5, 10]).all()


def test_the_newest_frame_wins_and_cameras_are_served_in_turn():
    def frame(number, width=64):
        return Frame(np.zeros((32, width, 3), np.uint8), (width, 32), number, 0)

    slots = Slots()
    assert [slots.put(camera, frame(n, 96 if camera == "c" else 64)) for n, camera in enumerate("acbaa")] == [
        0,
        0,
        0,
        1,
        1,
    ]
    assert [(camera, each.received) for camera, each in slots.take(8, 0)] == [("a", 4), ("b", 2)]
    slots.put("a", frame(5))
    assert [camera for _ in range(3) for camera, _ in slots.take(8, 0)] == ["c", "a"]
