"""The routes that test, add, change and remove cameras, and take them out of service."""

import base64
import time
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel

from counting.pictures import to_jpeg
from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.camera_edits import drawn_settings, remove_camera
from crowdgauge.console.access import Admin
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.config_editor import ConfigEditor
from crowdgauge.console.connections import Connection, ConnectionForm, apply_form, checked_camera, connection_of
from crowdgauge.console.interfaces import ServingModel
from crowdgauge.console.responses import RefusalError, Route
from crowdgauge.onboarding.probe import probe_camera
from crowdgauge.onboarding.streams import device_url, find_streams
from crowdgauge.onboarding.substreams import compare_camera

UNSAVED = "camera being tested"


class StreamView(BaseModel):
    channel: int
    name: str
    width: int  # 0 if the device does not say
    height: int
    url: str


class CameraTest(BaseModel):
    picture: str  # as a data URL
    size: tuple[int, int]
    codec: str
    people: float | None  # None if the picture is unusable
    notes: list[str]


class SmallerStream(BaseModel):
    findings: list[str]  # one for each stream that was compared
    url: str | None  # of the smallest that counts as well


def camera_routes(editor: ConfigEditor, model: ServingModel, activity: ActivityLog) -> APIRouter:
    routes = APIRouter(route_class=Route)

    def config_of(camera: str) -> CameraConfig:
        if not (config := editor.site.cameras.get(camera)):
            raise RefusalError(404, f'There is no camera named "{camera}".')
        return config

    def logged(camera: str) -> dict[str, Any]:
        return {"name": camera} | connection(camera).model_dump(exclude={"has_password"})

    def secrets_changed(form: ConnectionForm) -> dict[str, str | None]:
        password = "a new one" if form.password else "forgotten" if form.forget_password else None
        return {"password": password, "stream path": "a new one" if form.url else None}

    @routes.get("/connection")
    def connection(camera: str) -> Connection:
        with editor.trying(camera) as edit:
            return connection_of(edit, camera, config_of(camera))

    def tried(form: ConnectionForm, camera: str | None) -> CameraConfig:
        """As it would be if the form were saved."""
        form.name = camera or UNSAVED
        with editor.trying(form.name) as edit:
            return checked_camera(edit, apply_form(edit, camera, form), form, editor.site, camera)

    @routes.post("/cameras/streams")
    def streams(form: ConnectionForm, camera: str | None = None) -> list[StreamView]:
        """Those that the device offers by ONVIF, if the address is only its host."""
        if not (device := device_url(form.url or "")):
            return []
        config = tried(form.model_copy(update={"url": device}), camera)
        found = find_streams(config.address, config.source(editor.site.data_dir).trust)
        return [StreamView.model_validate(stream, from_attributes=True) for stream in found]

    @routes.post("/cameras/test")
    def test(form: ConnectionForm, camera: str | None = None) -> CameraTest:
        config = tried(form, camera)
        found = probe_camera(config.address, model.counter, config.source(editor.site.data_dir).trust, config.aspect)
        picture = f"data:image/jpeg;base64,{base64.b64encode(to_jpeg(found.rgb, 80)).decode()}"
        size = found.width, found.height
        return CameraTest(picture=picture, size=size, codec=found.codec, people=found.people, notes=found.notes)

    @routes.post("/cameras/smaller-stream")
    def smaller_stream(form: ConnectionForm, camera: str | None = None) -> SmallerStream:
        if not (compared := compare_camera(tried(form, camera), editor.site.data_dir, model.counter)):
            return SmallerStream(findings=["no smaller stream of this view was found"], url=None)
        return SmallerStream(findings=compared.lines(), url=compared.best.url if compared.best else None)

    @routes.post("/cameras", status_code=204)
    def add(account: Admin, form: ConnectionForm) -> None:
        with editor.saving(form.name or "") as edit:
            checked_camera(edit, name := apply_form(edit, None, form), form, editor.site, None)
        activity.record(account.name, "added the camera", name, after=logged(name))

    @routes.post("/connection", status_code=204)
    def change(account: Admin, camera: str, form: ConnectionForm) -> None:
        before = logged(camera)
        with editor.saving(form.name or camera) as edit:
            checked_camera(edit, name := apply_form(edit, camera, form), form, editor.site, camera)
        if form.model_fields_set:
            activity.record(account.name, "changed the camera", name, before, logged(name) | secrets_changed(form))

    @routes.post("/cameras/remove", status_code=204)
    def remove(account: Admin, camera: str) -> None:
        before = logged(camera)
        with editor.saving() as edit:
            before |= drawn_settings(edit, camera)
            remove_camera(edit, camera)
        activity.record(account.name, "removed the camera", camera, before)

    @routes.post("/cameras/out-of-service", status_code=204)
    def take_out(
        account: Admin,
        camera: str,
        until: Annotated[datetime, Body()],
        reason: Annotated[str, Body()],
        who: Annotated[str, Body(max_length=70)] = "",
    ) -> None:
        """A time with no offset is the site's."""
        if not (until.tzinfo or editor.site.timezone):
            raise RefusalError(400, "Give the time an offset, since the site has no time zone.")
        if (until if until.tzinfo else until.replace(tzinfo=editor.site.timezone)).timestamp() <= time.time():
            raise RefusalError(400, "That time has passed.")
        notice = {"until": until.isoformat(timespec="minutes"), "by": account.signature(who), "reason": reason.strip()}
        with editor.saving(camera) as edit:
            edit.set_camera_keys(camera, {"out_of_service": notice})
        activity.record(notice.pop("by"), "took out of service", camera, after=notice)

    @routes.post("/cameras/in-service", status_code=204)
    def put_back(account: Admin, camera: str) -> None:
        with editor.saving(camera) as edit:
            before = edit.camera(camera).get("out_of_service")
            edit.set_camera_keys(camera, {"out_of_service": None})
        activity.record(account.name, "put back in service", camera, before)

    return routes
