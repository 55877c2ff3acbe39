"""adapt, retrain, models and labels, short of a running site."""

import json
import os

import numpy as np
import pytest
import yaml
from PIL import Image

from counting.bundle import open_bundle
from counting.registry import ModelRegistry
from crowdgauge import Counter
from crowdgauge.retraining.outcome import OutcomeLog
from tests.support.bundles import altered_bundle
from tests.support.needs import need_module
from tests.support.product import crowdgauge, invoke
from tests.support.site_frames import thermal_frames
from train.data.exports import write_labels


@pytest.fixture
def config(tmp_path):
    (tmp_path / "site.yaml").write_text(yaml.safe_dump({"cameras": dict.fromkeys("cd", "rtsp://192.0.2.1/")}))
    return tmp_path / "site.yaml"


def live(config):
    models = json.loads(invoke("models", "list", config, "--json").stdout)["models"]
    return [model["name"] for model in models if model["live"]]


def test_promotions_stack_up_roll_back_and_are_copies(config, tmp_path, crowd):
    for name, factor in (("first", 1.01), ("second", 0.99)):
        done = invoke("models", "promote", config, altered_bundle(tmp_path / name, name, factor), "--force")
        assert done.stdout.startswith(f"promoted {name}"), done.stderr
        (tmp_path / name / "card.json").unlink()
    assert live(config) == ["second"]
    assert invoke("models", "rollback", config).stdout.startswith("rolled back to first")
    Image.fromarray(crowd.rgb).save(tmp_path / "a.png")
    assert invoke("count", "a.png", "--model", "site", cwd=tmp_path).returncode == 0
    assert invoke("models", "rollback", config).stdout.startswith("rolled back to fast")
    assert "nothing to roll back" in invoke("models", "rollback", config).stderr
    assert "nothing is promoted" in invoke("count", "a.png", "--model", "site", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"factor": 0.7}, [], "dense crowds: mean error"),
        ({"factor": 0.01}, ["--force"], "in a built-in crowd"),
        ({"int8_cpu": b"rubbish", "fp16": b"rubbish"}, ["--force"], "its graph does not run"),
    ],
)
def test_an_unsafe_or_broken_bundle_is_not_promoted(config, tmp_path, changes, options, message):
    done = invoke("models", "promote", config, altered_bundle(tmp_path / "b", "b", **changes), *options)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert ModelRegistry(tmp_path / "crowdgauge-data").promotions().live is None


def test_a_config_that_fixes_its_model_takes_no_promotion(config):
    config.write_text(config.read_text() + "model: fast\n")
    assert '"model: site"' in invoke("models", "promote", config, "fast").stderr


def test_retrain_skips_without_enough_labels_and_while_another_runs(config, frame_store, keep):
    for _ in range(6):
        keep(heads=[1, 1])
    assert "6 to learn from and 0 held out" in crowdgauge("retrain", config).stdout
    with OutcomeLog(frame_store.path.parent).lock(0):
        assert crowdgauge("retrain", config).stdout == "skipped: another retraining is running\n"


def cvat(folder, points):
    marks = lambda xy: f'<points label="head" points="{xy}"/>' * bool(xy)  # noqa: E731
    images = "".join(f'<image name="{name}">{marks(xy)}</image>' for name, xy in points.items())
    (folder / "annotations.xml").write_text(f"<annotations>{images}</annotations>")


def test_an_import_holds_out_its_last_fifth_for_good_and_takes_no_untouched_crowd_for_empty(
    config, frame_store, tmp_path, crowd
):
    (folder := tmp_path / "export").mkdir()
    for number, (rgb, _) in enumerate(thermal_frames(10), start=1):
        Image.fromarray(rgb).save(folder / f"f{number}.png")
    Image.fromarray(crowd.rgb).save(folder / "untouched.png")
    cvat(folder, {f"f{n}.png": f"{n},5" for n in range(1, 11)} | {"untouched.png": ""})
    assert "--camera" in invoke("labels", "import", config, folder).stderr
    done = invoke("labels", "import", config, folder, "--camera", "d")
    assert (done.stdout, "untouched.png: taken as unlabelled" in done.stderr) == ("10 labelled frames imported\n", True)
    cvat(folder, {f"f{n}.png": f"{n},7" for n in (9, 10)})
    invoke("labels", "import", config, folder, "--camera", "d")
    labels = frame_store.labels()
    assert [labels[frame.id].tolist() for frame in frame_store.frames() if frame.held_out] == [[[9, 7]], [[10, 7]]]
    assert len(labels) == 10


def test_frames_go_out_to_label_studio_and_their_labels_come_back(config, frame_store, keep, tmp_path):
    done, waiting = keep(heads=[4, 4]), keep(held_out=True)
    out = tmp_path / "out"
    assert invoke("labels", "export", config, out).returncode == 0
    assert json.loads((out / "labels.json").read_text())["pictures"] == {f"{done.id}.jpg": [[4, 4]]}
    mark = {"type": "keypointlabels", "value": {"x": 50, "y": 25}}
    task = {"data": {"image": f"/data/upload/1/0a1b2c3d-{waiting.id}.jpg"}, "annotations": [{"result": [mark]}]}
    untouched = {"data": {"image": f"{done.id}.jpg"}, "annotations": [{"result": []}]}
    (out / "PROJECT.JSON").write_text(json.dumps([task, untouched]))
    assert invoke("labels", "import", config, out).returncode == 0
    assert (frame_store.labels()[waiting.id].tolist(), frame_store.frames()[1].held_out) == ([[48, 16]], True)
    assert frame_store.labels()[done.id].tolist() == [[4, 4]]
    assert "not empty" in invoke("labels", "export", config, out).stderr


def test_adapt_writes_a_bundle_that_has_learned_the_site_and_downloads_nothing(tmp_path):
    need_module("torch")
    (data := tmp_path / "data").mkdir()
    *known, (unseen, heads) = thermal_frames(5)
    for number, (rgb, _) in enumerate(known):
        Image.fromarray(rgb).save(data / f"{number}.png")
    write_labels(data, {f"{number}.png": points for number, (_, points) in enumerate(known)})
    assert "not empty" in invoke("adapt", data, "--out", data).stderr
    options = ["--out", tmp_path / "our site", "--unlabelled", data, "--minutes", 0.01]
    done = crowdgauge("adapt", data, *options, env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)})
    assert done.stdout == f"{tmp_path / 'our site'}\n", done.stderr
    before, after = (
        np.abs(Counter(model).count(unseen).people - len(heads)) for model in ("fast", tmp_path / "our site")
    )
    assert after < 0.8 * before
    assert open_bundle(tmp_path / "our site").card["training"]["change_kept"] <= 0.5  # of so few labels
