"""A year of 500 zones: its size, and how fast it is read. python -m benchmarks.history [FOLDER]

It needs 15 GB of disk. In a FOLDER, the year is kept for the next run.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.measuring import cpu_seconds, median_ms, print_table
from crowdgauge.config.site import site_from
from crowdgauge.history import simulated, times
from crowdgauge.history.blocks import DETAIL_S, Entries, append_to_journal, merge_into_blocks
from crowdgauge.history.database import FILE, reading, writing
from crowdgauge.history.incidents import store_events
from crowdgauge.history.limit_log import log_limits
from crowdgauge.history.places import follow_config, stored_places
from crowdgauge.history.recorder import FOLD_EVERY_S, SAVE_EVERY_S
from tests.support.needs import need_browser
from tests.support.processes import wait_for
from tests.support.product import Site

CAMERAS, ZONES_EACH, DAYS, DETAIL_DAYS = 100, 5, 400, 32
LIMITS = {"warning": {"people": 150.0}, "critical": {"people": 220.0}}
AREA_M2, INCIDENTS_EACH = 90, 50


def settings_of(urls: list[str]) -> dict[str, Any]:
    strips = [[[x, 0], [x + 0.2, 0], [x + 0.2, 1], [x, 1]] for x in np.linspace(0, 0.6, ZONES_EACH - 1).tolist()]
    zones = {f"z{number}": {"polygon": strip, "alerts": LIMITS} for number, strip in enumerate(strips)}
    cameras = {f"c{number}": {"url": url} for number, url in enumerate(urls)}
    defaults = {"zones": zones, "alerts": LIMITS, "ignore": ["frozen"]}
    return {"timezone": "Europe/London", "runtime": "cpu", "defaults": defaults, "cameras": cameras}


def crowd(place: int, start: float, end: float, rng: np.random.Generator) -> Entries:
    starts = times.step_edges(start, end, DETAIL_S, None)[:-1]
    people = 140 * simulated.rush_hours(starts) * simulated.swell(len(starts), rng)
    return simulated.entries_of(place, starts, simulated.crowd_values(people, AREA_M2, LIMITS), rng)


def fill(data_dir: Path, settings: dict[str, Any], days: int) -> list[int]:
    """One calibrated zone is simulated, and its blocks are copied to the others."""
    now, rng = time.time() // 60 * 60, np.random.default_rng(0)
    start = now - days * times.DAY_S
    with writing(data_dir) as database:
        directory = follow_config(database, site_from(settings), start)
        first, *others = zones = [place.id for place in directory.places.values() if place.zone]
        for day in np.arange(start, now, times.DAY_S).tolist():
            merge_into_blocks(database, crowd(first, day, day + times.DAY_S, rng))
        database.execute("DELETE FROM blocks WHERE step = 10 AND start < ?", (now - DETAIL_DAYS * times.DAY_S,))
        database.execute(  # in order of time, as a running site scatters one zone's blocks through the file
            """INSERT INTO blocks SELECT other.value, step, start, figures FROM blocks, json_each(?) other
            ORDER BY start""",
            (str(others),),
        )
        for zone in zones:
            log_limits(database, zone, int(start), LIMITS)
            starts = np.sort(rng.integers(start, now - 600, INCIDENTS_EACH * days // DAYS))
            for began in starts:
                events = simulated.alerts_of(directory.places[zone].subject, np.array([began]), np.ones(30))
                store_events(database, directory, events)
    return zones


def fill_journal(data_dir: Path, zones: list[int]) -> None:
    """As it is just before it is folded."""
    now, rng = time.time() // 60 * 60, np.random.default_rng(1)
    figures = crowd(0, now - now % times.DAY_S + 9 * 3600, now - now % times.DAY_S + 19 * 3600, rng).figures
    with writing(data_dir) as database:
        for moment in np.arange(now, now + FOLD_EVERY_S, SAVE_EVERY_S):
            slots = np.full(len(zones), int(moment - FOLD_EVERY_S) // DETAIL_S)
            some = figures[:, rng.integers(0, figures.shape[1], len(zones))]
            append_to_journal(database, Entries.of(np.array(zones), slots, some))


def request(site: Site, path: str, body: bytes | None = None) -> tuple[float, float]:
    def ask() -> None:
        with urlopen(Request(f"{site.url}/api/{path}", body, {"Content-Type": "application/json"})) as answer:
            answer.read()

    before = cpu_seconds(site.process.pid)
    return median_ms(ask, 5) / 1000, (cpu_seconds(site.process.pid) - before) / 6


def in_browser(site: Site) -> Iterator[tuple[str, float, str]]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=need_browser()).new_page()
        page.set_default_timeout(300_000)
        page.goto(f"{site.url}/#/history")
        page.wait_for_selector(".week-table")
        for name, step in (("Week", "10 min"), ("Year", "6 h")):
            seconds = []
            for _ in range(5):
                page.get_by_role("button", name="Hour").click()
                page.get_by_text("steps of 10 s").first.wait_for()
                page.wait_for_selector(".week-table")
                seconds.append(page.evaluate(TIME_TO_CHART, [name, step]) / 1000)
            yield f"a {name.lower()}'s chart, from the click until it is drawn", float(np.median(seconds)), ""


TIME_TO_CHART = """async ([name, step]) => {
    const start = performance.now();
    [...document.querySelectorAll("button")].find((button) => button.textContent === name).click();
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector(".long-chart figcaption")?.textContent.includes(step));
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def command(*arguments: object) -> tuple[float, float]:
    before, start = os.times(), time.perf_counter()
    subprocess.run([sys.executable, "-m", "crowdgauge", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def rows(folder: Path) -> Iterator[tuple[object, ...]]:
    settings, data_dir = settings_of([f"absent-{number}.mp4" for number in range(CAMERAS)]), folder / "crowdgauge-data"
    if not data_dir.exists():
        fill(data_dir, settings, DAYS)
    with reading(data_dir) as database:
        zones = [place.id for place in stored_places(database).values() if place.zone]
    size = (data_dir / FILE).stat().st_size
    print(f"{len(zones)} zones take {size / 1e9:.2f} GB, which is {size / len(zones) / 1e6:.1f} MB each.")
    with Site(folder, settings) as site:
        wait_for(lambda: site.metric("events_pending", sink="history store") == 0 and site.metric("history_up"))
        time.sleep(15)  # until every camera has been reported as absent
        fill_journal(data_dir, zones)
        yield "a week's chart, from the server", *request(site, f"history/chart?place={zones[-1]}&from=7d")
        yield "a year's chart, from the server", *request(site, f"history/chart?place={zones[-1]}&from=365d")
        yield from in_browser(site)
        yield "a year's table of hours", *request(site, f"history/week?place={zones[-1]}&from=365d")
        yield "a page of a year's alert log", *request(site, "v1/incidents?from=365d&limit=50")
        limit = b'{"warning": {"people": 100}}'
        yield "trying a limit", *request(site, "history/trial?camera=c0&zone=z0", limit)
        yield "the weekly report", *command("report", site.config, "--out", folder / "report.html")
        one_zone = "--camera", "c0", "--zone", "z0", "--from", "365d"
        yield (
            "a year of one zone's minutes as CSV",
            *command("history", site.config, *one_zone, "--csv", folder / "z.csv"),
        )
        yield "a day of every zone's minutes as JSON", *command("history", site.config, "--json")
        yield "backup", *command("backup", site.config, folder / "backup.zip")
    yield "restore", *command("restore", site.config, folder / "backup.zip")
    for aside in data_dir.glob("before-restore-*"):
        shutil.rmtree(aside)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["what", "seconds", "CPU seconds"], rows(Path(sys.argv[1] if sys.argv[1:] else scratch)))
