"""Sums stay whole when the console changes a camera."""

import pytest

from counting.errors import InputError
from crowdgauge.config.camera_edits import drawn_settings, remove_camera, rename_camera, revision_of, set_drawn_settings
from crowdgauge.config.editing import ConflictError, editing
from crowdgauge.config.plan_edits import place_settings, set_place_settings

CONFIG = """\
cameras:
  shop:
    url: a.mp4
    zones:
      till: {polygon: [[0, 0], [1, 0], [1, 1]]}
areas:
  building:  # the fire limit
    zones:
      shop: [till]
    alerts: {critical: {people: "${FIRE_LIMIT}"}}
"""


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRE_LIMIT", "400")
    (path := tmp_path / "site.yaml").write_text(CONFIG)
    return path


def test_a_sum_follows_a_renamed_camera_and_zone(path):
    with editing(path) as edit:
        settings = drawn_settings(edit, "shop")
        set_drawn_settings(edit, "shop", {"zones": {"queue": settings["zones"]["till"]}}, None, {"till": "queue"})
    with editing(path) as edit:
        rename_camera(edit, "shop", "cafe")
    assert path.read_text() == CONFIG.replace("shop", "cafe").replace("till", "queue")


@pytest.mark.parametrize("remove", [remove_camera, lambda edit, name: set_drawn_settings(edit, name, {}, None)])
def test_a_part_of_a_sum_cannot_be_removed_unnoticed(path, remove):
    with pytest.raises(InputError, match='part of the sum "building"'), editing(path) as edit:
        remove(edit, "shop")
    assert path.read_text() == CONFIG


def test_a_renamed_area_keeps_its_comment_and_its_references(path):
    with editing(path) as edit:
        shown = place_settings(edit)
        wanted = {"plans": {}, "areas": {"mall": shown["areas"]["building"]}}
        set_place_settings(edit, wanted, revision_of(shown), {"building": "mall"})
    assert path.read_text() == CONFIG.replace("building", "mall")
    with pytest.raises(ConflictError), editing(path) as edit:
        set_place_settings(edit, wanted, revision_of(shown), {})
