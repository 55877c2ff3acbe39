"""The routes for the site's name and time zone, its users, and the activity log."""

from typing import Annotated

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel

from crowdgauge.config.console import Role
from crowdgauge.config.editing import as_written
from crowdgauge.config.users import remove_user, set_user
from crowdgauge.console.access import Admin
from crowdgauge.console.activity import Activity, ActivityLog
from crowdgauge.console.config_editor import ConfigEditor
from crowdgauge.console.responses import RefusalError, Route

Text = Annotated[str, Body()]


class UserView(BaseModel):
    name: str
    role: Role


def administration_routes(editor: ConfigEditor, activity: ActivityLog) -> APIRouter:
    routes = APIRouter(route_class=Route)

    @routes.post("/site-settings", status_code=204)
    def site_settings(account: Admin, name: Text, timezone: Text) -> None:
        site, after = editor.site, {"name": name.strip(), "timezone": timezone}
        before = {"name": site.name, "timezone": site.timezone.key if site.timezone else None}
        with editor.saving() as edit:
            edit.data |= {key: as_written(value) for key, value in after.items() if value != before[key]}
        activity.record(account.name, "changed the site's settings", "", before, after)

    @routes.get("/users")
    def users() -> list[UserView]:
        return [UserView(name=name, role=user.role) for name, user in editor.site.console.users.items()]

    @routes.post("/users", status_code=204)
    def save_user(
        account: Admin,
        name: Text,
        role: Annotated[Role, Body()],
        password: Text = "",
        new: Annotated[bool, Body()] = False,
    ) -> None:
        before = editor.site.console.users.get(name := name.strip())
        if before and new:
            raise RefusalError(400, f'There is already a user named "{name}".')
        with editor.saving() as edit:
            set_user(edit, name, role, password)
        after = {"role": role, "password": "a new one" if password else None}
        action = "changed the user" if before else "added the user"
        activity.record(account.name, action, name, before and {"role": before.role}, after)

    @routes.post("/users/remove", status_code=204)
    def delete_user(account: Admin, name: str) -> None:
        before = editor.site.console.users.get(name)
        with editor.saving() as edit:
            remove_user(edit, name)
        activity.record(account.name, "removed the user", name, before and {"role": before.role})

    @routes.get("/activity")
    def activity_page(search: str = "", before: Annotated[int | None, Query(ge=0, lt=2**63)] = None) -> Activity:
        return activity.page(search, before)

    return routes
