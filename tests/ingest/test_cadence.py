import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.cadence import Cadence, Need, Pace
from ingest.timing import backlog_after

QUIET = Pace(2, on_average=False)


def play(gop_frames, pace, seconds=120, jitter_s=0.0):
    """The times of the samples after the first keyframe gaps are known, and the share of packets decoded."""
    cadence, rng, samples, decoded, held = Cadence(), np.random.default_rng(0), [], 0, 0
    for index in range(seconds * 25):
        now, keyframe = index / 25 + rng.uniform(0, jitter_s), index % gop_frames == 0
        held = 1 if keyframe else held + 1
        need = cadence.need(keyframe, now, pace)
        if need is not Need.HOLD:
            decoded, held = decoded + held, 0
        if need is Need.SAMPLE:
            cadence.sampled(now, pace)
            samples.append(now)
    return np.array(samples), decoded / (seconds * 25)


@given(st.integers(1, 4000), st.sampled_from([0.2, 0.5, 1, 2, 3, 5, 12.5]))
def test_a_rate_is_kept_on_any_keyframe_interval(gop_frames, fps):
    samples, _ = play(gop_frames, Pace(1 / fps), jitter_s=0.03)
    assert len(samples) == pytest.approx(120 * fps, abs=2)
    assert np.diff(samples).max() <= 2 / fps + 0.08


@given(st.integers(1, 4000))
def test_a_quiet_camera_is_counted_every_two_seconds_and_hardly_more(gop_frames):
    samples, _ = play(gop_frames, QUIET, jitter_s=0.03)
    assert np.diff(samples).max() <= 2.3
    assert len(samples) <= 115


@pytest.mark.parametrize(("gop_frames", "pace"), [(50, QUIET), (25, QUIET), (37, QUIET), (25, Pace(1)), (20, Pace(1))])
def test_only_keyframes_are_decoded_when_they_come_often_enough(gop_frames, pace):
    samples, decoded = play(gop_frames, pace, jitter_s=0.03)
    assert decoded * 120 * 25 <= len(samples) + 55  # the first gap is not known in advance


def test_the_tail_of_a_group_is_left_out():
    assert play(50, Pace(1))[1] < 0.55


@pytest.mark.parametrize(("gop_frames", "gap_s", "decoded_frames"), [(50, 1.5, 14), (75, 2, 26), (100, 1.5, 64)])
def test_a_gap_is_kept_with_the_cheap_frames_just_after_a_keyframe(gop_frames, gap_s, decoded_frames):
    samples, decoded = play(gop_frames, Pace(gap_s, on_average=False), seconds=600)
    assert np.diff(samples).max() <= gap_s + 0.041
    assert decoded * gop_frames == pytest.approx(decoded_frames, abs=1)


@given(st.integers(1, 400), st.sampled_from([0.3, 0.5, 1, 1.5]))
def test_no_gap_is_longer_than_asked_and_few_samples_are_spare(gop_frames, gap_s):
    samples, _ = play(gop_frames, Pace(gap_s, on_average=False), jitter_s=0.03)
    assert np.diff(samples).max() <= 1.1 * gap_s + 0.08
    assert len(samples) <= 2 * 120 / gap_s


def test_every_frame_is_taken_when_asked():
    assert len(play(50, Pace(0), seconds=4)[0]) == 100


def test_a_slow_reader_builds_a_backlog_and_a_waiting_one_does_not():
    slow = waiting = 0
    for _ in range(100):
        slow = backlog_after(slow, busy_s=0.06, waited_s=0, step_s=0.04)
        waiting = backlog_after(waiting, busy_s=0.06, waited_s=0.44, step_s=0.04)  # 2 fps, with made-up stamps
    assert (slow, waiting) == (pytest.approx(2), 0)
