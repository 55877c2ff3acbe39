"""Snapshots, MJPEG and HLS as real cameras serve them."""

import io
import itertools
import re
import subprocess
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from counting.pictures import to_jpeg
from ingest.cadence import Pace
from ingest.errors import Fault
from ingest.mjpeg import split_jpegs
from tests.support.clips import number_of, numbered_clip, numbered_frames
from tests.support.logins import PASSWORD, USER, Guard
from tests.support.needs import need_program
from tests.support.processes import wait_for
from tests.support.watching import make_feed, more_frames, watching
from tests.support.web_camera import WebCamera

FRAMES = list(numbered_frames(40))
JPEGS = [to_jpeg(rgb) for rgb in FRAMES]
MULTIPART = ("Content-Type", "multipart/x-mixed-replace; boundary=b")


def with_thumbnail(jpeg):
    exif = b"Exif\0\0" + JPEGS[-1]
    return jpeg[:2] + b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif + jpeg[2:]


def saved_as(kind, rgb):
    Image.fromarray(rgb).save(file := io.BytesIO(), kind)
    return file.getvalue()


def first_numbers(camera, *login, path="", count=3):
    with camera, watching(camera.url + path, *login, interval_s=0) as feed:
        wait_for(lambda: len(feed.frames) >= count, 10, every=0.02)
        assert (feed.problem, feed.dropped["damaged"]) == (None, 0)
    return [number_of(frame.rgb) for frame in feed.frames[:count]]


SNAPSHOTS = {
    "JPEG": lambda n: (200, [("Content-Type", "image/jpeg")], JPEGS[n]),
    "no length, and the wrong type": lambda n: (200, [("Content-Type", "text/html")], [JPEGS[n]]),
    "chunked": lambda n: (
        200,
        [("Transfer-Encoding", "chunked")],
        [b"%x\r\n%b\r\n0\r\n\r\n" % (len(JPEGS[n]), JPEGS[n])],
    ),
    "a preview after it": lambda n: JPEGS[n] + JPEGS[-1],
    "padded": lambda n: with_thumbnail(JPEGS[n]) + bytes(999),
    "a line break before it": lambda n: b"\r\n" + JPEGS[n],
    "one part": lambda n: (200, [MULTIPART], [b"--b\r\n\r\n" + JPEGS[n]]),
    "PNG": lambda n: saved_as("PNG", FRAMES[n]),
}


@pytest.mark.parametrize("form", SNAPSHOTS)
def test_an_address_that_gives_one_picture_is_polled(form):
    numbers = itertools.count()
    camera = WebCamera(lambda *_: SNAPSHOTS[form](next(numbers)), Guard("MD5"))
    assert first_numbers(camera, USER, PASSWORD) == [0, 1, 2]
    assert len(camera.paths) == len(camera.guard.sent) + 1  # only the first is challenged


def test_snapshots_follow_the_pace_and_their_failure_is_named():
    answer = JPEGS[0]
    with WebCamera(lambda *_: answer) as camera, watching(camera.url, interval_s=30) as feed:
        wait_for(lambda: feed.frames)
        time.sleep(0.6)
        assert (len(camera.paths), feed.problem) == (1, None)
        feed.pace = Pace(0.2)
        more_frames(feed)
        assert len(camera.paths) <= len(feed.frames) + 1
        answer = (503, [], b"")
        assert wait_for(lambda: feed.problem).fault is Fault.BUSY


def test_a_snapshot_that_is_cut_short_is_not_counted():
    with WebCamera(lambda *_: JPEGS[0][: len(JPEGS[0]) * 3 // 4]) as camera:
        feed = make_feed(camera.url, interval_s=0)
        assert ("damaged" in str(feed.attempt()), feed.frames) == (True, [])


BENT = {
    "another boundary than it says": ([MULTIPART], b"--other\r\nContent-Type: image/jpeg\r\n\r\n%(jpeg)b\r\n"),
    "a boundary with no dashes": ([MULTIPART], b"b\nContent-type:image/jpg\n\n%(jpeg)b"),
    "wrong lengths": ([MULTIPART, ("Content-Length", "0")], b"--b\r\nContent-Length: 77\r\n\r\n%(jpeg)b\r\n"),
    "no type": ([], b"\r\n--b\r\nContent-Type: image/jpeg\r\n\r\n%(jpeg)b\r\n\r\n"),
    "no parts": ([("Content-Type", "image/jpeg")], b"%(jpeg)b"),
    "no end markers": ([MULTIPART], b"--b\r\n\r\n%(unended)b\r\n"),
    "other parts between": ([MULTIPART], b"--b\r\nContent-Type: text/plain\r\n\r\nmotion\r\n--b\r\n\r\n%(jpeg)b"),
    "thumbnails": ([MULTIPART], b"--b\r\n\r\n%(with thumbnail)b\r\n"),
}


@pytest.mark.parametrize("form", BENT)
def test_mjpeg_that_bends_the_multipart_format_is_counted(form):
    headers, part = BENT[form]

    def stream():
        for jpeg in itertools.cycle(JPEGS):
            yield part % {b"jpeg": jpeg, b"unended": jpeg[:-2], b"with thumbnail": with_thumbnail(jpeg)}
            time.sleep(0.02)

    assert first_numbers(WebCamera(lambda *_: (200, headers, stream()))) == [0, 1, 2]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.binary(max_size=30).map(lambda junk: junk.replace(b"\xd8", b"")), max_size=4), st.integers(1, 9000))
def test_pictures_are_found_whole_whatever_lies_between_them_and_however_they_are_cut(junk, step):
    jpegs = [with_thumbnail(jpeg) for jpeg in JPEGS[: len(junk)]]
    sent = b"".join(itertools.chain(*zip(junk, jpegs, strict=True)))
    assert list(split_jpegs(sent[start : start + step] for start in range(0, len(sent), step))) == jpegs


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"\n<!DOCTYPE html><title>Log in</title>", "a web page"),
        (b'[ {"code": 1, "error": "please log in"} ]', "a web page"),
        (b"", "is empty"),
        (b"--b\r\nContent-Type: text/plain\r\n\r\nmotion", "no JPEG picture"),
        (bytes(range(256)), "not a readable video"),
    ],
)
def test_an_answer_that_is_no_video_is_named(body, cause):
    with WebCamera(lambda *_: body) as camera:
        assert cause in str(make_feed(camera.url).attempt())


def serving(folder):
    """With ranges. It takes a cookie that it sets on a redirect, as some HLS servers do."""

    def answer(path, headers, _):
        if not path.startswith("/session/"):
            return 302, [("Location", f"/session{path}"), ("Set-Cookie", "id=1; Path=/")], b""
        if headers["Cookie"] != "id=1" or not (file := folder / path.removeprefix("/session/")).is_file():
            return 404, [], b""
        start, last = re.fullmatch(r"bytes=(\d+)-(\d*)", headers["Range"] or "bytes=0-").groups()
        content = file.read_bytes()[int(start) : int(last) + 1 if last else None]
        return 206 if headers["Range"] else 200, [("Accept-Ranges", "bytes")], content

    return WebCamera(answer, Guard("SHA-256"))


HLS = {
    "bare numbers": "-start_number 19 -hls_segment_filename %d",
    "disguised": "-hls_segment_filename %d.jpg",
    "fragmented MP4": "-hls_segment_type fmp4",
    "byte ranges": "-hls_flags single_file",
    "encrypted": "-hls_key_info_file key.info",
}


@pytest.mark.parametrize("form", HLS)
def test_hls_is_counted_across_segments_whatever_they_are_named(tmp_path, form):
    options = f"-c copy -f hls -hls_time 0.2 -hls_list_size 0 {HLS[form]} media".split()
    (tmp_path / "key.info").write_text("key\nkey\n")
    (tmp_path / "key").write_bytes(b"0123456789abcdef")
    clip = numbered_clip(tmp_path / "c.mp4", 40, gop_s=0.2)
    subprocess.run([need_program("ffmpeg"), "-v", "error", "-i", clip, *options], check=True, cwd=tmp_path)
    (tmp_path / "live").write_text("#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n/media\n", "utf-8-sig")
    assert first_numbers(serving(tmp_path), USER, PASSWORD, path="/live", count=12) == list(range(12))


def test_a_playlist_on_the_network_does_not_lead_to_a_file(tmp_path):
    segment = f"#EXTINF:1,\nfile://{numbered_clip(tmp_path / 'private.ts', 10)}"
    with WebCamera(lambda *_: f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{segment}\n#EXT-X-ENDLIST\n".encode()) as camera:
        feed = make_feed(camera.url)
        assert ("not an http://" in str(feed.attempt()), feed.frames) == (True, [])


def test_an_mp4_with_its_index_at_the_end_is_read(tmp_path):
    numbered_clip(tmp_path / "c.mp4", 200)
    assert first_numbers(serving(tmp_path), USER, PASSWORD, path="/c.mp4") == [0, 1, 2]
