"""Someone at the console, who does each thing by touch, with the keyboard alone, or with a mouse."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from tests.console.station import PASSWORD

KEY_STEP, LONG_KEY_STEP = 0.005, 0.05  # of the picture
TAB_TOWARDS = """target => target === document.activeElement ? null
    : document.activeElement.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_PRECEDING ? "Shift+Tab" : "Tab"
"""
UNCOVERED = """element => {
    const box = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""
PICTURE_BOX = """stage => {
    const {x, y, width, height} = stage.querySelector("img").getBoundingClientRect();
    return {x, y, width, height};
}"""


class Seat(NamedTuple):
    width: int
    height: int
    hands: str
    behind_proxy: bool = False

    def __str__(self):
        return f"{self.width}-{self.hands}{'-tls' * self.behind_proxy}"


PHONE, LAPTOP, DESK = Seat(390, 844, "touch"), Seat(1366, 768, "keyboard"), Seat(1920, 1080, "mouse", True)


def only_at(*seats):
    """For a test whose controls another test already works at every seat."""
    return pytest.mark.parametrize("person", seats, ids=str, indirect=True)


class Person:
    def __init__(self, page, seat):
        self.page, self.seat, self.url = page, seat, None

    def visit(self, site, address="", user="ada"):
        """Signed in as `user`, unless that is None."""
        self.url = site.proxy_url if self.seat.behind_proxy else site.url
        if user:
            assert self.page.request.post(f"{self.url}/api/login", data={"name": user, "password": PASSWORD}).ok
        self.go(address)

    def go(self, address):
        self.page.goto(f"{self.url}/#/{address}")

    def find(self, selector, text=None):
        return self.page.locator(selector, has_text=text)

    def control(self, name, within=None):
        """A button or a link, in the open dialog if there is one."""
        scope = within or self._front()
        return scope.get_by_role("button", name=name, exact=True).or_(scope.get_by_role("link", name=name, exact=True))

    def field(self, label, within=None):
        return (within or self._front()).get_by_label(label, exact=True).filter(visible=True)

    def press(self, target, within=None):
        target = self.control(target, within) if isinstance(target, str | re.Pattern) else target
        if self.seat.hands == "keyboard":
            self._tab_to(target)
            self.page.keyboard.press("Space" if target.get_attribute("type") == "checkbox" else "Enter")
        elif self.seat.hands == "touch":
            target.tap()
        else:
            target.click()

    def fill(self, values, within=None):
        """`values` are by label."""
        for label, value in values.items():
            field = self.field(label, within)
            if self.seat.hands == "keyboard":
                self._tab_to(field)
            field.fill(str(value))

    def choose(self, label, value):
        if self.seat.hands == "keyboard":
            self._tab_to(self.field(label))
            self.page.keyboard.type(value)
        else:
            self.field(label).select_option(value)

    def mark(self, points):
        """Clicks in the picture editor. Points run from 0 to 1."""
        for point in points:
            if self.seat.hands == "keyboard":
                self._steer_to(point)
                self.page.keyboard.press("Space")
            elif self.seat.hands == "touch":
                self.page.touchscreen.tap(*self._on_screen(point))
            else:
                self.page.mouse.click(*self._on_screen(point))

    def drag(self, start, end):
        if self.seat.hands == "keyboard":
            for point in (start, end):
                self._steer_to(point)
                self.page.keyboard.press("g")
        elif self.seat.hands == "touch":
            screen = self.page.context.new_cdp_session(self.page)
            first, last = ([dict(zip("xy", self._on_screen(point), strict=True))] for point in (start, end))
            for kind, fingers in (("touchStart", first), ("touchMove", last), ("touchEnd", [])):
                screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
                self.page.wait_for_timeout(100)  # or it is a fling, and the next tap would only stop that
        else:
            self.page.mouse.move(*self._on_screen(start))
            self.page.mouse.down()
            self.page.mouse.move(*self._on_screen(end), steps=3)
            self.page.mouse.up()

    def declines(self, action):
        """Answers No to the browser's own question, which `action` brings up, and returns that question."""
        with self.page.expect_event("dialog") as asked:
            self.page.once("dialog", lambda dialog: dialog.dismiss())
            action()
        return asked.value.message

    def sees(self, target, text=None):
        """It is on the screen as that is scrolled now, and nothing lies over it."""
        target = self.find(target, text) if isinstance(target, str) else target
        expect(target).to_be_in_viewport(ratio=0.95)
        assert target.evaluate(UNCOVERED)

    def looks(self, name):
        """The page is no wider than the screen. If CROWDGAUGE_SCREENSHOTS names a folder, its picture goes there."""
        if folder := os.environ.get("CROWDGAUGE_SCREENSHOTS"):
            self.page.wait_for_timeout(1000)
            self.page.screenshot(path=Path(folder, f"{name}-{self.seat.width}.png"))
        assert self.page.evaluate("document.documentElement.scrollWidth") <= self.seat.width

    def _front(self):
        return self.find("dialog[open], body:not(:has(dialog[open]))")

    def _tab_to(self, target):
        expect(target).to_be_enabled()
        element = target.element_handle()  # finding it anew at each key would cost far more than the key
        for _ in range(150):
            if not (key := element.evaluate(TAB_TOWARDS)):
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"Tab does not reach {target}")

    def _on_screen(self, point):
        stage = self.find(".stage:has(img)")
        stage.evaluate("stage => stage.scrollIntoView({block: 'nearest'})")
        box = stage.evaluate(PICTURE_BOX)
        return box["x"] + point[0] * box["width"], box["y"] + point[1] * box["height"]

    def _steer_to(self, point):
        self._tab_to(stage := self.find(".stage:has(img)"))
        if not self.find(".cursor").count():
            self.page.keyboard.press("Space")
        picture, cursor = stage.evaluate(PICTURE_BOX), self.find(".cursor").bounding_box()
        for share, axis, side, keys in zip(point, "xy", ("width", "height"), ("Right Left", "Down Up"), strict=True):
            away = share - (cursor[axis] + cursor[side] / 2 - picture[axis]) / picture[side]
            for step, shift in ((LONG_KEY_STEP, "Shift+"), (KEY_STEP, "")):
                presses = round(away / step)
                for _ in range(abs(presses)):
                    self.page.keyboard.press(f"{shift}Arrow{keys.split()[presses < 0]}")
                away -= presses * step
