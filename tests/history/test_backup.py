"""Backups of stopped sites, and the first format of both the archive and the history."""

import json
import zipfile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from counting.errors import InputError
from crowdgauge.alerts.database import AlertDatabase
from crowdgauge.alerts.outbox import Outbox
from crowdgauge.alerts.persistence import AlertPersistence
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import ZoneSubject
from crowdgauge.cli.main import app

FORMAT_1 = Path(__file__).with_name("backup-format-1.zip")


def crowdgauge(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_backup_and_a_history_of_format_1_open_whole(tmp_path):
    crowdgauge("restore", config := tmp_path / "site.yaml", FORMAT_1)
    span = "--from", "2027-01-01 00:00", "--to", "2027-01-01 00:02"
    in_a_block, in_the_journal, _, door = map(
        json.loads, crowdgauge("history", config, *span, "--json").stdout.splitlines()
    )
    expected = {
        "measured_share": 1,
        "density": 1.5,
        "peak_density": 2.5,
        "level": "warning",
        "seconds_over_warning": 60,
    }
    expected |= {"lowest_speed": 0.8, "flow": 72, "counterflow": 0.25, "max_pressure": 0.0125, "stalled": 0.5}
    assert in_a_block.items() >= (expected | {"max": 118, "mean": 90.6, "limits": {"warning": {"people": 50}}}).items()
    assert in_the_journal.items() >= (expected | {"max": 178}).items()
    assert (door["line"], door["forward"], door["backward"]) == ("door", 60, 30)
    assert "25 s at the median" in crowdgauge("report", config, *span, "--out", tmp_path / "out.html").stdout


def test_a_restore_keeps_what_was_there_spares_other_keys_and_sends_no_old_message(tmp_path, redis_server):
    (site := tmp_path / "site").mkdir()
    config, backup, redis = site / "site.yaml", tmp_path / "backup.zip", redis_server.client
    config.write_text(
        f"{{data_dir: ., redis: '{redis_server.url}', plans: {{hall: {{image: hall.png}}}}, cameras: {{}}}}"
    )
    (site / "hall.png").write_bytes(b"a plan")
    alerts = AlertStore("test", [Outbox("webhook", "abcd")])
    persistence = AlertPersistence(alerts, site, "0")
    alerts.record(zone := ZoneSubject("gate", "all"), "critical")
    persistence.save()
    redis.mset({"crowdgauge:model": b"\xff\x00", "another-program": "theirs"})
    redis.set("crowdgauge:status:gate", "all is well", ex=10)
    crowdgauge("backup", config, backup)

    config.write_text(newer := config.read_text() + " # edited")
    (site / "later.txt").write_text("later")
    redis.mset({"crowdgauge:model": "newer", "crowdgauge:later": "later", "another-program": "changed"})
    assert "is left as it is" in crowdgauge("restore", config, backup).stdout
    restored = AlertDatabase(site).read("0")
    assert (restored.states[zone].level, restored.outboxes) == ("critical", {})
    assert {key: redis.get(key) for key in redis.scan_iter()} == {
        b"crowdgauge:model": b"\xff\x00",
        b"another-program": b"changed",
    }
    assert (config.read_text(), (site / "hall.png").read_bytes()) == (newer, b"a plan")
    [aside] = site.glob("before-restore-*")
    assert (aside / "later.txt").exists() and "crowdgauge:later" in (aside / "redis.jsonl").read_text()

    redis.shutdown(nosave=True)
    assert "Redis cannot be reached" in crowdgauge("backup", config, backup).stderr
    with zipfile.ZipFile(backup) as archive:
        assert not [name for name in archive.namelist() if "before-restore" in name]
    with pytest.raises(InputError, match="Redis cannot be reached"):
        crowdgauge("restore", config, backup)


@pytest.mark.parametrize(
    ("member", "content", "message"),
    [
        ("backup.json", '{"v": 2, "release": "9.0", "site": "x", "time": 0}', r"a newer crowdgauge \(9.0\)"),
        ("backup.json", "{}", "not a crowdgauge backup"),
        ("redis.jsonl", '["SET", "another-program", "x"]', "not a crowdgauge backup"),
    ],
)
def test_an_archive_that_cannot_be_understood_changes_nothing(tmp_path, member, content, message):
    with zipfile.ZipFile(FORMAT_1) as original, zipfile.ZipFile(changed := tmp_path / "changed.zip", "w") as archive:
        for name in original.namelist():
            archive.writestr(name, content if name == member else original.read(name))
    with pytest.raises(InputError, match=message):
        crowdgauge("restore", tmp_path / "site.yaml", changed)
    assert not [*tmp_path.rglob("*.yaml"), *tmp_path.rglob("*.sqlite")]


def test_a_backup_is_not_written_where_it_would_be_lost_or_do_harm(tmp_path):
    (config := tmp_path / "site.yaml").write_text("cameras: {}")
    with pytest.raises(InputError, match="nothing to back up"):
        crowdgauge("backup", config, tmp_path / "backup.zip")
    (data_dir := tmp_path / "crowdgauge-data").mkdir()
    for file, message in ((data_dir / "b.zip", "lost with it"), (config, "another file"), (tmp_path, "name of a file")):
        with pytest.raises(InputError, match=message):
            crowdgauge("backup", config, file)
