"""Watching a site in the browser."""

import re

from playwright.sync_api import expect

from crowdgauge.store import keys
from tests.console.person import DESK, LAPTOP, PHONE, only_at
from tests.console.station import TOKENS, Station
from tests.support.cameras import MjpegCamera
from tests.support.processes import wait_for
from tests.support.product import QUICK

MARKUP = '<img src=x onerror="alert(1)">'
COUNT_NOTES = """
    window.notes = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (time) { window.notes++; start.call(this, time); };
"""


def test_the_overview_is_worst_first_and_never_green_when_blind(station, person, camera):
    with MjpegCamera(None) as dead:
        cameras = {
            "calm": {"url": camera.url, "alerts": {"warning": {"people": 900}}},
            MARKUP: {"url": dead.url, "alerts": {"warning": {"people": 900}}},
            "busy": {"url": camera.url, "alerts": {"warning": {"people": 9} | QUICK}},
        }
        station.use({"cameras": cameras, "console": TOKENS})
        person.visit(station, user=None)
        person.fill({"Viewer or admin token": TOKENS["viewer_token"]})
        person.press("Sign in")
        expect(person.find(".zone-row .badge")).to_have_text(["warning", "unknown", "ok"])
        expect(person.find(".zone-row a")).to_have_text(["busy", MARKUP, "calm"])
        expect(person.find(".summary")).to_contain_text("2 of 3 zones measured")
        expect(person.find(".zone-row.unknown")).to_contain_text(re.compile(r"Not measured: \w+"))
        expect(person.control("Set-up")).to_be_hidden()
        person.looks("overview")
        person.page.context.set_offline(True)
        person.sees(".lost", "No connection")
        expect(person.find(".zone-row .badge")).to_have_text(["warning", "unknown", "unknown"])
        person.looks("disconnected")


def limited(camera, **limits):
    """A camera that sees about 125 people."""
    return {"url": camera.url, "alerts": {level: {"people": people} | QUICK for level, people in limits.items()}}


def test_a_new_alert_is_counted_sounded_and_acknowledged_by_name_without_scrolling(station, person, crowd):
    name, row = f"square-{person.seat.width}", person.find(".zone-row")
    with MjpegCamera(crowd.rgb[:, 128:896].copy(), fps=3) as camera:  # 4:3
        station.use({"cameras": {name: limited(camera, critical=900)}})
        person.page.add_init_script(COUNT_NOTES)
        person.visit(station, user="olga")
        person.press(person.find("a.tile"))
        expect(row).to_have_class("zone-row ok")
        assert person.page.evaluate("notes") == 0
        station.use({"cameras": {name: limited(camera, critical=9)}})

        person.sees("header .alarm", "1 new alert")
        expect(person.page).to_have_title(re.compile("^1 new alert"))
        wait_for(lambda: person.page.evaluate("notes"))
        person.page.emulate_media(reduced_motion="no-preference")
        colours = set()
        wait_for(lambda: colours.add(row.evaluate("row => getComputedStyle(row).backgroundColor")) or len(colours) > 1)
        person.page.emulate_media(reduced_motion="reduce")
        button = person.control(f"Acknowledge {name}, whole picture")
        for address in (f"camera/{name}", ""):
            person.go(address)
            expect(person.find(".summary")).to_have_count(0 if address else 1)
            for width in {person.seat.width, *([1024, 1280] if person.seat == LAPTOP else [])}:
                person.page.set_viewport_size({"width": width, "height": person.seat.height})
                person.sees(button)
        person.page.set_viewport_size({"width": person.seat.width, "height": person.seat.height})

        person.press(button)
        person.sees("dialog .subject", f"{name} · whole picture")
        expect(person.field("Your name")).to_have_count(0)
        person.fill({"Note": "stewards sent"})
        person.looks("acknowledge")
        person.press("Confirm")
        expect(row).to_have_class("zone-row critical")
        expect(row).to_contain_text(re.compile(r"Acknowledged by olga at \d\d:\d\d: stewards sent"))
        expect(person.find("header .alarm")).to_have_count(0)
    entry = station.get("activity?search=olga")["entries"][0]
    assert (entry["action"], name in entry["subject"]) == ("acknowledged a critical alert at", True)


def test_rows_hold_still_under_the_pointer_and_keep_the_focus_when_they_move(station, arrive, camera):
    cameras = {"aimed-at": limited(camera, warning=9), "later": limited(camera, critical=900)}
    station.use({"cameras": cameras})
    (person := arrive(DESK)).visit(station, user="olga")
    button, names = person.control("Acknowledge aimed-at, whole picture"), person.find(".zone-row a")
    expect(button).to_be_visible()
    button.focus()
    box = button.bounding_box()
    station.use({"cameras": cameras | {"later": limited(camera, critical=9)}})
    while not person.find(".zone-row.critical").count():
        person.page.mouse.move(box["x"] + 10, box["y"] + 10)
        person.page.mouse.move(box["x"] + 12, box["y"] + 10)
        person.page.wait_for_timeout(100)
    person.page.mouse.click(box["x"] + 12, box["y"] + 10)
    person.sees("dialog .subject", "aimed-at")
    person.page.keyboard.press("Escape")
    expect(names).to_have_text(["later", "aimed-at"])
    expect(button).to_be_focused()


@only_at(PHONE)
def test_a_zone_over_its_limit_is_not_green_while_that_is_confirmed_and_ranks_by_the_limit_passed(
    station, person, camera
):
    left = {"left": {"polygon": [[0, 0], [0.5, 0], [0.5, 1], [0, 1]], "alerts": {"warning": {"people": 900}}}}
    cameras = {
        "zoned": {"url": camera.url, "zones": left},
        "waiting": {"url": camera.url, "alerts": {"critical": {"people": 50, "hold": "10m"}}},
        "just-over": limited(camera, warning=10, critical=100),
        "far-over": limited(camera, warning=50, critical=60),
    }
    station.use({"cameras": cameras})
    person.visit(station, user="vic")
    expect(person.find(".zone-row .badge")).to_have_text(["critical", "critical", "confirming", "ok"])
    expect(person.find(".zone-row a")).to_have_text(["far-over", "just-over", "waiting", "zoned"])
    expect(person.find(".zone-row.confirming")).to_contain_text("over the critical limit, confirming")
    expect(person.find(".zone-row.ok .place small")).to_have_text("left")
    person.looks("confirming")

    expect(person.find(".zone-row button")).to_have_count(0)
    person.press(person.find(".zone-row a", "zoned"))
    expect(person.find("main").get_by_role("button").or_(person.control("Set up"))).to_have_count(0)
    person.go("setup/zoned")
    person.sees(".empty", "Only an admin")


@only_at(DESK)
def test_nothing_stale_is_shown_as_live(station, person, camera):
    def drawn(right):
        return limited(camera, warning=900) | {"zones": {"z": {"polygon": [[0, 0], [right, 0], [right, 1], [0, 1]]}}}

    station.use({"cameras": {"100%": drawn(0.3)}})
    person.visit(station, "wall")
    before = (outline := person.find(".tile polygon.zone")).get_attribute("points")
    station.use({"cameras": {"100%": drawn(0.6)}})
    expect(outline).not_to_have_attribute("points", before)
    person.go("camera/100%")
    expect(person.find(".zone-row.ok")).to_be_visible()
    station.use({"cameras": {"renamed": drawn(0.6)}})
    person.sees(".empty", "There is no camera named 100%")
    expect(person.find(".ok")).to_have_count(0)


@only_at(PHONE, DESK)
def test_sixty_cameras_are_found_by_search_and_by_group_and_fill_a_wall(station, person, camera):
    with MjpegCamera(None) as dead:
        cameras = {f"door-{number}": {"url": dead.url, "group": f"Level {number % 3}"} for number in range(59)}
        station.use({"cameras": cameras | {"Café": limited(camera, warning=9) | {"group": "Shops"}}})
        person.visit(station)
        expect(rows := person.find(".zone-row")).to_have_count(50)
        person.fill({"Search": "cafe"})
        expect(rows).to_have_class(["zone-row warning new"])
        person.fill({"Search": "door-5"})
        expect(rows).to_have_count(10)
        person.sees(".note", "The filter hides 1 alert")
        person.press("Wall")
        expect(tiles := person.find(".wall .tile")).to_have_count(60)
        expect(person.find("section h2")).to_have_text(["Level 0", "Level 1", "Level 2", "Shops"])
        person.looks("wall")
        person.choose("Group", "Level 2")
        expect(tiles).to_have_count(19)


def test_a_drill_is_shown_and_with_redis_down_alerts_are_still_acknowledged_and_listed(
    tmp_path, arrive, camera, redis_server
):
    with Station(tmp_path, {"redis": redis_server.url}) as station, station.proxy:
        station.use({"cameras": {"gates": limited(camera, warning=9)}})
        people = [arrive(seat) for seat in (PHONE, LAPTOP, DESK)]
        redis_server.client.set(keys.DRILL, 1)
        for person in people:
            person.visit(station, "camera/gates", "olga")
            person.sees(".notices .drill", "A drill is running")
        people[0].press("1 new alert")
        people[0].press("Confirm")
        expect(people[0].find("dialog")).to_have_count(0)

        redis_server.kill()
        for person in people:
            person.sees(".notices p", "Redis is down")
            expect(person.find(".zone-row")).to_contain_text("Acknowledged by olga")
        station.use({"cameras": {"gates": limited(camera, warning=9, critical=10)}})
        people[1].press("1 new alert")
        people[1].press("Confirm")
        for person in people:
            expect(person.find(".zone-row.critical")).to_contain_text("Acknowledged by olga")
            events = person.find(".events .badge:not(.unknown)")
            expect(events).to_have_text(["acknowledged", "critical", "acknowledged", "warning"])
            expect(person.find("section", "Recent readings")).to_contain_text("No readings. Redis is down.")
            person.looks("redis-down")
