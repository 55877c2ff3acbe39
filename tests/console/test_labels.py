"""Labelling kept frames in the browser."""

import re
import time

import pytest
from playwright.sync_api import expect

from counting.pictures import from_jpeg, to_jpeg
from crowdgauge.retraining.frame_selection import most_useful
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame, frame_id
from tests.console.person import DESK, LAPTOP, PHONE, only_at
from tests.console.station import ADMIN, answer
from tests.support.processes import wait_for

# The second click comes at the worst moment: just as the next frame's button has appeared.
DOUBLE_CLICK = """first => new Promise(done => {
    new MutationObserver((_, observer) => {
        const next = document.querySelector(".prompt .primary");
        if (next && next !== first) done([next.click(), observer.disconnect()]);
    }).observe(document.body, {childList: true, subtree: true});
    first.click();
    first.click();
})"""


@pytest.fixture
def frame_store(station):
    station.use({"cameras": {}})
    frame_store = FrameStore(station.data_dir)
    frame_store.path.unlink(missing_ok=True)
    return frame_store


def test_an_admin_turns_the_harvest_on_labels_a_frame_and_sees_the_error(station, person, frame_store, camera, crowd):
    mask = {"masks": [[[0, 0], [0.1, 0], [0.1, 0.2], [0, 0.2]]], "input_pixels": 1024 * 576}
    station.use({"retraining": {"every": 1}, "cameras": {"<b>hall": {"url": camera.url} | mask}})
    person.visit(station, "frames")
    person.press("Start keeping frames")
    person.looks("harvest")
    person.press("Start")
    [frame] = wait_for(frame_store.frames)
    assert from_jpeg(frame_store.jpeg(frame.id))[:100, :90].std() < 1
    person.press("Start labelling")
    marks, picture = person.find("circle.head"), person.find(".stage img")
    expect(marks.first).to_be_attached()
    proposed = marks.count()
    assert (proposed, frame_store.labels()) == (pytest.approx(len(crowd.heads_xy), rel=0.2), {})
    assert picture.bounding_box()["width"] > 0.6 * person.seat.width
    person.looks("label")

    person.press("Clear marks")
    person.press("Undo")
    expect(marks).to_have_count(proposed)
    person.press("Redo")
    person.mark([(0.25, 0.25), (0.75, 0.75), (0.75, 0.75)])
    expect(marks).to_have_count(1)
    person.drag((0.25, 0.25), (0.25, 0.5))
    width = picture.bounding_box()["width"]
    person.press("Zoom in")
    person.press("Zoom in")
    wait_for(lambda: picture.bounding_box()["width"] == pytest.approx(2.25 * width, rel=0.01))
    person.mark([(0.5, 0.5)])
    person.press("Confirm")
    expect(person.find("main")).to_contain_text("1 labelled, 0 waiting")
    assert frame_store.labels()[frame.id].ravel().tolist() == pytest.approx([256, 288, 512, 288], abs=3)

    person.press("Models")
    row = person.find("tr", "<b>hall")
    expect(row).to_contain_text(re.compile(r"\+\d\d+\.\d"))
    person.press(row.get_by_role("link"))
    expect(marks).to_have_count(2)


@pytest.fixture
def frames(frame_store, crowd):
    """Three small frames, the most useful first."""
    for number in range(3):
        jpeg = to_jpeg(crowd.rgb[150:374, 100 * number : 100 * number + 384].copy())
        frame_store.add(KeptFrame(frame_id(jpeg), "hall", time.time() - number, False, 384 * 224, len(jpeg)), jpeg)
    return list(most_useful(frame_store.frames()))


@only_at(PHONE, LAPTOP)
def test_a_frame_is_skipped_for_good_and_found_again_to_correct_or_delete(station, person, frame_store, frames):
    person.visit(station, "label")
    person.press("Skip")
    expect(person.find("main")).to_contain_text("2 waiting, 1 skipped")
    person.page.reload()
    expect(person.find(".stage img")).not_to_have_attribute("src", re.compile(frames[0].id))
    person.press("Clear marks")
    person.mark([(0.5, 0.5)])
    assert "not saved" in person.declines(lambda: person.press("Skip"))
    assert "not saved" in person.declines(lambda: person.press("All frames"))
    expect(person.find("circle.head")).to_have_count(1)
    person.press("Confirm")
    expect(person.find("main")).to_contain_text("1 labelled, 1 waiting, 1 skipped")
    [labelled] = frame_store.labels()

    person.press("All frames")
    person.press("Labelled 1")
    person.looks("frames")
    person.press(person.find("a.tile", "1 head"))
    person.mark([(0.25, 0.25)])
    person.press("Confirm")
    person.press(person.find("a.tile", "2 heads"))
    person.press("Delete frame")
    person.press("Delete")
    expect(person.find("main")).to_contain_text("No labelled frames")
    assert (frame_store.deleted(), frame_store.skipped()) == ({labelled}, {frames[0].id})


def test_a_double_click_confirms_one_frame(station, arrive, frame_store, frames):
    (person := arrive(DESK)).visit(station, "label")
    expect(confirm := person.control("Confirm")).to_be_enabled()
    confirm.evaluate(DOUBLE_CLICK)
    expect(confirm).to_be_enabled()
    assert list(frame_store.labels()) == [frames[0].id]


@only_at(PHONE)
def test_a_second_persons_confirm_asks_before_it_replaces_the_first(station, person, frame_store, frames):
    person.visit(station, f"label/{(id := frames[0].id)}")
    person.press("Clear marks")
    assert answer(station, f"/api/frames/heads?id={id}", {"heads": [[1, 1], [9, 9]]}, **ADMIN) == 204
    person.press("Confirm")
    person.sees("dialog p", "They confirmed 2 heads")
    person.looks("label-conflict")
    assert len(frame_store.labels()[id]) == 2
    person.press("Replace theirs")
    wait_for(lambda: len(frame_store.labels()[id]) == 0)
