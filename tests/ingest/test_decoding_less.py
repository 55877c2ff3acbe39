"""What a feed leaves undone between its samples costs neither freshness nor accuracy."""

import time
from types import SimpleNamespace

import av
import numpy as np
import pytest

from crowdgauge.simulator.clip import CameraKind, write_clip
from ingest.address import Address
from ingest.cadence import Pace
from ingest.net.pauses import Pauses
from ingest.playback import Playback
from ingest.scaler import Scaler
from ingest.source import Source
from tests.support.clips import SIZE, number_of, numbered_clip, numbered_frames
from tests.support.logins import PASSWORD, USER, Guard
from tests.support.rtsp_camera import RtspCamera, pictures_of
from tests.support.watching import more_frames, watching


@pytest.mark.parametrize(
    ("offer", "refuses_tcp", "pauses"), [("MD5", None, True), ("SHA-256", None, True), ("MD5", 461, False)]
)
def test_pauses_leave_a_stream_no_further_behind_though_its_stamps_run_fast(
    tmp_path, monkeypatch, offer, refuses_tcp, pauses
):
    """This camera sends two seconds of stamps each second."""
    sent_at, connection = [], Pauses()
    monkeypatch.setattr("ingest.feed.Pauses", lambda: connection)

    def note_time(packets):
        sent_at.append(time.monotonic())
        return packets

    pictures = pictures_of(numbered_clip(tmp_path / "c.ts", 250, gop_s=2))
    camera = RtspCamera(pictures, Guard(offer), refuses_tcp=refuses_tcp, mangle=note_time)
    with camera, watching(camera.url, USER, PASSWORD, interval_s=1) as feed:
        last = more_frames(feed, 4)[-1]
        assert time.monotonic() - sent_at[number_of(last.rgb)] < 0.8
    assert (connection.until > 0, feed.dropped["damaged"]) == (pauses, 0)


def test_no_more_gathers_in_a_pause_than_a_socket_holds():
    slept, pauses = [], Pauses()
    pauses.possible = True
    for mbps in (1, 8, 30):
        for index in range(10):
            pauses.count(mbps * 5000, keyframe=not index, arrived=index / 25)
        pauses.wait(time.monotonic() + 2, SimpleNamespace(wait=slept.append))
    assert slept == pytest.approx([0.4, 0.131], abs=0.001)


@pytest.fixture(scope="module", params=["h264", "hevc"])
def coarse_clip(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("coarse") / "c.ts"
    write_clip(path, numbered_frames(150), CameraKind(SIZE, request.param, gop_s=1, mbps=0.05))
    return path


@pytest.mark.parametrize(
    ("shrink", "pace", "skipped"),
    [(2, Pace(1, False), True), (2, Pace(0.7, False), True), (2, Pace(0.2), False), (1, Pace(1), False)],
)
def test_the_loop_filter_is_skipped_only_near_keyframes_and_if_the_picture_shrinks(coarse_clip, shrink, pace, skipped):
    size = [side // shrink for side in SIZE]
    with av.open(str(coarse_clip)) as video:
        exact = [Scaler(lambda *_: size).rgb(frame).astype(int) for frame in video.decode(video=0)]
    played = Playback([coarse_clip], Source(Address.of_file(coarse_clip)), pace, lambda *_: size)
    errors = [np.abs(frame.rgb - exact[round(now * 25)]).mean() for now, frame in played if frame and now > 4.9]
    assert (max(errors) > 0, max(errors) < 4, played.flaws) == (skipped, True, [])
