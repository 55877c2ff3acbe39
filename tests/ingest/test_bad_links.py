"""A real RTSP server behind a link that is slow, or that loses packets."""

import random
import time
from fractions import Fraction

import av
import numpy as np
import pytest

from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind, write_clip
from ingest import feed as feeding
from ingest.errors import Fault
from ingest.timing import Lateness
from tests.support.cameras import BadLink, noisy
from tests.support.clips import number_of, numbered_clip, numbered_frames
from tests.support.processes import wait_for
from tests.support.servers import PASSWORD, VIEWER, RtspServer
from tests.support.watching import more_frames, watching


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with RtspServer(tmp_path_factory.mktemp("rtsp")) as server:
        yield server


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_no_picture_with_a_lost_rtp_packet_is_handed_on(server, tmp_path, codec):
    rng, size = np.random.default_rng(0), Size(320, 192)
    frames = (noisy(rgb, rng, 8) for rgb in numbered_frames(40, size))  # so that a picture takes several packets
    write_clip(clip := tmp_path / "c.mp4", frames, CameraKind(size, codec, gop_s=0.2, mbps=1.5))
    with av.open(str(clip)) as container:
        whole = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    chance = random.Random(1)
    with (
        server.camera(codec, clip),
        BadLink(server.port, loses=lambda _: chance.random() < 0.04) as link,
        watching(f"rtsp://127.0.0.1:{link.port}/{codec}", VIEWER, PASSWORD, interval_s=0) as feed,
    ):
        wait_for(lambda: feed.dropped["damaged"] >= 15 and len(feed.frames) >= 15)
    assert all(any(np.array_equal(frame.rgb, rgb) for rgb in whole) for frame in feed.frames)


def test_a_slow_link_never_passes_the_past_off_as_the_present(server, tmp_path, monkeypatch):
    for name, seconds in {"MAX_LATE_S": 1.5, "RECONNECT_LATE_S": 2.5, "HEALTHY_AFTER_S": 4}.items():
        monkeypatch.setattr(feeding, name, seconds)
    with (
        server.camera("slow", numbered_clip(tmp_path / "c.mp4", 250, gop_s=0.4)),
        BadLink(server.port, speed=0.5) as link,
        watching(server.url("slow"), VIEWER, PASSWORD, interval_s=0) as direct,
        watching(f"rtsp://127.0.0.1:{link.port}/slow", VIEWER, PASSWORD) as slow,
    ):
        wait_for(lambda: slow.problem and slow.problem.fault is Fault.LATE, every=0.02)
        assert all(frame.late for frame in more_frames(slow))  # though it has connected afresh
        link.speed = None
        wait_for(lambda: not slow.frames[-1].late)
        time.sleep(0.5)
    shown = [(frame.received, number_of(frame.rgb)) for frame in direct.frames]
    for frame in slow.frames:
        earlier = [at for at, number in shown if number == number_of(frame.rgb) and at < frame.received + 1]
        assert not earlier or frame.received - earlier[-1] < (3.5 if frame.late else 2.5)
    assert not any(frame.late for frame in direct.frames[-20:])


def lateness(stamps_s, arrivals_s):
    clock, found = Lateness(Fraction(1, 90000)), []
    for stamp_s, arrived in zip(stamps_s, arrivals_s, strict=True):
        packet = av.Packet(b"x")
        packet.dts = round(90000 * stamp_s)
        found.append(clock.at(packet, arrived))
    return found


HOUR = np.arange(0, 3600, 0.2)


@pytest.mark.parametrize(
    "stamps_s",
    [
        pytest.param(HOUR * 0.999, id="a slow clock"),
        pytest.param(HOUR * 1.01, id="a fast clock"),
        pytest.param(HOUR + 7200 * (HOUR > 100), id="a leap forward"),
        pytest.param(HOUR - 7200 * (HOUR > 100), id="a leap back"),
        pytest.param(HOUR + np.resize([0.4, -0.2, -0.2], len(HOUR)), id="reordered pictures"),
        pytest.param(0 * HOUR, id="no clock"),
    ],
)
def test_a_cameras_own_clock_does_not_make_it_late(stamps_s):
    assert max(lateness(stamps_s, HOUR)) < 1


@pytest.mark.parametrize("speed", [0.5, 0.9, 0.99])
def test_lateness_is_the_time_that_the_link_has_lost(speed):
    assert lateness(HOUR * speed, HOUR)[-1] == pytest.approx(3600 * (1 - speed), abs=8)


def test_a_stream_that_catches_up_after_a_pause_is_on_time_again():
    found = lateness(HOUR[:100], np.where((HOUR[:100] > 5) & (HOUR[:100] < 9), 9, HOUR[:100]))
    assert (round(max(found)), round(found[-1], 1)) == (4, 0)
