"""The manual's examples work, and its lists are whole."""

import re
import shlex
from pathlib import Path

import pytest
from PIL import Image
from typer.main import get_command
from typer.testing import CliRunner

from crowdgauge.app import METRICS
from crowdgauge.cli.main import app
from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.camera_list import read_camera_list
from crowdgauge.config.loading import load
from crowdgauge.config.site import Site
from ingest.errors import Fault
from tests.support.clips import numbered_clip
from tests.support.needs import ROOT

PAGES = {page: page.read_text() for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def blocks(language):
    return [block for text in PAGES.values() for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]


@pytest.mark.parametrize("text", [block for block in blocks("yaml") if re.search("^cameras:", block, re.MULTILINE)])
def test_each_config_is_valid_and_raises_no_doubt(text, monkeypatch):
    for name in re.findall(r"\$\{(\w+)", text):
        monkeypatch.setenv(name, f"a-long-enough-{name}")
    assert not any(camera.doubts() for camera in load(Path("site.yaml"), Site, text.encode()).cameras.values())


def test_the_camera_list_and_the_python_example_run(tmp_path, monkeypatch, crowd, capsys):
    monkeypatch.chdir(tmp_path)
    Path("list.csv").write_text(blocks("csv")[0])
    assert len(read_camera_list(Path("list.csv"))) == 2
    Image.fromarray(crowd.rgb).save("platform.jpg")
    for example in blocks("python"):
        exec(example, {})
    assert float(capsys.readouterr().out.split()[0]) == pytest.approx(len(crowd.heads_xy), rel=0.15)


COMMANDS = [
    shlex.split(line.partition("crowdgauge ")[2], comments=True)
    for block in blocks("sh")
    for line in block.splitlines()
    if line.startswith("crowdgauge ") and "[--" not in line
]


@pytest.mark.parametrize("words", COMMANDS, ids=" ".join)
def test_each_command_and_its_options_exist(words):
    command = get_command(app)
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    assert command.make_context("crowdgauge", words).args == []


def test_the_commands_that_need_no_other_machine_or_data_set_run(tmp_path, monkeypatch, crowd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CCTV_PASSWORD", "secret")
    monkeypatch.setenv("CROWDGAUGE_RECEIVER_URL", "https://pager.example/hook")
    Image.fromarray(crowd.rgb).save("photo.jpg")
    Path("clips").mkdir()
    numbered_clip(Path("clips/a.mp4"), 2)
    Path("cameras.csv").write_text(blocks("csv")[0])
    local = [words for words in COMMANDS if words[0] in ("count", "cameras") or words[:2] == ["monitoring", "export"]]
    for words in local:
        done = CliRunner().invoke(app, [word.removeprefix("/etc/") for word in words])
        assert done.exit_code == 0, (words, done.output)
    made = ("heat/photo.heat.jpg", "site.yaml", "crowdgauge/monitoring/prometheus", "monitoring/prometheus")
    assert [name for name in made if not Path(name).exists()] == []


def test_every_key_metric_and_reason_is_described():
    manual = "".join(PAGES.values())
    keys = [field.alias or name for model in (Site, CameraConfig) for name, field in model.model_fields.items()]
    assert [name for name in (*keys, *METRICS, *Fault) if f"`{name}`" not in manual] == []


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), f"{page.name}: {file}"
            headings = re.findall("^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
                anchor
            )
