"""The wheel, installed with no extras, outside the checkout, on the newest Python if CI names one."""

import os
import subprocess
import sys

import pytest
from PIL import Image

from tests.support.needs import ROOT, need_module
from tests.support.processes import wait_for
from tests.support.product import Site
from tests.support.servers import RtspServer
from tests.support.witness import WATCHING, crowd_clip


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    need_module("uv")
    folder, users_cache = (
        tmp_path_factory.mktemp("install"),
        {k: v for k, v in os.environ.items() if k != "XDG_CACHE_HOME"},
    )
    for command in (
        ["build", "--wheel", "--out-dir", folder, ROOT],
        ["venv", "--python", os.environ.get("CROWDGAUGE_NEWEST_PYTHON", sys.executable), folder / "venv"],
        ["pip", "install", "--python", folder / "venv/bin/python", "crowdgauge @ {wheel}"],
    ):
        wheel = next(folder.glob("*.whl"), folder).as_uri()
        arguments = [str(part).replace("{wheel}", wheel) for part in command]
        subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True, env=users_cache)
    return folder / "venv/bin/crowdgauge"


@pytest.fixture
def run(program, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return lambda *words: subprocess.run([program, *words], capture_output=True, text=True, check=False, cwd=tmp_path)


def test_it_counts_demonstrates_and_exports_and_names_the_extra_that_is_missing(program, run, tmp_path, crowd):
    Image.fromarray(crowd.rgb).save(tmp_path / "a.jpg")
    (tmp_path / "labels.json").write_text('{"format": 1, "pictures": {"a.jpg": [[5, 5]]}}')
    assert float(run("count", "a.jpg").stdout.split()[1]) == pytest.approx(len(crowd.heads_xy), rel=0.15)
    assert "Console:" in run("demo", "--seconds=1", "--listen=127.0.0.1:0").stdout
    assert run("doctor").returncode == 0
    assert "rules.yml" in run("monitoring", "export", "monitoring", "--no-receiver").stdout
    for extra, words in (("train", ["adapt", ".", "--out=bundle"]), ("cluster", ["cluster", "up", "site.yaml"])):
        done = run(*words)
        assert (done.returncode, f'{program.parent}/python -m pip install "crowdgauge[{extra}]"' in done.stderr) == (
            2,
            True,
        ), done.stderr


@pytest.mark.usefixtures("run")
def test_it_watches_an_rtsp_camera(program, tmp_path):
    with RtspServer(tmp_path) as rtsp, rtsp.camera("hall", crowd_clip(tmp_path / "hall.mp4")):
        site = Site(
            tmp_path, {"retraining": {"harvest": True}, "defaults": WATCHING, "cameras": {"c": rtsp.url("hall")}}
        )
        site.command[:3] = [program]
        with site:
            assert wait_for(lambda: site.metric("zone_alert_level")) == 1
