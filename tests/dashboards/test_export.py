import json
import os
import stat
import subprocess
import sys

import pytest
import yaml

from tests.support.needs import need_program
from tests.support.product import crowdgauge

RECEIVER = "https://hooks.example/T0/s3cret"
ALERTMANAGER, RULES = "alertmanager/alertmanager.yml", "prometheus/rules.yml"


def export(folder, *options, receiver=""):
    return crowdgauge("monitoring", "export", folder, *options, env=os.environ | {"CROWDGAUGE_RECEIVER_URL": receiver})


def tool(name, *arguments):
    done = subprocess.run([need_program(name), *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_each_servers_own_tool_accepts_its_files(tmp_path):
    done = export(tmp_path, "--worker", "a:8470", "--worker", "[::1]:8471", receiver=RECEIVER)
    assert (done.returncode, done.stderr) == (0, "")
    tool("promtool", "check", "config", tmp_path / "prometheus/prometheus.yml", tmp_path / "prometheus/scrape.yml")
    tool("promtool", "check", "rules", tmp_path / "prometheus/recording-rules.yml")
    routes = ("amtool", "config", "routes", "test", f"--config.file={tmp_path / ALERTMANAGER}", "service=crowdgauge")
    assert [tool(*routes, f"kind={kind}").strip() for kind in ("crowd", "system", "heartbeat")] == [
        *("crowdgauge", "crowdgauge", "crowdgauge-heartbeat")
    ]


def test_grafanas_files_refer_to_each_other(tmp_path):
    export(tmp_path)
    source, provider, alerting = (
        yaml.safe_load((tmp_path / f"grafana/provisioning/{kind}/crowdgauge.yml").read_bytes())
        for kind in ("datasources", "dashboards", "alerting")
    )
    uid = source["datasources"][0]["uid"]
    boards = [
        json.loads(path.read_bytes()) for path in (tmp_path / provider["providers"][0]["options"]["path"]).iterdir()
    ]
    assert [board["templating"]["list"][0]["current"]["value"] for board in boards] == [uid] * 3
    steps = (step for rule in alerting["groups"][0]["rules"] for step in rule["data"])
    assert {step["datasourceUid"] for step in steps} == {uid, "__expr__"}


def test_it_needs_no_grafana_library(tmp_path):
    block = "import sys; sys.modules.update(grafana_client=None, grafana_foundation_sdk=None)"
    command = [sys.executable, "-c", f"{block}; from crowdgauge.cli.main import main; main()", "monitoring"]
    assert subprocess.run([*command, "export", tmp_path], capture_output=True, check=False).returncode == 0
    push = [*command, "push", "--url", "http://127.0.0.1:9"]
    done = subprocess.run(push, capture_output=True, text=True, check=False, env=os.environ | {"GRAFANA_TOKEN": "t"})
    assert done.returncode == 2 and "[grafana]" in done.stderr


def test_an_edited_file_is_kept_and_the_others_are_brought_up_to_date(tmp_path):
    assert "will notify nobody" in export(tmp_path).stderr
    (tmp_path / ALERTMANAGER).write_text("mine")
    done = export(tmp_path, "--console-url", "https://crowd.example/")
    assert (tmp_path / ALERTMANAGER).read_text() == "mine" and f"{ALERTMANAGER} has your settings" in done.stderr
    assert "inhibit_rules" in (tmp_path / f"{ALERTMANAGER}.new").read_text()
    assert "https://crowd.example/#/camera/" in (tmp_path / RULES).read_text("utf-8")
    export(tmp_path, "--force")
    assert "inhibit_rules" in (tmp_path / ALERTMANAGER).read_text()


def test_a_receiver_is_private_and_outlives_an_export_that_forgets_it(tmp_path):
    runs = export(tmp_path, receiver=RECEIVER), export(tmp_path)
    assert "s3cret" not in str(runs) and "written" not in runs[1].stdout
    holders = [path for path in tmp_path.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]
    assert holders == [tmp_path / ALERTMANAGER] and stat.S_IMODE(holders[0].stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("options", "receiver", "named"),
    [
        (["--console-url", "https://me:s3cret@crowd.example"], "", "--console-url"),
        (["--console-url", "https://crowd.example/{{ .Value }}"], "", "--console-url"),
        (["--worker", "http://a:8470"], "", "--worker"),
        (["--alertmanager", "a:99999"], "", "--alertmanager"),
        ([], "https://a:s3cret/", "CROWDGAUGE_RECEIVER_URL"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(tmp_path, options, receiver, named):
    done = export(tmp_path, *options, receiver=receiver)
    assert done.returncode == 2 and done.stderr.startswith(named) and done.stderr.count("\n") == 1
    assert "s3cret" not in done.stderr and not any(tmp_path.iterdir())
