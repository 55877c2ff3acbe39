"""The routes with which an admin vouches for a camera that is in doubt: for its view, or for its new certificate."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel

from crowdgauge.console.access import Admin
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.interfaces import Cameras
from crowdgauge.console.responses import RefusalError, Route


class ChangedCertificate(BaseModel):
    fingerprint: str | None  # None unless the camera is refused for a certificate that differs from its first


def trust_routes(cameras: Cameras, activity: ActivityLog) -> APIRouter:
    routes = APIRouter(route_class=Route)

    @routes.post("/confirm-view", status_code=204)
    def confirm_view(account: Admin, camera: str) -> None:
        if not cameras.confirm_view(camera):
            raise RefusalError(404, "No worker answers for this camera.")
        activity.record(account.name, "confirmed the view of", camera)

    @routes.get("/certificate")
    def changed_certificate(camera: str) -> ChangedCertificate:
        return ChangedCertificate(fingerprint=cameras.changed_certificate(camera))

    @routes.post("/certificate", status_code=204)
    def accept_certificate(account: Admin, camera: str, fingerprint: Annotated[str, Body(embed=True)]) -> None:
        """`fingerprint` is the one that the admin was shown."""
        if not cameras.accept_certificate(camera, fingerprint):
            raise RefusalError(409, "The camera no longer shows that certificate. Close this, and look again.")
        activity.record(account.name, "accepted a new certificate of", camera, after={"fingerprint": fingerprint})

    return routes
