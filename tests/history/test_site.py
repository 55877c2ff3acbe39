"""The history of a running site, through the commands and the HTTP API."""

import csv
import io
import json
import signal
import zipfile
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from crowdgauge.config.site import load_site
from crowdgauge.store.connection import visit
from tests.support.cameras import MjpegCamera
from tests.support.processes import wait_for
from tests.support.product import QUICK, Site, crowdgauge, invoke

TOKEN = "a-viewer-token-0123"


def get(site, path, token=TOKEN):
    with urlopen(Request(f"{site.url}/api/v1/{path}", headers={"Authorization": f"Bearer {token}"})) as answer:
        content = answer.read()
    return json.loads(content) if answer.headers["Content-Type"] == "application/json" else content.decode("utf-8-sig")


def refusal(site, path, **options):
    with pytest.raises(HTTPError) as refused:
        get(site, path, **options)
    with refused.value:
        return refused.value.code, json.load(refused.value)["detail"]


def measured(config):
    lines = invoke("history", config, "--json", "--from", "10m", "--step", "10s").stdout.splitlines()
    return {row["time"]: row for row in map(json.loads, lines) if row["max"] is not None}


def test_a_site_keeps_its_past_through_a_kill_a_backup_and_a_move_to_another_machine(tmp_path, crowd):
    (old := tmp_path / "old").mkdir()
    backup, moved = tmp_path / "backup.zip", tmp_path / "new" / "site.yaml"
    with MjpegCamera(crowd.rgb, fps=2) as camera:
        gate = {"url": camera.url, "input_pixels": 320_000, "alerts": {"critical": {"people": 9} | QUICK}}
        settings = {"timezone": "Asia/Kolkata", "console": {"viewer_token": TOKEN}, "cameras": {"=gate": gate}}
        with Site(old, settings) as site:
            wait_for(lambda: site.metric("history_size_bytes") and get(site, "incidents")["incidents"])
            [incident] = get(site, "incidents?level=critical&acknowledged=false")["incidents"]
            wait_for(lambda: sum(row["measured_share"] for row in get(site, "history?from=5m&step=10s")) > 0.5)
            [zone] = get(site, "status")["zones"]
            assert (zone["state"], incident["place"]["camera"]) == ("critical", "=gate")
            assert [event["id"] for event in get(site, "events?camera==gate")["events"]] == [incident["id"]]
            assert get(site, "events?offset=1") == {"events": [], "next_offset": None}
            last = [row for row in csv.DictReader(io.StringIO(get(site, "history?from=5m&format=csv"))) if row["max"]][
                -1
            ]
            assert (last["camera"], last["time"][-6:], last["critical_limit"]) == ("'=gate", "+05:30", "people 9")
            assert "still standing" in get(site, "report")
            assert refusal(site, "history", token="wrong")[0] == 401
            assert refusal(site, "history?camera=nope") == (400, 'the history has no camera "nope"')
            assert refusal(site, "history?from=399d&step=10s")[0] == 400

            (old / "crowdgauge-data" / "something-new.bin").write_bytes(b"kept")
            assert crowdgauge("backup", site.config, backup).returncode == 0
            assert "the site is running" in invoke("restore", site.config, backup).stderr
            site.process.send_signal(signal.SIGKILL)
            with visit(load_site(site.config)) as redis:
                published = [json.loads(entry[b"json"]) for _, entry in redis.xrange("crowdgauge:readings:=gate")]
        camera.show(None)
        with Site(old, settings) as site:
            wait_for(lambda: site.metric("history_up"))
    rows = measured(site.config)
    for start, row in rows.items():
        counts = [each["people"] for each in published if start <= round(each["time"], 1) < start + 10]
        assert row["max"] == pytest.approx(max(counts), abs=0.01)
    assert rows.keys() == {int(round(each["time"], 1) // 10 * 10) for each in published}

    done = crowdgauge("restore", moved, backup)
    assert (done.returncode, moved.read_bytes()) == (0, site.config.read_bytes())
    assert (moved.parent / "crowdgauge-data" / "something-new.bin").read_bytes() == b"kept"
    assert measured(moved) and backup.stat().st_mode & 0o077 == 0
    with Site(moved.parent, settings) as site:
        assert get(site, "status")["zones"][0]["state"] == "critical"
        with visit(load_site(site.config)) as redis:
            assert redis.xlen("crowdgauge:alerts") == 1
        assert [each["id"] for each in get(site, "incidents?level=critical")["incidents"]] == [incident["id"]]

    whole, before = backup.read_bytes(), measured(moved)
    with zipfile.ZipFile(backup) as archive:
        middle = archive.getinfo("data/history.sqlite").header_offset + 5000
    for damaged in (whole[:-100], whole[:middle] + b"damage" + whole[middle + 6 :], b""):
        backup.write_bytes(damaged)
        assert "Nothing was changed" in invoke("restore", moved, backup).stderr
    assert measured(moved) == before
