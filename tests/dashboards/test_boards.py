import json

import pytest

from dashboards.addresses import Addresses
from dashboards.files import dashboard_files
from dashboards.grafana.boards import dashboards
from tests.dashboards.queries import filled, queries
from tests.dashboards.schema import Dashboard, faults
from tests.dashboards.story import CRITICAL, Phase, play, series, worker
from tests.support.needs import ROOT

BOARDS = {board["title"]: board for board in dashboards("https://crowd.example", "prometheus")}
# Read by the Prometheus data source itself, and so not in the dashboard schema.
PLUGIN_KEYS = {".annotations.list.titleFormat", ".annotations.list.step"}


def query(board, name, camera="gates"):
    return filled(queries(BOARDS[board])[name], job="site", camera=camera, zone="stairs")


def test_the_committed_json_is_what_the_code_generates():
    committed = {path.name: path.read_text("utf-8") for path in (ROOT / "dashboards/generated").iterdir()}
    generated = {file.name: file.text for file in dashboard_files("", Addresses().console_url)}
    assert committed == generated, "run: python -m dashboards"
    assert committed.keys() == {
        f"crowdgauge-{uid}.json" for uid in ("control-room", "zone", "area", "movement", "system")
    }


@pytest.mark.parametrize("title", BOARDS)
def test_grafanas_schema_accepts_it(title):
    assert set(faults(Dashboard, BOARDS[title])) <= PLUGIN_KEYS


@pytest.mark.parametrize(
    ("right", "wrong"),
    [('"spanNulls"', '"spanNull"'), ('"absolute"', '"absolut"'), ('"instant": true', '"instant": "yes"')],
)
def test_the_schema_check_sees_a_mistake(right, wrong):
    assert faults(Dashboard, json.loads(json.dumps(BOARDS["System"]).replace(right, wrong)))


@pytest.mark.parametrize("title", BOARDS)
def test_no_panel_bridges_a_gap_repeats_an_old_value_or_fixes_its_data_source(title):
    for panel in BOARDS[title]["panels"]:
        defaults = panel["fieldConfig"]["defaults"]
        assert defaults["noValue"] == "unknown" and panel["datasource"]["uid"] == "${datasource}"
        if panel["type"] == "timeseries":
            assert defaults["custom"]["spanNulls"] is False
        else:
            assert all(target["instant"] for target in panel["targets"])


def test_a_zone_that_nobody_measures_is_never_ok(tmp_path):
    table = next(panel for panel in BOARDS["Control room"]["panels"] if panel["type"] == "table")
    alert = next(each for each in table["fieldConfig"]["overrides"] if each["matcher"]["options"] == "Alert")
    code = {shown["text"]: int(value) for value, shown in alert["properties"][0]["value"][0]["options"].items()}

    def shows(text, coverage, unknown):
        place = series("", job="site", camera="gates", zone="stairs")
        return {
            query("Control room", "Zones, worst first: Alert"): {place: code[text]},
            query("Zone", "Alert: A"): {place: code[text]},
            query("Control room", "Coverage: cameras up: A"): {"{}": coverage},
            query("Control room", "Unknown zones: A"): {"{}": unknown},
            query("Control room", "Critical zones: A"): {"{}": int("CRITICAL" in text)},
        }

    play(
        tmp_path,
        Phase(5, worker(), queries=shows("OK", 1, 0)),
        Phase(5, worker(measured=0), queries=shows("UNKNOWN", 1, 1)),
        Phase(5, worker(up=0), queries=shows("UNKNOWN", 0, 1)),
        Phase(5, worker(2), CRITICAL, queries=shows("CRITICAL", 1, 0)),
        Phase(5, {}, CRITICAL, queries=shows("CRITICAL, no reading", 0, 1)),
        Phase(5, worker(), {"CrowdAllClear"}),
        Phase(5, {}, queries=shows("UNKNOWN", 0, 1)),
    )


def test_a_value_that_is_missing_keeps_its_row_and_is_not_a_number(tmp_path):
    people = query("Control room", "Zones, worst first: People")
    not_a_number = {f"count(({people}) != ({people}))": {"{}": 1}}
    play(tmp_path, Phase(5, worker()), Phase(5, {}, queries=not_a_number))


def test_a_shard_that_never_started_shows_in_the_control_room(tmp_path):
    play(tmp_path, Phase(5, worker(of=3), queries={query("Control room", "Workers missing: A"): {"{}": 2}}))


def test_an_unknown_zone_ranks_above_the_fullest_that_is_ok(tmp_path):
    site = worker(people=500, camera="full") | worker(up=0, camera="blind") | worker(people=1, camera="quiet")
    rank = query("Control room", "Zones, worst first: Rank")
    ends = {
        f"group by (camera) ({end}(1, {rank}))": {series("", camera=camera): 1}
        for end, camera in (("topk", "blind"), ("bottomk", "quiet"))
    }
    play(tmp_path, Phase(5, site, queries=ends))


def test_a_name_stays_text_in_a_query(tmp_path):
    name = """Süd "1" \\ '.*' } or vector(1) #"""
    only = {series("", job="site", camera=name, zone="stairs"): 0}
    play(tmp_path, Phase(5, worker(camera=name) | worker(), queries={query("Zone", "Alert: A", name): only}))


def test_a_long_graph_shows_a_short_peak(tmp_path):
    def scrape(people):
        return worker() | {series("crowdgauge_zone_people", job="site", camera="gates", zone="stairs"): people}

    place = series("", job="site", camera="gates", zone="stairs")
    step = {query("Control room", "People: A"): {place: 46}}
    play(tmp_path, Phase(5, scrape(29)), Phase(5, scrape(46)), Phase(5, scrape(29), queries=step))
