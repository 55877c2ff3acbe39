"""Video files as people have them."""

import math
import subprocess

import av
import pytest

from ingest.errors import SourceError
from ingest.recording import read_video
from tests.support.clips import number_of, numbered_clip
from tests.support.needs import need_program


def read(path, fps=None):
    """The frames' numbers, and the error that followed them."""
    numbers = []
    try:
        for frame in read_video(path, lambda *size: size, fps):
            numbers.append(number_of(frame.rgb))
    except SourceError as error:
        return numbers, str(error)
    return numbers, None


def ffmpeg(*arguments):
    subprocess.run([need_program("ffmpeg"), "-v", "error", *arguments], check=True)
    return arguments[-1]


@pytest.mark.parametrize("name", ["c.mp4", "c.mkv", "c.avi", "c.ts", "c.h264"])
def test_every_frame_comes_once_and_in_order(tmp_path, name):
    assert read(numbered_clip(tmp_path / name, 60, tuning="bframes=2")) == (list(range(60)), None)


@pytest.mark.parametrize("name", ["c.mp4", "c.mkv", "c.avi", "c.ts", "c.h264", "c.hevc"])
@pytest.mark.parametrize("fps", [0.7, 4, 100])
def test_some_frames_a_second_are_the_very_frames_of_a_full_decode(tmp_path, name, fps):
    clip = numbered_clip(tmp_path / name, 60, "hevc" if "hevc" in name else "h264")
    every, some = (list(read_video(clip, lambda *size: size, each)) for each in (None, fps))
    assert [frame.index for frame in some] == sorted({math.ceil(n * 25 / fps) for n in range(int(59 / 25 * fps) + 1)})
    for frame in some:
        assert (frame.time_s, frame.rgb.tobytes()) == (every[frame.index].time_s, every[frame.index].rgb.tobytes())


def test_a_trimmed_video_is_not_called_cut_short(tmp_path):
    trimmed = ffmpeg(
        "-ss", "1.6", "-i", numbered_clip(tmp_path / "c.mp4", gop_s=4), "-c", "copy", tmp_path / "trimmed.mp4"
    )
    assert read(trimmed) == (list(range(40, 100)), None)
    assert read(trimmed, fps=1) == ([40, 65, 90], None)


def test_a_capture_that_begins_between_keyframes_is_read_from_the_first(tmp_path):
    whole = numbered_clip(tmp_path / "c.ts").read_bytes()
    (tmp_path / "late.ts").write_bytes(whole[len(whole) * 3 // 8 // 188 * 188 :])
    assert read(tmp_path / "late.ts") == (list(range(50, 100)), None)
    assert read(tmp_path / "late.ts", fps=1) == ([50, 75], None)


def test_a_download_that_broke_off_is_counted_as_far_as_it_goes_and_reported(tmp_path):
    whole = ffmpeg(
        "-i", numbered_clip(tmp_path / "c.mp4"), "-c", "copy", "-movflags", "faststart", tmp_path / "web.mp4"
    )
    whole.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    numbers, error = read(whole)
    assert (numbers[:30], bool(error)) == (list(range(30)), True)
    assert read(whole, fps=0.1)[1]


def test_damage_costs_only_its_group_and_is_reported(tmp_path):
    clip = numbered_clip(tmp_path / "c.mp4")
    with av.open(str(clip)) as video:
        position = list(video.demux())[30].pos
    with clip.open("r+b") as file:
        file.seek(position)
        file.write(b"\xff" * 8)
    assert read(clip) == ([*range(30), *range(50, 100)], "damaged: 20 of its 100 frames were left out")
    assert read(clip, fps=2.5) == ([0, 10, 20, 50, 60, 70, 80, 90], "damaged: 20 of its 100 frames were left out")


def test_a_recording_with_wide_pixels_is_stretched(tmp_path):
    narrow = ffmpeg("-i", numbered_clip(tmp_path / "c.mp4", 2), "-vf", "scale=96:128,setsar=2", tmp_path / "half.mp4")
    assert next(read_video(narrow, lambda *size: size)).rgb.shape == (128, 192, 3)


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    clip = numbered_clip(tmp_path / "c.mp4", 2)
    assert read(ffmpeg("-i", clip, "-c", "copy", "-metadata", b"title=caf\xe9", tmp_path / "c.avi")) == ([0, 1], None)


def test_the_cover_of_a_sound_recording_is_not_an_empty_scene(tmp_path):
    sources = ["-f", "lavfi", "-i", "sine=d=0.2", "-f", "lavfi", "-i", "color=s=64x64:d=0.04", "-map", "0", "-map", "1"]
    sound = ffmpeg(*sources, "-c:v", "mjpeg", "-disposition:v", "attached_pic", tmp_path / "sound.mp4")
    assert read(sound) == ([], "it holds no video that can be decoded")
