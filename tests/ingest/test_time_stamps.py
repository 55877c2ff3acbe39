"""All of a recording is read, whatever its time stamps do or lack."""

import subprocess
from itertools import pairwise

import av
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.errors import SourceError
from ingest.recording import read_video
from ingest.timing import Timeline
from tests.support.clips import number_of, numbered_clip
from tests.support.needs import need_program


def each_second(path):
    return [(number_of(frame.rgb), frame.time_s) for frame in read_video(path, lambda *size: size, fps=1)]


def remuxed(clip, *options):
    command = [need_program("ffmpeg"), "-v", "error", "-i", clip, "-c", "copy", *options, "-f", "mpegts", "-"]
    return subprocess.run(command, check=True, capture_output=True).stdout


@pytest.fixture(scope="module", params=["bframes=2", "bframes=0"])
def clip(tmp_path_factory, request):
    return numbered_clip(tmp_path_factory.mktemp("stamps") / "c.mp4", 50, tuning=request.param)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param([], [], id="the same stamps"),
        pytest.param(["-output_ts_offset", "5000"], [], id="earlier stamps"),
        pytest.param([], ["-output_ts_offset", "40000"], id="another clock"),
    ],
)
def test_recordings_that_were_joined_are_read_to_the_end(tmp_path, clip, first, second):
    (tmp_path / "both.ts").write_bytes(remuxed(clip, *first) + remuxed(clip, *second))
    assert each_second(tmp_path / "both.ts") == [(0, 0), (25, 1), (0, 2), (25, 3)]


def test_joined_recordings_with_other_track_numbers_lose_only_their_seam_and_say_so(tmp_path):
    clip = numbered_clip(tmp_path / "c.mp4", 50, tuning="bframes=2")
    (tmp_path / "both.ts").write_bytes(remuxed(clip) + remuxed(clip, "-mpegts_start_pid", "0x200"))
    times_s = []
    with pytest.raises(SourceError, match="damaged: 1 of"):
        times_s.extend(frame.time_s for frame in read_video(tmp_path / "both.ts", lambda *size: size, fps=1))
    assert times_s == [0, 1, 2, 3]


def test_joined_recordings_each_keep_their_own_aspect(tmp_path, clip):
    (tmp_path / "both.ts").write_bytes(remuxed(clip, "-bsf:v", "h264_metadata=sample_aspect_ratio=2") + remuxed(clip))
    assert [frame.rgb.shape[1] for frame in read_video(tmp_path / "both.ts", lambda *size: size, 1)] == [
        384,
        384,
        192,
        192,
    ]


@pytest.mark.parametrize("name", ["c.h264", "c.hevc", "c.avi"])
def test_a_recording_with_no_stamps_goes_by_its_frame_rate(tmp_path, name):
    clip = numbered_clip(tmp_path / name, 75, "hevc" if "hevc" in name else "h264", tuning="bframes=2")
    times_s = [frame.time_s for frame in read_video(clip, lambda *size: size)]
    assert times_s == pytest.approx([index / 25 for index in range(75)], abs=0.09)  # AVI does not state the order


@pytest.mark.parametrize(
    ("stamp_ms", "found"),
    [
        pytest.param(lambda n: 0, [(0, 0), (25, 1), (50, 2)], id="stuck"),
        pytest.param(lambda n: 40 * n + 60_000 * (n >= 50), [(0, 0), (25, 1), (50, 62)], id="a real gap"),
    ],
)
def test_stamps_that_stick_are_replaced_and_gaps_are_kept(tmp_path, stamp_ms, found):
    with av.open(str(numbered_clip(tmp_path / "c.mkv", 75))) as source, av.open(str(tmp_path / "d.mkv"), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for index, packet in enumerate(packet for packet in source.demux() if packet.size):
            packet.pts, packet.dts, packet.stream = stamp_ms(index), stamp_ms(index), stream
            target.mux(packet)
    assert each_second(tmp_path / "d.mkv") == found


@settings(derandomize=True)
@given(st.lists(st.none() | st.floats(-1e6, 1e6), min_size=1))
def test_time_starts_at_zero_and_always_rises(stamps_s):
    times_s = list(map(Timeline(0.04).at, stamps_s))
    assert times_s[0] == 0
    assert all(earlier < later for earlier, later in pairwise(times_s))


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_a_cameras_malformed_sei_does_not_damage_its_recording(tmp_path, codec):
    header = b"\x06" if codec == "h264" else b"\x4e\x01"
    with av.open(str(numbered_clip(tmp_path / "c.ts", 30, codec))) as clip:
        packets = [bytes(packet) for packet in clip.demux() if packet.size]
    overlong = b"\0\0\0\1" + header + b"\x05\xff\xff\xfevendor-data-vendor-data\x80"
    (tmp_path / f"d.{codec}").write_bytes(b"".join(overlong + packet for packet in packets))
    assert each_second(tmp_path / f"d.{codec}") == [(0, 0), (25, 1)]
