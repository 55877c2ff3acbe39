"""Saving plans and areas from the console, and placing a camera on a plan."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from counting.errors import InputError
from counting.geometry.calibration import Calibration
from crowdgauge.config.area_edits import rename_areas
from crowdgauge.config.camera_edits import drawn_settings, revision_of, set_drawn_settings, with_references
from crowdgauge.config.editing import ConflictError, Edit, as_written
from crowdgauge.config.filter_edits import follow_areas_in_filters

SECTIONS = ("plans", "areas")
DRAWN_ON_THE_FLOOR = ("zones", "lines")


def place_settings(edit: Edit) -> dict[str, Any]:
    """With the values of references. Every scalar is text."""
    return {key: {name: each or {} for name, each in (edit.resolved.get(key) or {}).items()} for key in SECTIONS}


def set_place_settings(edit: Edit, wanted: Mapping[str, Any], revision: str, renamed: Mapping[str, str]) -> None:
    """`renamed` gives each renamed area's new name."""
    shown = place_settings(edit)
    if revision != revision_of(shown):
        raise ConflictError("Someone else changed the plans or areas meanwhile. Load the page again.")
    before = set(shown["areas"])
    if renamed:
        rename_areas(edit, renamed)
        shown["areas"] = {renamed.get(old, old): area for old, area in shown["areas"].items()}
    for key in SECTIONS:
        written = {name: each or {} for name, each in (edit.data.get(key) or {}).items()}
        if (new := with_references(as_written(wanted[key]), as_written(shown[key]), written)) != written:
            edit.data[key] = new
    follow_areas_in_filters(edit, before, renamed)


def place_camera(
    edit: Edit, camera: str, settings: Mapping[str, Any], old: Calibration | None, new: Calibration, revision: str
) -> None:
    """`settings` are the new calibration's. What is drawn on the floor stays where it is in the picture."""
    drawn = copy.deepcopy(drawn_settings(edit, camera)) | {"calibration": dict(settings)}
    for key in DRAWN_ON_THE_FLOOR if old else ():
        for name, each in drawn.get(key, {}).items():
            if old and each.get("floor"):
                each["floor"] = _carried(name, each["floor"], old, new)
    set_drawn_settings(edit, camera, drawn, revision)


def _carried(name: str, corners: list[list[str]], old: Calibration, new: Calibration) -> list[list[float]]:
    homography = np.linalg.solve(new.floor_to_picture, old.floor_to_picture)
    moved = np.insert(np.array(corners, float), 2, 1, axis=1) @ homography.T
    if (moved[:, 2] <= 0).any():
        raise InputError(f'With these points, a corner of "{name}" would lie above the horizon. Move it first.')
    carried: list[list[float]] = (moved[:, :2] / moved[:, 2:]).round(2).tolist()
    return carried
