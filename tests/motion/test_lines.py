"""Counting the people who cross a line."""

import numpy as np
import pytest
from pytest import approx

from crowdgauge.config.site import site_from
from crowdgauge.simulator.trajectories import Trajectory
from ingest.errors import Fault, SourceError
from tests.motion.scenes import ACROSS, LENS, Watcher, calibration, camera, packed, stream

LINES = {"l": {"floor": ACROSS}}


def true_crossings(people, start_s, end_s, line=ACROSS):
    forward = [way for each in people for time_s, way in each.crossings(*line) if start_s <= time_s < end_s]
    return forward.count(True), forward.count(False)


def at_head_height(line):
    return (LENS.project([[*end, 1.65] for end in line])[0] / LENS.size).tolist()


def totals(watcher, name="l"):
    return watcher.lines[name].forward, watcher.lines[name].backward


def test_each_way_is_counted_on_the_floor_and_in_the_picture_and_only_between_the_ends():
    people = stream(-1.3, (8.5, 9.5), 1.3) + stream(1.0, (11,), 1.3)
    lines = LINES | {
        "reversed": {"floor": ACROSS[::-1]},
        "drawn": {"picture": at_head_height(ACROSS)},
        "short": {"floor": [[10.2, 14], [13, 14]]},
    }
    watcher, (forward, backward) = Watcher(lines=lines).watch(people, 22), true_crossings(people, 2, 22)
    assert totals(watcher) == approx((forward, backward), rel=0.08)
    assert totals(watcher, "reversed") == approx(totals(watcher)[::-1])
    assert totals(watcher, "drawn") == approx(totals(watcher), rel=0.02)
    assert totals(watcher, "short") == approx((0, backward), abs=1.5)
    assert watcher.lines["l"].forward_per_minute == approx(120, rel=0.1)


def test_forward_is_the_same_way_whichever_hand_the_floors_axes_are_and_with_no_calibration():
    people, further = stream(-1.3, (9, 11), 2), [[7.5, 14.5], [12.5, 14.5]]
    mirrored = Watcher(calibration=calibration(mirror=-1), zones={}, lines={"l": {"floor": [[7, -14], [13, -14]]}})
    bare = Watcher(calibration=None, zones={}, lines={"l": {"picture": at_head_height(further)}})
    for watcher, line in ((mirrored, ACROSS), (bare, further)):
        assert totals(watcher.watch(people, 12)) == approx(true_crossings(people, 2, 12, line), abs=1.5)


@pytest.mark.parametrize("every_s", [0.5, 4])
def test_the_total_does_not_depend_on_the_rate(every_s):
    people = stream(-1.2, (9, 11), 1.1, ends=(8, 22))
    seconds = 4 + 4 * every_s
    watcher = Watcher(lines=LINES).watch(people, seconds, every_s)
    assert totals(watcher) == approx((2 * 1.2 / 1.1 * (seconds - every_s), 0), rel=0.12)


def test_a_faster_rate_adds_no_crossings_by_a_head_that_bobs_along_the_line():
    times = np.arange(0, 5, 0.02)
    walker = Trajectory(times, np.column_stack([8 + times, 14 + 0.1 * np.sin(1 + 2 * np.pi * times / 0.55)]))
    slow, fast = (Watcher(lines=LINES).watch([walker], 4, every_s) for every_s in (1, 0.25))
    assert sum(totals(fast)) <= sum(totals(slow)) + 1


def test_a_line_at_the_edge_of_what_is_seen_counts_everybody():
    people, door = stream(-1.3, (9, 10, 11), 1.1), (LENS.project([10, 14.2, 1.65])[0] / LENS.size)[1]
    watcher = Watcher(lines=LINES, masks=[[[0, 0], [1, 0], [1, door], [0, door]]]).watch(people, 20)
    assert totals(watcher) == approx(true_crossings(people, 2, 20), rel=0.12)


def test_a_crowd_that_sways_on_the_line_is_not_counted_and_one_that_creeps_is():
    assert sum(totals(Watcher(lines=LINES).watch(packed(0), 24))) < 1
    creeping = Watcher(lines=LINES).watch(packed(-0.15), 24)
    assert totals(creeping) == approx((7 * 0.15 / 0.57 * 22, 0), rel=0.12)


def test_a_blind_spell_is_a_gap_and_is_not_filled_in():
    people = stream(-1.3, (9, 11), 2)
    watcher = Watcher(lines=LINES).watch(people, 10)
    before = watcher.lines["l"]
    assert (before.measured, before.gaps, before.gap_seconds) == (True, 0, 0)

    watcher.feed.problem = SourceError(Fault.OFFLINE, "gone")
    for _ in range(20):
        watcher.clock.seconds += 1
        watcher.pipeline.tick()
    line = watcher.lines["l"]
    assert (line.measured, line.gaps, line.gap_seconds, line.forward_per_minute) == (False, 1, 20, None)
    watcher.feed.problem = None
    assert watcher.watch(people, 2).lines["l"].forward == before.forward
    line = watcher.watch(people, 2, since_s=2).lines["l"]
    assert (line.measured, line.gaps, line.gap_seconds, line.forward > before.forward) == (True, 1, 22, True)


def test_totals_outlast_a_change_of_the_config():
    watcher = Watcher(lines=LINES).watch(stream(-1.3, (9, 11), 2), 6)
    before = totals(watcher)
    watcher.pipeline.configure(site_from({"cameras": {"c": camera(lines=LINES | {"new": {"floor": ACROSS}})}}))
    assert (totals(watcher), totals(watcher, "new"), before[0] > 2) == (before, (0, 0), True)


@pytest.mark.parametrize("seed", range(3))
def test_totals_never_fall_whatever_the_pictures(seed):
    rng, watcher, last = np.random.default_rng(seed), Watcher(lines=LINES), (0, 0)
    for _ in range(6):
        watcher.clock.seconds += rng.uniform(0.01, 6)
        first, second = rng.integers(0, 255, (2, 48, 80, 3), np.uint8).repeat(8, axis=1).repeat(8, axis=2)
        second = np.roll(first, rng.integers(-5, 5, 2), (0, 1)) if rng.random() < 0.7 else second
        now = totals(watcher.show(first, second, rng.random((48, 80), np.float32) ** 40))
        assert np.isfinite(now).all() and now[0] >= last[0] and now[1] >= last[1]
        last = now
