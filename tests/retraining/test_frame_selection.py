import time
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.heads import doubt, propose_heads
from counting.pictures import to_jpeg
from crowdgauge import Counter
from crowdgauge.config.site import site_from
from crowdgauge.retraining.frame_selection import BLOCK_S, held_out, look_of, most_useful, seen_before, surplus
from crowdgauge.retraining.frame_store import KeptFrame
from crowdgauge.retraining.harvest import OF_A_KIND_A_DAY, CountedFrame, Harvester
from crowdgauge.store.status import CameraStatus, ZoneStatus
from tests.support.cameras import noisy, scene
from train.data.targets import density_target

FRAMES = st.lists(
    st.builds(
        KeptFrame,
        *(st.uuids().map(str), st.sampled_from("ab"), st.floats(0, 10**6), st.booleans(), st.just(1)),
        *(st.integers(1, 100), st.floats(0, 500), st.booleans(), st.floats(0, 1), st.sampled_from([None, None, 1.0])),
    ),
    max_size=30,
)


def frame(id, camera="a", people=10, labelled=None, time=0, held_out=False, **more):
    return KeptFrame(id, camera, time, held_out, 1, 10, people, labelled=labelled, **more)


@given(FRAMES, st.floats(0, 10**6), st.integers(0, 1500))
def test_what_stays_is_labelled_or_else_recent_and_within_the_quota(frames, oldest, quota):
    going = surplus(frames, oldest, quota)
    staying = [each for each in frames if each.id not in going]
    assert all(each in staying for each in frames if each.labelled)
    loose = [each for each in staying if not each.labelled]
    assert all(each.time >= oldest for each in loose)
    assert not loose or sum(each.bytes for each in staying) <= quota


def test_the_one_crush_outlives_many_newer_quiet_frames():
    frames = [frame("crush", people=400, alerting=True), *(frame(f"quiet {n}", time=1 + n) for n in range(9))]
    assert surplus(frames, 0, 30) == [f"quiet {n}" for n in range(7)]


@given(FRAMES)
def test_every_unlabelled_frame_is_offered_once(frames):
    assert sorted(each.id for each in most_useful(frames)) == sorted(each.id for each in frames if not each.labelled)


def test_doubt_alerts_and_neglected_cameras_come_first_and_a_share_is_held_out():
    plain = [frame(f"plain {n}", held_out=n % 5 == 4, people=10 * 2 ** (n % 4)) for n in range(40)]
    for special in (frame("x", doubt=0.9), frame("x", alerting=True)):
        assert next(most_useful([*plain, special])).id == "x"
    assert next(most_useful([frame("done", labelled=1), *plain[:4], frame("x", camera="b")])).id == "x"
    assert 3 <= sum(each.held_out for each in islice(most_useful(plain), 16)) <= 6


def test_whole_blocks_are_held_out_and_in_five_days_each_hour_is():
    blocks = [[held_out(block * BLOCK_S + second) for second in (0, 5000, BLOCK_S - 1)] for block in range(40)]
    assert all(len(set(block)) == 1 for block in blocks)
    assert sorted(index % 8 for index, block in enumerate(blocks) if block[0]) == list(range(8))


def test_noise_and_dimming_make_no_new_picture_but_other_people_do(crowd):
    seen = [look_of(crowd.rgb)]
    assert seen_before(look_of(noisy(crowd.rgb * 0.93, np.random.default_rng(0), 8)), seen)
    assert not seen_before(look_of(scene(110).rgb), seen) and not seen_before(seen[0], [])


def test_the_harvest_is_off_by_default_keeps_each_sight_once_and_only_a_few_of_a_kind(frame_store, monkeypatch):
    rng, clock = np.random.default_rng(0), iter(range(0, 10**6, 10))
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    monkeypatch.setattr(time, "time", lambda: 10**9)
    pictures = {
        "still": lambda: np.full((64, 96, 3), 90, np.uint8),
        "busy": lambda: rng.integers(0, 255, (64, 96, 3), np.uint8),
    }
    harvester = Harvester(
        frame_store, lambda camera: CountedFrame(to_jpeg(pictures[camera]()), np.full((8, 12), 5 / 96, np.float32))
    )
    up = [CameraStatus(name, None, None, {"all": ZoneStatus("ok", people=5)}) for name in pictures]
    statuses = [*up, CameraStatus("blind", "offline", "", {"all": ZoneStatus("ok")})]
    frame_store.path.parent.mkdir()
    for settings, expected in (({}, []), ({"harvest": True, "every": 1}, ["busy"] * OF_A_KIND_A_DAY + ["still"])):
        site = site_from({"data_dir": frame_store.path.parent, "retraining": settings, "cameras": {}})
        for _ in range(8):
            harvester.run(site, lambda: statuses)
        assert (sorted(each.camera for each in frame_store.frames()), frame_store.path.exists()) == (
            expected,
            bool(expected),
        )
    monkeypatch.setattr(time, "time", lambda: 10**9 + 31 * 86400)
    for _ in range(8):
        harvester.run(site_from({"data_dir": frame_store.path.parent, "cameras": {}}), list)
    assert frame_store.frames() == []


def test_heads_are_proposed_where_the_map_has_them():
    heads = np.array([[30, 40], [200, 41], [120, 200], [145, 200], [3, 250]], np.float32)
    proposed = propose_heads(density := density_target(heads, 256, 8, (5, 5))) * 256
    assert len(proposed) == 5 and np.linalg.norm(proposed[:, None] - heads, axis=2).min(axis=0).max() < 6
    assert doubt(density) < 0.2 < 0.8 < doubt(np.full((32, 32), 0.01, np.float32))
    assert propose_heads(np.zeros((4, 4), np.float32)).shape == (0, 2)


def test_most_of_the_real_models_proposals_are_on_a_head(crowd):
    proposed = propose_heads(Counter().count(crowd.rgb).density) * crowd.rgb.shape[1::-1]
    assert len(proposed) == pytest.approx(len(crowd.heads_xy), rel=0.2)
    assert (np.linalg.norm(proposed[:, None] - crowd.heads_xy, axis=2).min(axis=1) < 8).mean() > 0.75
