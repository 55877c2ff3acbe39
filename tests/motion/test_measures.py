"""A zone's speed, direction, flow, counterflow and pressure."""

import cv2
import numpy as np
import pytest
from pytest import approx

from counting.motion.peaks import MAX_PEAKS, find_peaks
from ingest.cadence import Pace
from tests.motion.scenes import SQUARE, Watcher, packed, pair_at, stream


@pytest.mark.parametrize(("speed", "direction"), [(1.4, 90), (-0.7, 270)])
def test_a_stream_gives_its_speed_direction_and_flow(speed, direction):
    zone = Watcher().watch(stream(speed)).zone
    assert zone.speed == approx(abs(speed), rel=0.06)
    assert zone.direction == approx(direction, abs=6)
    assert zone.flow == approx(60 * zone.density * abs(speed), rel=0.06)
    assert zone.counterflow == 0
    assert zone.pressure < 0.03


def test_two_streams_do_not_cancel_out():
    watcher = Watcher().watch(stream(1.2, (8.5, 9.5, 10.5), 1) + stream(-1.2, (11.5,), 1))
    zone = watcher.zone
    assert (zone.speed, zone.direction, zone.counterflow) == (
        approx(1.2, rel=0.06),
        approx(90, abs=8),
        approx(0.25, abs=0.05),
    )
    assert zone.pressure == approx(zone.density * (1.2**2 - 0.6**2), rel=0.2)
    assert {np.sign(down) for _, _, _, down, _ in watcher.pipeline.status().arrows} == {-1, 1}


def test_two_equal_streams_have_an_axis_and_half_of_them_go_against_it():
    zone = Watcher().watch(stream(1.2, (8.5, 9.5), 1) + stream(-1.2, (10.5, 11.5), 1)).zone
    assert (zone.direction % 180, zone.counterflow) == (approx(90, abs=8), approx(0.47, abs=0.04))


def test_an_empty_zone_has_no_speed_and_a_standing_crowd_no_direction():
    empty, standing = Watcher().watch([]).zone, Watcher().watch(packed(0)).zone
    assert (empty.speed, empty.direction, empty.flow, empty.stalled) == (None, None, 0, 0)
    assert (standing.speed < 0.15, standing.direction, standing.counterflow) == (True, None, 0)


def test_with_no_calibration_there_is_a_direction_in_the_picture_and_nothing_in_metres():
    zones = {"z": {"polygon": [[0.3, 0.1], [0.7, 0.1], [0.7, 0.9], [0.3, 0.9]]}}
    zone = Watcher(calibration=None, zones=zones).watch(stream(-1.2)).zone
    assert (zone.speed, zone.flow, zone.pressure, zone.stalled) == (None, None, None, None)
    assert zone.direction == approx(90, abs=10)


def shaken(first, second):
    turn = cv2.getRotationMatrix2D((320, 192), 0.3, 1) + np.array([[0, 0, 3.2], [0, 0, -2.4]])
    return first, cv2.warpAffine(second, turn, second.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def with_a_train(first, second):
    """It fills most of the picture that the people leave free."""
    windows = cv2.resize(np.random.default_rng(0).integers(0, 255, (24, 30, 3), np.uint8), (480, 384))
    first, second = first.copy(), second.copy()
    for side in (np.s_[:, :110], np.s_[:, -110:]):
        first[side], second[side] = windows[:, 6:116], windows[:, :110]
    return first, second


def with_a_shadow(first, second):
    def shaded(rgb, edge):
        return (rgb * np.interp(np.arange(640), (edge, edge + 60), (0.6, 1))[:, None]).astype(np.uint8)

    return shaded(first, 280), shaded(second, 288)


@pytest.mark.parametrize("spoil", [shaken, with_a_train, with_a_shadow])
@pytest.mark.parametrize("speed", [0, 1.2])
def test_shake_a_train_and_a_shadow_are_not_people_moving(spoil, speed):
    people = stream(speed, spacing=1)
    assert Watcher().watch(people, spoil=spoil).zone.speed == approx(Watcher().watch(people).zone.speed, abs=0.05)


def test_a_bollard_that_is_taken_for_part_of_a_person_does_not_slow_the_crowd():
    first, second, density = pair_at(stream(1.2, (8.5,), 2), 2)
    bollards = density.copy()
    for picture in (first, second):
        for x in (324, 364, 404):
            cv2.circle(picture, (x, 164), 5, (20, 20, 20), -1)
            bollards[20, x // 8] = 0.4
    assert Watcher().show(first, second, bollards).zone.speed == approx(
        Watcher().show(first, second, density).zone.speed
    )


def test_a_camera_without_motion_asks_for_no_second_picture():
    off, on = Watcher(motion=False).watch(stream(1)), Watcher()
    assert (off.feed.pace, off.zone.speed, off.pipeline.status().arrows) == (Pace(2, False), None, [])
    assert on.feed.pace == Pace(2, False, paired=True)


@pytest.mark.parametrize(
    "settings", [{"lines": {"l": {"floor": SQUARE[:2]}}}, {"alerts": {"warning": {"counterflow": 0.2}}}]
)
def test_a_line_or_a_limit_turns_motion_on(settings):
    assert Watcher(motion=False, **settings).feed.pace.paired


@pytest.mark.parametrize("seed", range(5))
def test_the_peaks_of_any_map_are_bounded_in_number_and_hold_its_people(seed):
    rng = np.random.default_rng(seed)
    heads = np.float32(rng.random((96, 128)) < 10 ** rng.uniform(-3, -0.5))
    density = cv2.GaussianBlur(heads, (0, 0), 0.8)
    peaks = find_peaks(density)
    assert len(peaks.in_picture) <= MAX_PEAKS
    assert peaks.sum_of(density).sum() == approx(density.sum(), rel=0.03)
