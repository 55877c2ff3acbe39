"""A second picture a moment after each sample."""

import numpy as np
import pytest
from pytest import approx

from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind, write_clip
from ingest.address import Address
from ingest.cadence import Pace
from ingest.playback import Playback
from ingest.source import Source

SIZE, GREY_STEP = Size(64, 48), 2


def played(folder, pace, fps=25, gop_s=2, codec="h264", tuning="bframes=0", suffix="mp4"):
    """Each frame's grey tells its number."""
    frames = (np.full((48, 64, 3), 20 + GREY_STEP * number, np.uint8) for number in range(int(4.5 * fps)))
    write_clip(path := folder / f"clip.{suffix}", frames, CameraKind(SIZE, codec, gop_s, 1, fps), tuning)
    playback = Playback([path], Source(Address.of_file(path)), pace, lambda *_: SIZE)
    return [(now, frame) for now, frame in playback if frame]


@pytest.mark.parametrize("interval_s", [2, 0.5, 0])
@pytest.mark.parametrize(
    "stream",
    [{}, {"gop_s": 1.3}, {"fps": 10}, {"fps": 5}, {"tuning": "bframes=2"}, {"codec": "hevc"}, {"suffix": "h264"}],
    ids=str,
)
def test_every_sample_has_a_later_picture_and_its_true_gap(tmp_path, interval_s, stream):
    frames, fps = played(tmp_path, Pace(interval_s, paired=True), **stream), stream.get("fps", 25)
    assert len(frames) >= 4 / max(interval_s, 0.25)
    for _, frame in frames:
        assert 0.06 <= frame.later.gap_s <= 0.21
        apart = (frame.later.rgb.mean() - frame.rgb.mean()) / GREY_STEP
        assert apart == approx(frame.later.gap_s * fps, abs=0.8)


def test_the_samples_are_the_same_with_pairs_and_without(tmp_path):
    alone, paired = (played(tmp_path, Pace(0.5, paired=paired)) for paired in (False, True))
    assert [frame.received for _, frame in alone] == [frame.received for _, frame in paired]
    assert all(frame.later is None and now == frame.received for now, frame in alone)


def test_a_slow_stream_has_no_pairs_and_its_samples_do_not_wait(tmp_path):
    frames = played(tmp_path, Pace(2, paired=True), fps=1)
    assert [(now - frame.received, frame.later) for now, frame in frames[1:]] == [(0, None)]
