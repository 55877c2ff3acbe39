"""A camera's name, address and login as a form changes them. No password ever goes back to the page."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, StringConstraints

from counting.errors import InputError
from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.camera_edits import rename_camera
from crowdgauge.config.default_login import DefaultLogin
from crowdgauge.config.document import REFERENCE
from crowdgauge.config.editing import Edit, Reference
from crowdgauge.config.site import Site, with_defaults
from crowdgauge.onboarding.streams import device_url
from ingest.address import SCHEMES

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]
VARIABLE = re.compile(r"\$\{\w+\}")
LOGIN = ("username", "password")


class Connection(BaseModel):
    address: str  # its scheme and host
    group: str | None
    aspect: str | None
    username: str | None
    has_password: bool
    password_variable: str | None


class ConnectionForm(BaseModel):
    """What is None stays as it is."""

    name: Text | None = None
    group: Text | None = None
    aspect: Text | None = None
    url: Text | None = None
    username: Text | None = None
    password: Annotated[str, StringConstraints(max_length=2000)] | None = None
    forget_password: bool = False


def connection_of(edit: Edit, camera: str, config: CameraConfig) -> Connection:
    own = edit.camera(camera)
    applying, password = with_defaults(own, edit.data.get("defaults") or {}), own.get("password") or ""
    return Connection(
        address=config.address.shown,
        group=config.group,
        aspect=applying.get("aspect"),
        username=own.get("username"),
        has_password=bool(password),
        password_variable=password if VARIABLE.fullmatch(password) else None,
    )


def apply_form(edit: Edit, camera: str | None, form: ConnectionForm) -> str:
    """Adds a camera or changes one, and returns its name."""
    name = camera if form.name is None else form.name
    if not name:
        raise InputError("Give the camera a name.")
    if camera is None and not form.url:
        raise InputError("Give the camera's stream address.")
    if form.url and "://" not in form.url and device_url(form.url):
        raise InputError("That is only the camera's host. Press Test to find its streams.")
    if form.url and form.url.partition("://")[0].lower() not in SCHEMES and not VARIABLE.fullmatch(form.url):
        raise InputError("The address must start with rtsp:// or http://.")
    plain = {"group": form.group, "aspect": form.aspect}
    login = {"url": form.url or None, "username": form.username, "password": form.password or None}
    login["password"] = login["password"] or ("" if form.forget_password else None)
    given: dict[str, Any] = {key: _with_variables(edit, key, text) for key, text in login.items() if text is not None}
    given |= {key: text for key, text in plain.items() if text is not None}
    if camera is None:
        edit.add_camera(name, {})
    edit.set_camera_keys(camera or name, {key: text or None for key, text in given.items()})
    if camera not in (None, name):
        rename_camera(edit, str(camera), name)
    return name


def checked_camera(edit: Edit, name: str, form: ConnectionForm, site: Site, before: str | None) -> CameraConfig:
    """`site` and the name `before` are from before the edit. A stored password stays with the hosts that have it."""
    config = edit.check()[0].cameras[name]
    if form.url and config.address.scheme == "file":  # the console must not show this machine's files
        raise InputError("The address must start with rtsp:// or http://.")
    moved = before in site.cameras and site.cameras[before].address.shown != config.address.shown
    if moved and not form.password and edit.camera(name).get("password"):
        raise InputError("Type the password again, or forget it: a saved one is not sent to another host.")
    if config.address.scheme == "file" or not (form.url or form.password or form.forget_password):
        return config
    _limit_default_login(edit, edit.camera(name), site.default_login, config.address.shown)
    return edit.check()[0].cameras[name]


def _limit_default_login(edit: Edit, own: dict[str, Any], default_login: DefaultLogin, origin: str) -> None:
    own_login = {key: own.get(key) or "" for key in LOGIN}
    stated = default_login.settings(origin, **own_login)
    for key in LOGIN:
        if key in stated:
            own[key] = stated[key]
        else:
            own.pop(key, None)
    default_password = (edit.data.get("defaults") or {}).get("password")
    if _variables([own["url"], own_login]) & _variables(default_password) and not default_login.may_go_to(origin):
        raise InputError(
            f'That variable holds the default password, which may not go to {origin}. See "camera_networks".'
        )


def _variables(written: Any) -> set[str]:
    return {found[2] for found in REFERENCE.finditer(repr(written))}


def _with_variables(edit: Edit, key: str, text: str) -> str:
    """A variable that holds one of the site's other secrets is not for a camera, which would be sent its value."""
    if not (VARIABLE.search(text) if key == "url" else VARIABLE.fullmatch(text)):
        return text
    others = [value for section, value in edit.data.items() if section not in ("cameras", "defaults")]
    if taken := _variables(text) & _variables(others):
        raise InputError(f"The variable {taken.pop()} holds another of the site's settings. Give cameras their own.")
    return Reference(text)
