"""The routes that set up plans and areas, and place cameras on plans."""

import base64
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel
from typing_extensions import TypedDict

from crowdgauge.config.camera import CalibrationConfig
from crowdgauge.config.camera_edits import revision_of
from crowdgauge.config.editing import Edit
from crowdgauge.config.plan_edits import place_camera, place_settings, set_place_settings
from crowdgauge.console import plan_images
from crowdgauge.console.access import Admin
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.config_editor import ConfigEditor
from crowdgauge.console.plan_layout import PlanLayout, plan_layout
from crowdgauge.console.responses import RefusalError, Route
from crowdgauge.console.routes.settings import solved_view
from crowdgauge.console.routes.site_map import NO_SUCH_PLAN


class PlaceSettings(TypedDict):
    """As the config has them. The config's own checks judge what is inside."""

    plans: dict[str, dict[str, Any]]
    areas: dict[str, dict[str, Any]]


class StoredPlaces(BaseModel):
    settings: PlaceSettings
    revision: str


class PlacesDraft(StoredPlaces):
    renamed: dict[str, str] = {}  # the new name of each area that has one


class Placement(BaseModel):
    calibration: dict[str, Any]
    revision: str  # of the camera's settings


class StoredDrawing(BaseModel):
    image: str


def plan_routes(editor: ConfigEditor, activity: ActivityLog) -> APIRouter:
    routes = APIRouter(route_class=Route)

    @routes.get("/places")
    def stored() -> StoredPlaces:
        with editor.trying() as edit:
            settings: Any = place_settings(edit)
        return StoredPlaces(settings=settings, revision=revision_of(settings))

    @routes.post("/places/check")
    def check(plan: str, draft: PlacesDraft) -> PlanLayout:
        with editor.trying() as edit:
            _apply(edit, draft)
            return _layout(edit, plan)

    @routes.post("/places")
    def save(account: Admin, draft: PlacesDraft) -> StoredPlaces:
        with editor.saving() as edit:
            before = place_settings(edit)
            _apply(edit, draft)
        if (saved := stored()).settings != before:
            activity.record(account.name, "changed plans and areas", "", before, dict(saved.settings))
        return saved

    @routes.post("/places/drawing")
    def upload(content: Annotated[str, Body(embed=True)]) -> StoredDrawing:
        """`content` is the file in Base64. The drawing is in use once a plan that names it is saved."""
        try:
            picture = base64.b64decode(content, validate=True)
        except ValueError:
            raise RefusalError(400, "The drawing is not in Base64.") from None
        with editor.trying() as edit:
            return StoredDrawing(image=plan_images.store(edit.path.absolute().parent, picture))

    def place(edit: Edit, camera: str, placement: Placement) -> str:
        """The plan's name."""
        if camera not in editor.site.cameras:
            raise RefusalError(404, "There is no such camera.")
        solved_view(placement.calibration)  # refuses in plain words
        old, new = editor.site.cameras[camera].calibration, CalibrationConfig.model_validate(placement.calibration)
        place_camera(edit, camera, placement.calibration, old.solve() if old else None, new.solve(), placement.revision)
        return new.plan or ""

    @routes.post("/placement/check")
    def check_placement(camera: str, placement: Placement) -> PlanLayout:
        with editor.trying(camera) as edit:
            return _layout(edit, place(edit, camera, placement))

    @routes.post("/placement", status_code=204)
    def save_placement(account: Admin, camera: str, placement: Placement) -> None:
        with editor.saving(camera) as edit:
            place(edit, camera, placement)
        activity.record(account.name, "placed on a plan", camera, after={"calibration": placement.calibration})

    return routes


def _apply(edit: Edit, draft: PlacesDraft) -> None:
    """Only the config file can name any picture on the server. The console names those that it has stored."""
    stored = place_settings(edit)["plans"]
    for name, plan in draft.settings["plans"].items():
        image = plan.get("image")
        if image not in (None, stored.get(name, {}).get("image")) and not plan_images.UPLOADED.fullmatch(str(image)):
            raise RefusalError(400, "Upload the drawing.")
    set_place_settings(edit, draft.settings, draft.revision, draft.renamed)


def _layout(edit: Edit, plan: str) -> PlanLayout:
    if plan not in (site := edit.check()[0]).plans:
        raise RefusalError(404, NO_SUCH_PLAN)
    return plan_layout(site.places, plan, unscaled_too=True)
