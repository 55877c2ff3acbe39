import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.needs import need_program
from tests.support.product import invoke

RECEIVER = "https://hooks.example/T0/s3cret"
ALERTMANAGER, RULES = "alertmanager/alertmanager.yml", "prometheus/rules.yml"


def export(folder, *options, receiver="", **variables):
    environment = os.environ | {"CROWDGAUGE_RECEIVER_URL": receiver} | variables
    return invoke("monitoring", "export", folder, *options, env=environment)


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
        *("crowdgauge-crowd", "crowdgauge", "crowdgauge-heartbeat")
    ]


def test_grafanas_files_refer_to_each_other(tmp_path):
    export(tmp_path, receiver=RECEIVER)
    source, provider, alerting = (
        yaml.safe_load((tmp_path / f"grafana/provisioning/{kind}/crowdgauge.yml").read_bytes())
        for kind in ("datasources", "dashboards", "alerting")
    )
    uid = source["datasources"][0]["uid"]
    boards = [
        json.loads(path.read_bytes()) for path in (tmp_path / provider["providers"][0]["options"]["path"]).iterdir()
    ]
    assert [board["templating"]["list"][0]["current"]["value"] for board in boards] == [uid] * 5
    steps = (step for rule in alerting["groups"][0]["rules"] for step in rule["data"])
    assert {step["datasourceUid"] for step in steps} == {uid, "__expr__"}
    [contact] = alerting["contactPoints"]
    assert [each["disableResolveMessage"] for each in contact["receivers"]] == [True]
    crowd = [rule for rule in alerting["groups"][0]["rules"] if rule["labels"]["kind"] == "crowd"]
    assert {rule["notification_settings"]["receiver"] for rule in crowd} == {contact["name"]}


def test_a_grafana_that_evaluates_no_rules_is_given_none_and_loses_those_that_it_had(tmp_path):
    path = tmp_path / "grafana/provisioning/alerting/crowdgauge.yml"
    export(tmp_path, receiver=RECEIVER)
    before = [rule["uid"] for rule in yaml.safe_load(path.read_bytes())["groups"][0]["rules"]]
    export(tmp_path, "--no-grafana-rules", receiver=RECEIVER)
    assert yaml.safe_load(path.read_bytes()) == {
        "apiVersion": 1,
        "deleteRules": [{"orgId": 1, "uid": uid} for uid in before],
    }


def test_the_scrape_token_is_private_can_be_changed_and_outlives_an_export_that_forgets_it(tmp_path):
    for token in ("the-first-scrape-token", "the-second-scrape-token", ""):
        export(tmp_path, "--discover=http://a:8470", receiver=RECEIVER, CROWDGAUGE_SCRAPE_TOKEN=token)
    tool("promtool", "check", "config", config := tmp_path / "prometheus/prometheus.yml")
    [job] = yaml.safe_load(config.read_bytes())["scrape_configs"]
    [file] = {Path(each["authorization"]["credentials_file"]) for each in (job, *job["http_sd_configs"])}
    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode)) == ("the-second-scrape-token", 0o600)


def test_it_needs_no_grafana_library(tmp_path):
    block = "import sys; sys.modules.update(grafana_client=None, grafana_foundation_sdk=None)"
    command = [sys.executable, "-c", f"{block}; from crowdgauge.cli.main import main; main()", "monitoring"]
    assert (
        subprocess.run([*command, "export", tmp_path, "--no-receiver"], capture_output=True, check=False).returncode
        == 0
    )
    push = [*command, "push", "--url", "http://127.0.0.1:9"]
    done = subprocess.run(push, capture_output=True, text=True, check=False, env=os.environ | {"GRAFANA_TOKEN": "t"})
    assert done.returncode == 2 and "[grafana]" in done.stderr


def test_an_edited_file_is_kept_and_the_others_are_brought_up_to_date(tmp_path):
    assert "will notify nobody" in export(tmp_path, "--no-receiver").stderr
    (tmp_path / ALERTMANAGER).write_text("mine")
    done = export(tmp_path, "--console-url", "https://crowd.example/")
    assert (tmp_path / ALERTMANAGER).read_text() == "mine" and f"{ALERTMANAGER} has your settings" in done.stderr
    assert "inhibit_rules" in (tmp_path / f"{ALERTMANAGER}.new").read_text()
    assert "https://crowd.example/#/camera/" in (tmp_path / RULES).read_text("utf-8")
    export(tmp_path, "--force", "--no-receiver")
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
        ([], "", "Alertmanager would notify nobody"),
        ([], "https://a:s3cret/", "CROWDGAUGE_RECEIVER_URL"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(tmp_path, options, receiver, named):
    done = export(tmp_path, *options, receiver=receiver)
    assert done.returncode == 2 and done.stderr.startswith(named) and done.stderr.count("\n") == 1
    assert "s3cret" not in done.stderr and not any(tmp_path.iterdir())
