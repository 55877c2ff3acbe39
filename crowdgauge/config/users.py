"""Adding, changing and removing the console's users in a config."""

from counting.errors import InputError
from crowdgauge.config.console import Role
from crowdgauge.config.editing import Edit
from crowdgauge.config.passwords import hash_password


def set_user(edit: Edit, name: str, role: Role, password: str | None) -> None:
    """A user who is already there keeps the old password, unless one is given."""
    if not password and name not in edit.section("console", "users"):
        raise InputError("A new user needs a password.")
    user = edit.section("console", "users", name)
    user["role"] = role
    if password:
        user["password_hash"] = hash_password(password)
    _keep_an_admin(edit)


def remove_user(edit: Edit, name: str) -> None:
    if edit.section("console", "users").pop(name, None) is None:
        raise InputError(f'There is no user named "{name}".')
    _keep_an_admin(edit)


def _keep_an_admin(edit: Edit) -> None:
    admins = [user for user in edit.section("console", "users").values() if (user or {}).get("role") == "admin"]
    if not admins and not edit.section("console").get("admin_token"):
        raise InputError("That would leave the site with no admin. Add an admin first.")
