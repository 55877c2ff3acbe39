import re
import shlex
import subprocess
import sys

import pytest

from tests.support.needs import ROOT, need_program
from tests.support.product import crowdgauge

UNITS = ROOT / "deploy/systemd"
WORKER = (UNITS / "crowdgauge@.service").read_text()


@pytest.fixture
def analyze(tmp_path):
    """On a copy of the units that names a program which exists."""
    for unit in UNITS.glob("crowdgauge*"):
        text = unit.read_text().replace("/opt/crowdgauge/bin/crowdgauge", sys.executable)
        (tmp_path / unit.name.replace("@", "@0")).write_text(text)
    program = need_program("systemd-analyze")
    return lambda *arguments: subprocess.run(
        [program, *arguments], capture_output=True, text=True, check=False, cwd=tmp_path
    )


def test_systemd_accepts_the_units_without_a_remark(analyze, tmp_path):
    done = analyze("verify", *tmp_path.iterdir())
    assert done.returncode == 0 and "crowdgauge" not in done.stderr, done.stderr


def test_the_worker_is_confined(analyze):
    done = analyze("security", "--offline=true", "--threshold=30", "./crowdgauge@0.service")
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_command_line_is_understood_as_far_as_its_config(tmp_path):
    command = re.search("ExecStart=(.*)", WORKER)[1].replace("/var/lib/crowdgauge", str(tmp_path))
    for name, value in (pair.split("=") for pair in re.search("^Environment=(.*)", WORKER, re.M)[1].split()):
        command = command.replace(f"${{{name}}}", value)
    arguments = shlex.split(command.replace("%i", "0"))[1:]
    assert arguments[-4:] == ["--shard", "0/1", "--listen", "127.0.0.1:8470"]
    assert crowdgauge(*arguments).stderr.startswith(f"{tmp_path}/site.yaml: ")


@pytest.mark.parametrize("unit", sorted(UNITS.glob("*.service")), ids=lambda unit: unit.name)
def test_the_gpus_device_files_are_made_with_privileges_and_only_if_there_is_a_driver(unit):
    assert re.search(r"^ExecStartPre=-\+/usr/bin/nvidia-modprobe --unified-memory", unit.read_text(), re.MULTILINE)
