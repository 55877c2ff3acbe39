"""Budgets, recipes that extend others, compiling, and what earlier releases wrote."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

from counting.bundle import open_bundle
from counting.errors import InputError
from crowdgauge import Counter
from crowdgauge.config.recipes import load_stages
from tests.support.needs import ROOT, need_module
from train.recipe import Schedule
from train.schedule import budget_spent, learning_rate_at

VERSION_1 = Path(__file__).with_name("version-1")


@pytest.mark.parametrize(
    ("budget", "step", "seconds", "spent"),
    [
        ({"steps": 200}, 50, 1e6, 0.25),
        ({"minutes": 2}, 10**6, 30, 0.25),
        ({"steps": 200, "minutes": 2}, 50, 60, 0.5),
        ({"minutes": 2, "min_steps": 40}, 10, 999, 0.25),
        ({"steps": 20, "min_steps": 40}, 30, 0, 1),
    ],
)
def test_a_budget_is_spent_by_whichever_runs_out_first(budget, step, seconds, spent):
    assert budget_spent(Schedule(**budget), step, seconds) == spent


def test_the_learning_rate_warms_up_holds_and_falls_with_the_budget():
    schedule = Schedule(minutes=1, learning_rate=2, warm_up=3, decay=0.5)
    moments = [(0, 0), (3, 0.1), (9, 0.5), (9, 0.75), (9, 1)]
    assert [learning_rate_at(schedule, *moment) for moment in moments] == [0.5, 2, 2, 1, 0]


def test_minutes_end_a_run_and_stay_spent_when_it_is_resumed(recipe_file, trained):
    need_module("torch")
    recipe = recipe_file(None, schedule={"minutes": 1e-6, "min_steps": 3})
    assert (len(trained(recipe)), len(trained(recipe))) == (3, 0)
    with pytest.raises(InputError, match='give "steps", "minutes" or both'):
        load_stages(recipe_file(None))


def test_a_recipe_takes_what_it_does_not_say_from_the_one_that_it_extends(recipe_file, tmp_path):
    [base] = load_stages(recipe_file(7))
    (tmp_path / "more").mkdir()
    (child := tmp_path / "more/child.yaml").write_text("extends: ../run.yaml\nschedule: {minutes: 3}\nbatch: 8")
    [recipe] = load_stages(child)
    assert (recipe.schedule.steps, recipe.schedule.minutes, recipe.batch, recipe.data) == (7, 3, 8, base.data)
    assert recipe.out.resolve() == base.out


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("extends: child.yaml", "names itself"),
        ("extends: [run.yaml]", "child.yaml:1: extends: expected the name"),
        ("extends: none.yaml", "none.yaml: No such file"),
        ("extends: run.yaml\ncrops: {gray: 1}", 'child.yaml:2: crops: unknown key "gray"; did you mean "grey"'),
        ("extends: run.yaml\nteacher: true", '"crops.size" to be 384'),
        ("extends: run.yaml\nteacher: true\ncrops: {size: 384}", 'no use for "start"'),
    ],
)
def test_a_bad_extension_is_explained(recipe_file, tmp_path, text, error):
    recipe_file(7)
    (tmp_path / "child.yaml").write_text(text)
    with pytest.raises(InputError, match=error):
        load_stages(tmp_path / "child.yaml")


def test_the_gpu_job_leaves_five_of_its_25_minutes_for_labelling_and_export():
    recipes = [load_stages(path)[0] for path in (ROOT / "train/recipes/gpu").glob("*.yaml")]
    assert {recipe.name for recipe in recipes} == {"fast", "accurate"}
    assert sum(recipe.schedule.minutes for recipe in recipes) <= 20
    assert all(recipe.schedule.steps is None for recipe in recipes)


def test_the_loss_compiles_as_one_graph_and_learns_the_same(recipe_file, trained, monkeypatch):
    """Without generating code, which would take minutes."""
    need_module("torch")
    import torch

    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend="eager", fullgraph=True))
    settings = {"start": "fast", "frozen_through": "blocks.0", "fixed_statistics": True, "mix_styles": 0.5}
    with torch._dynamo.config.patch(error_on_recompile=True):
        compiled = trained(recipe_file(3, "compiled", compile=True, **settings))
    assert compiled == pytest.approx(trained(recipe_file(3, **settings)), rel=0.02)


def test_a_version_1_run_resumes_with_its_own_recipe(trained, scenes, tmp_path):
    need_module("torch")
    shutil.copytree(VERSION_1, tmp_path, dirs_exist_ok=True)
    (tmp_path / "scenes").symlink_to(scenes)
    (recipe := tmp_path / "recipe.yaml").write_text(recipe.read_text().replace("steps: 3", "steps: 5"))
    [stage] = load_stages(recipe)
    assert (stage.schedule.learning_rate, stage.crops.photometric) == (0.002, 0.2)
    assert len(trained(recipe)) == 2
    assert json.loads((stage.bundle / "card.json").read_text())["training"]["steps"] == 5


@pytest.mark.parametrize("precision", ["int8", "float"])
def test_a_version_1_bundle_counts_as_it_did(crowd, precision):
    counter = Counter(VERSION_1 / "run/bundle", "cpu", precision=precision)
    assert counter.count(crowd.rgb).people == pytest.approx(227.4, rel=0.01)


def test_a_damaged_checkpoint_is_named(recipe_file, trained, tmp_path):
    need_module("torch")
    (tmp_path / "run").mkdir()
    (tmp_path / "run/checkpoint.safetensors").write_text("no")
    with pytest.raises(InputError, match=r"checkpoint\.safetensors: not a checkpoint"):
        trained(recipe_file(1))


def test_the_teacher_trains_and_its_new_weights_count(recipe_file, trained, scenes, tmp_path, monkeypatch):
    need_module("torch")
    import torch
    from safetensors import safe_open

    from counting.bundle import WEIGHTS, open_bundle
    from train.teacher.loading import load_teacher
    from train.teacher.runtime import teacher_bundle

    [shipped] = load_stages(ROOT / "train/recipes/teacher.yaml")
    settings = {"teacher": True, "start": "imagenet", "loss": shipped.loss, "crops": {"size": 384}, "batch": 2}
    settings["validation"] = {"v": {"path": str(scenes), "split": "all-val", "input_pixels": 384**2 // 2}}
    trained(recipe_file(1, export=True, schedule={"optimizer": "adamw"}, **settings))
    assert (tmp_path / "run/checkpoint.safetensors").stat().st_size < 150e6  # it has no backbone

    monkeypatch.setenv("CROWDGAUGE_TEACHER_DIR", str(tmp_path / "run/bundle"))
    made = teacher_bundle.__wrapped__()
    assert made.version != open_bundle(ROOT / "train/teacher").version
    with safe_open(made.folder / WEIGHTS, "pt") as ours, safe_open(ROOT / "train/teacher" / WEIGHTS, "pt") as theirs:
        assert ours.keys() == theirs.keys()
        assert ours.get_tensor("vit.blocks.0.attn.qkv.up").any()  # an adapter starts at zero
    assert load_teacher(made)(torch.zeros(1, 384, 384, 3)).isfinite().all()


def test_a_recipe_that_names_no_network_takes_that_of_the_model_it_starts_from(recipe_file, tmp_path):
    recipe_file(1, "first", start="fast"), recipe_file(1, "second")
    (tmp_path / "chain.yaml").write_text("stages: [first.yaml, second.yaml]")
    first, _ = load_stages(tmp_path / "chain.yaml")
    assert first.network.model_dump(mode="json") == open_bundle("fast").card["network"]


def test_a_name_that_cannot_be_used_is_explained_in_words(recipe_file):
    path = recipe_file(1)
    path.write_text(path.read_text().replace("name: tiny", "name: gare du nord"))
    with pytest.raises(InputError, match=r"name: use only letters.*no spaces"):
        load_stages(path)
