import pytest

from ingest.address import Address
from ingest.cadence import Pace
from ingest.playback import Playback
from ingest.source import Source
from tests.support.clips import number_of, numbered_clip


def playback(*paths, **camera):
    return Playback(paths, Source(Address.of_file(paths[0]), **camera), Pace(1), lambda *size: size)


@pytest.mark.parametrize("name", ["c.mp4", "c.ts", "c.mkv", "c.h264"])
def test_files_follow_one_another_at_a_pace_that_changes(tmp_path, name):
    clip, found = numbered_clip(tmp_path / name, 50), []
    for now, frame in (played := playback(clip, clip)):
        if frame:
            found.append((round(now, 2), number_of(frame.rgb)))
            played.pace = Pace(1 if now < 2.5 else 0.4)
    assert found[:4] == [(0, 0), (1, 25), (2, 0), (3, 25)]
    assert [number for _, number in found[4:]] == pytest.approx([35, 45], abs=1)
    assert played.flaws == []


def test_a_recording_is_turned_and_stretched_as_its_camera_is(tmp_path):
    _, frame = next(iter(playback(numbered_clip(tmp_path / "c.mp4", 2), rotate=90, aspect=2)))
    assert (frame.source_size, frame.rgb.shape) == ((128, 256), (256, 128, 3))


def test_a_file_that_cannot_be_read_is_named_and_the_next_is_played(tmp_path):
    (bad := tmp_path / "bad.mp4").write_text("not a video")
    played = playback(bad, numbered_clip(tmp_path / "c.mp4", 30))
    assert [number_of(frame.rgb) for _, frame in played if frame] == [0, 25]
    assert [flaw.startswith(f"{bad}: not a readable video") for flaw in played.flaws] == [True]
