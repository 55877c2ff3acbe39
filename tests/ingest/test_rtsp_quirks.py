"""RTSP as real cameras bend it."""

import itertools
import random
import socket
import subprocess
from contextlib import closing
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.address import parse_address
from ingest.errors import Fault
from ingest.net.pauses import Pauses
from ingest.net.rtsp_proxy import RtspProxy
from ingest.net.rtsp_wire import RtspPeer, readable
from ingest.net.tls import Trust
from ingest.timing import Lateness
from tests.support.cameras import MjpegCamera, TcpServer
from tests.support.clips import SIZE, number_of, numbered_clip
from tests.support.logins import PASSWORD, USER, Guard
from tests.support.needs import need_program
from tests.support.processes import wait_for
from tests.support.rtsp_camera import PPS, SEI, SPS, RtspCamera, pictures_of, units_of
from tests.support.watching import make_feed, more_frames, watching


def is_counted(camera, *login):
    with camera, watching(camera.url, *login, interval_s=0) as feed:
        frames = more_frames(feed, 8)
    return len({number_of(frame.rgb) for frame in frames}) >= 8 and not feed.dropped["damaged"]


def without(pictures, *kinds):
    return [[unit for unit in picture if unit[0] & 31 not in kinds] for picture in pictures]


def test_an_ordinary_camera_gets_one_connection_and_no_proxy(pictures, monkeypatch):
    monkeypatch.setattr("ingest.net.rtsp.RtspProxy", None)
    camera = RtspCamera(pictures, Guard("MD5", "Basic"))
    assert is_counted(camera, USER, PASSWORD)
    assert camera.connections == 1


@pytest.mark.parametrize(
    ("method", "status", "location"),
    [("DESCRIBE", 302, "{base}/real"), ("DESCRIBE", 301, "/real"), ("OPTIONS", 302, "{base}/real")],
)
def test_a_redirect_to_another_path_is_followed_with_the_login(pictures, method, status, location):
    def answer(asked, uri):
        if asked == method and uri.endswith("/live"):
            return status, [("Location", location.format(base=uri.removesuffix("/live")))]
        return None

    camera = RtspCamera(pictures, Guard("MD5"), answer)
    assert is_counted(camera, USER, PASSWORD)
    assert [uri.split("/", 3)[3] for asked, uri in camera.requests if asked == "SETUP"] == ["real/track1"]
    assert camera.requests[-1][0] == "TEARDOWN"


@pytest.mark.parametrize(
    ("host", "offers", "works"),
    [("127.0.0.1", ["Basic"], True), ("127.0.0.2", [], True), ("127.0.0.2", ["Basic"], False)],
)
def test_a_redirect_takes_the_login_only_to_the_same_host(pictures, host, offers, works):
    with RtspCamera(pictures, Guard(*offers), host=host) as other:
        front = RtspCamera(
            pictures, Guard("Basic"), lambda method, _: method == "DESCRIBE" and (302, [("Location", other.url)])
        )
        if works:
            assert is_counted(front, USER, PASSWORD)
        else:
            with front:
                assert "another host, 127.0.0.2" in str(make_feed(front.url, USER, PASSWORD).attempt())
    assert bool(other.guard.sent) == (host == "127.0.0.1")


@pytest.mark.parametrize(("location", "cause"), [("/live", "in a circle"), ("file:///a.mp4", "not an rtsp://")])
def test_a_redirect_that_leads_nowhere_is_named(pictures, location, cause):
    with RtspCamera(pictures, answer=lambda method, _: (302, [("Location", location)])) as camera:
        assert cause in str(make_feed(camera.url).attempt())


def test_a_camera_that_does_not_know_options_is_counted(pictures):
    assert is_counted(RtspCamera(pictures, answer=lambda method, _: method == "OPTIONS" and (501, [])))


@pytest.mark.parametrize("sprop", ["PPS first", "broken", "stale", "none"])
def test_the_sdps_parameter_sets_do_not_spoil_a_sound_stream(pictures, tmp_path, sprop):
    sps, pps = units_of(SPS, pictures), units_of(PPS, pictures)
    other = pictures_of(numbered_clip(tmp_path / "c.ts", 2, size=SIZE._replace(width=320), tuning="cabac=0"))
    sets = {
        "PPS first": pps + sps,
        "broken": [sps[0][:5], b"\x68\0\0\0\xff"],
        "stale": units_of(SPS, other) + units_of(PPS, other),
        "none": [],
    }
    assert is_counted(RtspCamera(pictures, sprop=sets[sprop]))


def test_parameter_sets_that_come_only_in_the_sdp_may_have_any_order(pictures):
    assert is_counted(RtspCamera(without(pictures, SPS, PPS), sprop=units_of(PPS, pictures) + units_of(SPS, pictures)))


def test_parameter_sets_in_the_stream_may_have_any_order(pictures):
    swapped = [sorted(picture, key=lambda unit: unit[0] & 31 != PPS) for picture in pictures]
    assert is_counted(RtspCamera(swapped, sprop=[]))


def test_parameter_sets_that_come_once_between_keyframes_are_kept(pictures):
    bare = without(pictures, SPS, PPS)
    bare[2] = units_of(SPS, pictures) + units_of(PPS, pictures) + bare[2]
    assert is_counted(RtspCamera(bare, sprop=[], first=2))


def test_a_vendors_malformed_sei_spoils_no_picture(pictures):
    overlong = bytes([SEI, 5, 255, 255, 254]) + b"vendor" * 9 + b"\x80"
    assert is_counted(RtspCamera([[overlong, *picture] for picture in pictures]))


@pytest.mark.parametrize("status", [461, 400, 200])
def test_a_camera_that_will_not_send_over_tcp_is_read_over_udp(pictures, status):
    assert is_counted(RtspCamera(pictures, Guard("MD5"), refuses_tcp=status), USER, PASSWORD)


def test_packets_that_udp_has_swapped_are_put_back_in_order(pictures):
    def swap(packets):
        return [*packets[:-2], *packets[-2:][::-1]] if len(packets) > 4 else packets

    assert is_counted(RtspCamera(pictures, refuses_tcp=461, mangle=swap))


def test_no_picture_with_a_lost_datagram_is_handed_on(pictures):
    decoder, chance = av.CodecContext.create("h264", "r"), random.Random(2)
    packets = (av.Packet(b"".join(b"\0\0\1" + unit for unit in picture)) for picture in pictures)
    whole = [frame.to_ndarray(format="rgb24") for packet in packets for frame in decoder.decode(packet)]
    camera = RtspCamera(pictures, refuses_tcp=461, mangle=lambda sent: [p for p in sent if chance.random() > 0.04])
    with camera, watching(camera.url, interval_s=0) as feed:
        wait_for(lambda: feed.dropped["damaged"] >= 5 and len(feed.frames) >= 20)
    assert all(np.array_equal(frame.rgb, whole[number_of(frame.rgb)]) for frame in feed.frames)


def renumbered(packets):
    return [packet[:2] + (2 * int.from_bytes(packet[2:4])).to_bytes(2) + packet[4:] for packet in packets]


def test_a_camera_that_skips_packet_numbers_is_counted_and_a_real_loss_is_still_noticed(tmp_path):
    pictures, sent = pictures_of(numbered_clip(tmp_path / "c.ts", 150, gop_s=0.6)), itertools.count()

    def lose_one(packets):
        return renumbered(packets[:-3] + packets[-2:] if next(sent) == 75 else packets)

    with RtspCamera(pictures, mangle=lose_one) as camera, watching(camera.url, interval_s=0) as feed:
        wait_for(lambda: len(feed.frames) >= 35)
    assert [number_of(frame.rgb) for frame in feed.frames[:35]] == [*range(45, 75), *range(90, 95)]


def test_a_camera_that_sends_no_idr_pictures_is_counted(tmp_path):
    clip = numbered_clip(tmp_path / "c.ts", 200, gop_s=0.4, tuning="bframes=0:open-gop=1:ref=3")
    assert is_counted(RtspCamera(without(pictures_of(clip), SEI)[10:]))


def test_a_track_that_cannot_be_decoded_is_passed_over(pictures):
    unknown = "m=video 0 RTP/AVP 99\r\na=rtpmap:99 X-VENDOR/90000\r\na=control:vendor\r\nm=video"

    def on_own_channel(method, uri):
        channels = "2-3" if uri.endswith("vendor") else "0-1"
        return method == "SETUP" and (200, [("Session", "1"), ("Transport", f"RTP/AVP/TCP;interleaved={channels}")])

    assert is_counted(RtspCamera(pictures, answer=on_own_channel, edit_sdp=lambda sdp: sdp.replace("m=video", unknown)))


def test_a_camera_that_names_no_transport_or_refuses_a_range_is_counted(pictures):
    assert is_counted(RtspCamera(pictures, answer=lambda method, _: method == "SETUP" and (200, [("Session", "1")])))
    assert is_counted(RtspCamera(pictures, refuses_range=True))


def test_video_of_another_kind_than_announced_is_named(pictures, monkeypatch):
    monkeypatch.setattr("ingest.net.rtsp.RTSP_TIMEOUT_S", 1)
    with RtspCamera(pictures, sprop=[], edit_sdp=lambda sdp: sdp.replace("H264", "H265")) as camera:
        assert "not the kind that it announces" in str(make_feed(camera.url).attempt())


def test_a_camera_whose_keyframes_never_come_is_connected_again(pictures, monkeypatch):
    monkeypatch.setattr("ingest.feed.MAX_KEYFRAME_WAIT_S", 0.3)
    with RtspCamera(pictures[1:5], sprop=units_of(SPS, pictures) + units_of(PPS, pictures)) as camera:
        assert make_feed(camera.url).attempt().fault is Fault.NO_KEYFRAME


@pytest.mark.parametrize(("ticks", "late"), [(40, False), (320, False), (1800, True)])
def test_stamps_in_the_wrong_unit_are_not_taken_for_a_slow_link(ticks, late):
    lateness, packet = Lateness(Fraction(1, 90000)), av.Packet(1)
    for index in range(250):
        packet.dts = index * ticks
        late_s = lateness.at(packet, index / 25)
    assert (late_s > 3) == late


def test_the_aspect_comes_from_the_picture_when_the_stream_is_joined_between_keyframes(tmp_path):
    squeeze = ["-vf", "scale=96:128,setsar=2", "-c:v", "libx264", "-g", "10", "-bf", "0", tmp_path / "half.ts"]
    subprocess.run(
        [need_program("ffmpeg"), "-v", "error", "-i", numbered_clip(tmp_path / "c.ts", 20), *squeeze], check=True
    )
    with RtspCamera(pictures_of(tmp_path / "half.ts"), sprop=[], first=3) as camera, watching(camera.url) as feed:
        more_frames(feed, 1)
    assert (feed.frames[0].rgb.shape, feed.frames[0].source_size) == ((128, 192, 3), (192, 128))


def test_a_session_is_kept_alive_through_a_change_of_nonce(pictures):
    camera = RtspCamera(pictures, Guard("SHA-256"), session_s=2)
    with camera, watching(camera.url, USER, PASSWORD) as feed:
        more_frames(feed, 1)
        connections, asked = camera.connections, len(camera.requests)
        camera.guard.nonce = "another"
        wait_for(lambda: len(camera.requests) >= asked + 2)
        assert more_frames(feed, 1)
        assert (camera.connections, camera.guard.bad) == (connections, 1)
        assert 'nonce="another"' in camera.guard.sent[-1]


def test_the_proxy_serves_nobody_who_lacks_its_secret(pictures):
    with RtspCamera(pictures, Guard("Basic")) as camera:
        proxy = RtspProxy(parse_address(camera.url, USER, PASSWORD), Trust(), Pauses())
        origin = parse_address(proxy.url).origin
        with closing(proxy), socket.create_connection(origin[:2]) as stranger:
            stranger.sendall(f"DESCRIBE rtsp://{origin}/live RTSP/1.0\r\nCSeq: 1\r\n\r\n".encode())
            assert stranger.recv(100) == b""
    assert camera.requests == []


def test_the_wrong_protocol_for_a_port_is_named():
    with MjpegCamera(None) as web, TcpServer(lambda c: c.recv(999) and c.sendall(b"RTSP/1.0 400 No\r\n\r\n")) as rtsp:
        assert "a web server's" in str(make_feed(web.url.replace("http", "rtsp")).attempt())
        problem = make_feed(f"http://127.0.0.1:{rtsp.port}/live").attempt()
    assert (problem.fault, "start the URL with rtsp://" in str(problem)) == (Fault.NOT_FOUND, True)


PIECES = st.binary(max_size=40).map(lambda rtp: b"$\0" + len(rtp).to_bytes(2) + rtp) | st.sampled_from(
    [
        b"RTSP/1.0 200 OK\r\nCSeq: 1\r\nContent-Length: 3\r\n\r\n$ab",
        b"RTSP/1.0 200 OK\nodd line\nA : b\n\n",
        b"\r\n",
        b"\0",
    ]
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(PIECES, max_size=8), st.integers(1, 30))
def test_packets_and_replies_are_told_apart_however_they_are_cut(pieces, step):
    packets, replies, sent = [], [], b"".join(pieces)
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as ours:
        peer = RtspPeer(ours, packets.append)
        with server.accept()[0] as camera:
            camera.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for start in range(0, len(sent), step):
                camera.sendall(sent[start : start + step])
                replies += peer.receive() if readable(1, peer) else []
    assert b"".join(packets) == b"".join(piece for piece in pieces if piece.startswith(b"$"))
    assert [reply.status for reply in replies] == [200 for piece in pieces if piece.startswith(b"RTSP")]
