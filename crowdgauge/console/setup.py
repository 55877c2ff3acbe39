"""The routes with which an admin attaches and sets up cameras."""

import threading
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException

from counting.errors import InputError
from crowdgauge.config import editing
from crowdgauge.config.camera import CalibrationConfig
from crowdgauge.config.live import LiveConfig
from crowdgauge.console.access import Access
from crowdgauge.console.interfaces import Cameras
from crowdgauge.console.overlay import calibration_preview
from ingest.address import SCHEMES

Text = Annotated[str, Body()]


def setup_routes(config: LiveConfig, cameras: Cameras, access: Access) -> APIRouter:
    routes = APIRouter(dependencies=[Depends(access.admin)])
    writing = threading.Lock()

    def config_path() -> Path:
        if not config.editable_path:
            raise HTTPException(409, "This worker has no config file of its own, so there is nowhere to save.")
        return config.editable_path

    @routes.post("/cameras", status_code=204)
    def add_camera(name: Text, url: Text, username: Text = "", password: Text = "") -> None:
        if url.strip().partition("://")[0].lower() not in SCHEMES:  # the console must not show this machine's files
            raise InputError("The address must start with rtsp:// or http://.")
        given = {"url": url.strip(), "username": username.strip(), "password": password}
        with writing:
            editing.add_cameras(config_path(), {name.strip(): {key: value for key, value in given.items() if value}})
            config.reload()

    @routes.get("/settings")
    def settings(camera: str) -> dict[str, Any]:
        drawn, revision = editing.drawn_settings(config_path(), camera)
        return {"settings": drawn, "revision": revision}

    @routes.post("/settings", status_code=204)
    def save_settings(camera: str, settings: dict[str, Any], revision: Text) -> None:
        with writing:
            editing.save_drawn_settings(config_path(), camera, settings, revision)
            config.reload()

    @routes.post("/calibration")
    def preview(calibration: CalibrationConfig) -> dict[str, Any]:
        return calibration_preview(calibration)

    @routes.post("/confirm-view", status_code=204)
    def confirm_view(camera: str) -> None:
        if not cameras.confirm_view(camera):
            raise HTTPException(404, "No worker answers for this camera.")

    return routes
