"""A second picture a moment after each sample."""

import cv2
import numpy as np
import pytest
from pytest import approx

from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind, simulated_frames, write_clip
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
        assert 0.03 <= frame.pair.gap_s <= 0.21
        apart = (frame.pair.second.mean() - frame.pair.first.mean()) / (GREY_STEP * 219 / 255)
        assert apart == approx(frame.pair.gap_s * fps, abs=0.75)


def test_the_samples_are_the_same_with_pairs_and_without(tmp_path):
    alone, paired = (played(tmp_path, Pace(0.5, paired=paired)) for paired in (False, True))
    assert [frame.received for _, frame in alone] == [frame.received for _, frame in paired]
    assert all(frame.pair is None and now == frame.received for now, frame in alone)


def test_a_slow_stream_has_no_pairs_and_its_samples_do_not_wait(tmp_path):
    frames = played(tmp_path, Pace(2, paired=True), fps=1)
    assert [(now - frame.received, frame.pair) for now, frame in frames[1:]] == [(0, None)]


def sampled(path, rotate=0):
    playback = Playback(
        [path], Source(Address.of_file(path), rotate=rotate), Pace(0.4, paired=True), lambda *size: size
    )
    return [frame for _, frame in playback if frame]


@pytest.mark.parametrize(("true_fps", "phase"), [(25, 0), (12.5, 0), (12.5, 0.5), (16, 0), (25 / 3, 0.4)])
def test_a_stream_that_repeats_its_pictures_gives_the_true_speed(tmp_path, true_fps, phase):
    scene = cv2.resize(np.random.default_rng(0).integers(0, 255, (12, 60, 3), np.uint8), (640, 128))
    shown_s = (np.floor(np.arange(75) / 25 * true_fps + phase + 1e-6) / true_fps).tolist()
    frames = (np.roll(scene, round(100 * time_s), axis=1) for time_s in shown_s)
    write_clip(path := tmp_path / "clip.mp4", frames, CameraKind(Size(640, 128), mbps=0.5))
    pairs = [frame.pair for frame in sampled(path)]
    shifts = [np.median(cv2.DISOpticalFlow.create().calc(pair.first, pair.second, None)[..., 0]) for pair in pairs]
    speeds = [shift * 640 / pair.first.shape[1] / pair.gap_s for shift, pair in zip(shifts, pairs, strict=True)]
    assert speeds == approx([100] * len(speeds), rel=0.3)
    assert np.mean(speeds) == approx(100, rel=0.1)


def test_the_pair_is_turned_as_the_sample_is(tmp_path):
    write_clip(path := tmp_path / "clip.mp4", simulated_frames(8, 20), CameraKind(Size(500, 280)))
    [frame] = sampled(path, rotate=90)
    grey = cv2.resize(cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2GRAY), frame.pair.first.shape[::-1])
    assert np.corrcoef(grey.ravel(), frame.pair.first.ravel())[0, 1] > 0.97
