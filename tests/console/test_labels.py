"""Labelling kept frames in the browser."""

import re

import pytest
from playwright.sync_api import expect

from counting.pictures import from_jpeg
from crowdgauge.retraining.frame_store import FrameStore
from tests.support.processes import wait_for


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
