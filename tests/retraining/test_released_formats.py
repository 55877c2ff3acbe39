"""Files that the first release wrote."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from counting.registry import ModelRegistry
from crowdgauge.console.routes.models import Report
from crowdgauge.retraining.outcome import PLOTS, SUMMARY, Outcome, OutcomeLog
from train.data.datasets import read_every_split

HERE = Path(__file__).parent


def test_labels(tmp_path):
    shutil.copy(HERE / "labels-format-1.json", tmp_path / "labels.json")
    for name in ("a.jpg", "empty.jpg", "unlabelled.jpg"):
        Image.new("RGB", (96, 64)).save(tmp_path / name)
    heads = {sample.picture.name: sample.heads_xy for sample in read_every_split(tmp_path)}
    assert (sorted(heads), len(heads["empty.jpg"])) == (["a.jpg", "empty.jpg"], 0)
    assert np.allclose(heads["a.jpg"], [[4, 4], [50.5, 20.2]])


def test_promotions(tmp_path):
    (registry := ModelRegistry(tmp_path)).folder.mkdir()
    shutil.copy(HERE / "promotions-format-1.json", registry.folder / "promotions.json")
    assert (registry.promotions().live, registry.roll_back().live) == ("1b2c3d4e5f60", "0a1b2c3d4e5f")


def test_an_outcome_and_a_report_are_still_listed_after_the_next_run(tmp_path):
    shutil.copytree(HERE / "outcomes-format-1", (outcomes := OutcomeLog(tmp_path)).folder)
    assert (outcomes.last().reason, outcomes.last().judged) == ("no label is new", "abc")
    outcomes.write(Outcome("failed", "a later run", 2e9))
    assert {(run.result, run.report) for run in outcomes.runs()} == {
        ("failed", None),
        ("skipped", None),
        ("promoted", "20270101-030000"),
    }
    report = Report.model_validate_json(outcomes.report("20270101-030000", SUMMARY))
    assert ([row.allowed_mae for row in report.comparisons], report.unjudged_cameras) == ([3.83, 29.2], ["yard"])
    assert outcomes.report("20270101-030000", PLOTS).startswith(b"\x89PNG")
