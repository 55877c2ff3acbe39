"""Signing in and out, and users."""

import re

import pytest
import yaml
from playwright.sync_api import expect
from typer.testing import CliRunner

from crowdgauge.cli.main import app
from crowdgauge.config import passwords
from crowdgauge.console.accounts import Account
from crowdgauge.console.sessions import IDLE_S, LONGEST_S, Sessions
from tests.console.person import LAPTOP, PHONE, only_at
from tests.console.station import PASSWORD, TOKENS


def sign_in(person, name, password):
    person.fill({"Name": name, "Password": password})
    person.press("Sign in")


def test_an_admin_signs_in_adds_changes_and_removes_a_user_and_signs_out(station, person):
    station.use({"cameras": {}})
    person.visit(station, "users", user=None)
    sign_in(person, "ada", "not her password")
    person.sees("[role=alert]", "not right")
    person.looks("sign-in")
    sign_in(person, "ada", PASSWORD)

    person.press("Add user")
    person.fill({"Name": "Zoë", "Password": "short"})
    person.press("Save")
    person.sees("[role=alert]", "10 to 200 characters")
    person.looks("user-dialog")
    person.fill({"Password": "zoë's own password"})
    person.press("Save")
    person.press("Change Zoë")
    person.choose("Role", "viewer")
    person.press("Save")
    expect(person.find("tr", "Zoë")).to_contain_text("viewer")
    person.looks("users")
    assert "own password" not in station.config.read_text()
    person.press("Remove Zoë")
    person.press("Remove")
    expect(person.find("tr", "Zoë")).to_have_count(0)
    person.press("Activity")
    person.fill({"Search": "changed the user"})
    expect(person.find("tbody tr").first).to_contain_text(re.compile(r"ada.*Zoë.*role operator viewer"))

    [cookie] = person.page.context.cookies()
    assert (cookie["httpOnly"], cookie["secure"]) == (True, person.seat.behind_proxy)
    person.press("Sign out")
    person.sees(person.control("Sign in"))
    person.page.context.add_cookies([cookie])
    assert person.page.request.get(f"{person.url}/api/site").status == 401


@only_at(LAPTOP)
def test_a_change_to_the_config_does_not_take_the_keyboards_focus(station, person):
    station.use({"cameras": {}})
    person.visit(station, "users")
    person.control("Remove vic").focus()
    station.use({"cameras": {}})
    expect(person.find(".brand")).to_have_text(station.saved()["name"])
    expect(person.control("Remove vic")).to_be_focused()


@only_at(PHONE)
def test_a_changed_token_signs_its_holder_out_at_once_and_keeps_what_was_typed(station, person):
    station.use({"cameras": {}, "console": TOKENS})
    person.visit(station, "add", user=None)
    person.fill({"Viewer or admin token": TOKENS["admin_token"]})
    person.press("Sign in")
    person.fill({"Name": "half typed"})
    station.config.write_text(station.config.read_text().replace(TOKENS["admin_token"], "another-admin-token"))
    person.sees(".sign-in .note", "You have been signed out")
    person.fill({"Viewer or admin token": "another-admin-token"})
    person.press("Sign in")
    expect(person.field("Name")).to_have_value("half typed")
    person.sees(person.field("Name"))


@pytest.mark.parametrize(("role", "lasts"), [("viewer", True), ("operator", False), ("admin", False)])
def test_a_session_ends_when_idle_and_after_a_month_unless_it_only_watches(tmp_path, role, lasts):
    account = Account("someone", role, True, "hash")
    idle, busy = (Sessions(tmp_path).start(account, 0) for _ in range(2))
    sessions = Sessions(tmp_path)  # as after a restart
    assert not sessions.resume(idle, [account], IDLE_S + 1)
    assert not sessions.resume(busy, [Account("someone", role, True, "another hash")], 1)
    assert all(sessions.resume(busy, [account], now) for now in range(IDLE_S, LONGEST_S + 1, IDLE_S))
    assert bool(sessions.resume(busy, [account], LONGEST_S + 1)) == lasts


def test_users_are_added_listed_and_removed_from_the_command_line(tmp_path):
    (config := tmp_path / "site.yaml").write_text("# ours\ncameras:\n")

    def users(command, *arguments):
        return CliRunner().invoke(app, ["users", command, str(config), *arguments], input=f"{PASSWORD}\n")

    assert "no admin" in str(users("add", "olga", "--role", "operator").exception)
    assert [users("add", name, "--role", "admin").exit_code for name in ("ada", "ben")] == [0, 0]
    assert users("remove", "ben").exit_code == 0
    assert "no admin" in str(users("remove", "ada").exception)
    assert users("list").stdout == "admin     ada\n"
    assert passwords.matches(PASSWORD, yaml.safe_load(config.read_text())["console"]["users"]["ada"]["password_hash"])
    assert config.read_text().startswith("# ours\n")
