"""The papers' networks, losses and schedules."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from counting.runtimes.cpu import CpuRuntime, Graph
from crowdgauge.config.recipes import load_stages
from crowdgauge.video_reader import FileVideoReader
from tests.support.clips import numbered_clip
from tests.support.needs import ROOT, need_module
from tests.support.processes import free_port
from train.data.datasets import read_dataset
from train.data.sample import load_fitted
from train.recipe import Network

need_module("torch")

import torch  # noqa: E402

from train import losses  # noqa: E402
from train.checkpoint import read_groups  # noqa: E402
from train.graphs import to_fp16, trace  # noqa: E402
from train.int8 import Quantiser, round_keeping_sums  # noqa: E402
from train.networks.counter import CountingNetwork  # noqa: E402
from train.objective import ranking_term  # noqa: E402
from train.optimizers import ConvMuon  # noqa: E402
from train.recipe_batches import RecipeBatches  # noqa: E402
from train.schedule import learning_rate_at  # noqa: E402

RECIPES = ROOT / "train/recipes"


@pytest.mark.parametrize("path", sorted(RECIPES.rglob("*.yaml")), ids=lambda path: str(path.relative_to(RECIPES)))
def test_every_recipe_is_valid_and_writes_under_runs(path):
    assert all(stage.out.resolve().is_relative_to((ROOT / "runs").resolve()) for stage in load_stages(path))


@pytest.mark.parametrize(("fusion", "stride", "fused"), [("awf", 4, (512, 16, 16)), ("buf", 16, (2048, 4, 4))])
def test_the_papers_shapes_at_a_quarter_of_its_size(fusion, stride, fused):
    [recipe] = load_stages(RECIPES / "papers/awf-resnet50.yaml")
    network = CountingNetwork(recipe.network.model_copy(update={"fusion": fusion, "stride": stride})).eval()
    levels = network.backbone(torch.zeros(1, 3, 64, 64))
    assert [level.shape[1:] for level in levels] == [(512, 16, 16), (1024, 8, 8), (2048, 4, 4)]
    assert network.levels(levels).shape[1:] == fused
    assert [learning_rate_at(recipe.schedule, step, 0) for step in (0, 5800)] == pytest.approx([1e-4, 0.95e-4])


@pytest.mark.parametrize(
    "spec",
    [
        {"fusion": "buf", "stride": 32},
        {
            "backbone": "vgg11",
            "levels": ("features.4", "features.7", "features.12"),
            "fusion": "none",
            "decoder": "3x3",
            "stride": 8,
        },
    ],
)
def test_other_networks_export_and_count_as_they_do_in_pytorch(spec, crowd):
    torch.manual_seed(0)
    network, frames = (
        CountingNetwork(Network(**spec)),
        np.stack([crowd.rgb[200:296, x : x + 128] for x in (100, 400, 700)]),
    )
    with torch.no_grad():
        for _ in range(20):  # batch normalisation needs its statistics
            network(torch.from_numpy(frames))
        expected = network.eval()(torch.from_numpy(frames)).sum((1, 2)).tolist()
    graph = trace(network)
    for exported in (to_fp16(graph), Quantiser(graph, frames).write(allow_unsigned=True)):
        counted = [density.sum() for density in CpuRuntime(Graph(exported.SerializeToString), "test").density(frames)]
        assert counted == pytest.approx(expected, rel=0.03)


@given(st.integers(0, 10**6), st.sampled_from([1, 3, 7]))
def test_rounding_moves_no_weight_by_a_level_and_no_window_by_over_half(seed, side):
    kernel = np.random.default_rng(seed).uniform(-63, 63, (4, 3, side, side)).astype(np.float32)
    error = round_keeping_sums(kernel) - kernel
    assert np.abs(error).max() < 1 and np.abs(error.sum(axis=(2, 3))).max() < 0.501


@pytest.mark.parametrize("shape", [(32, 8, 3, 3), (48, 16, 1, 1)])
def test_muon_takes_a_step_of_about_the_same_size_in_every_direction(shape):
    torch.manual_seed(0)
    kernel = torch.zeros(shape)
    kernel.grad = torch.randn(shape) * torch.logspace(-1, 0, shape[0])[:, None, None, None]
    ConvMuon([kernel], lr=1, weight_decay=0).step()
    sizes = torch.linalg.svdvals(kernel.flatten(1))
    assert sizes.max() < 2 * sizes.min() and (kernel * kernel.grad).sum() < 0


def test_the_consistency_loss_by_hand():
    density, target = torch.zeros(1, 4, 4), torch.zeros(1, 4, 4)
    density[0, 0, 0], target[0, 3, 3] = 0.01, 0.01  # the right count in the wrong place, 1 each once scaled
    assert losses.euclidean(density, target).item() == pytest.approx(2 / 16)
    assert losses.consistency(density, target).item() == pytest.approx(2 / 16 + 100 * (0 + 0.5 / 4 + 2 / 16))


@pytest.mark.parametrize("loss", [losses.poisson, losses.weighted_poisson])
def test_a_poisson_loss_does_not_read_a_doubtful_crowd_low(loss):
    """Each crop is equally likely to hold none or forty, so the best guess is twenty."""
    targets = torch.stack([torch.zeros(16, 16), torch.full((16, 16), 40 / 256)])
    slopes = []
    for people in (19, 21):
        guess = torch.full((16, 16), people / 256, requires_grad=True)
        slopes.append(torch.autograd.grad(loss(guess.expand(2, -1, -1), targets).sum(), guess)[0].sum())
    assert slopes[0] < 0 < slopes[1]
    assert loss(targets, targets).tolist() == pytest.approx([0, 0], abs=1e-3)


@given(st.lists(st.lists(st.integers(0, 9), min_size=5, max_size=5), min_size=1, max_size=5))
def test_the_hinge_is_the_sum_over_all_pairs(rows):
    by_hand = sum(max(0, row[inner] - row[outer]) for row in rows for inner in range(5) for outer in range(inner))
    assert losses.ranking(torch.tensor(rows, dtype=torch.float32)).item() == by_hand


def test_ssim_is_one_for_a_picture_and_itself_and_falls_with_noise():
    torch.manual_seed(0)
    picture, noise = torch.rand(2, 1, 3, 32, 32) - 0.5
    assert losses.ssim(picture, picture).item() == pytest.approx(1)
    assert (
        1
        > losses.ssim(picture, picture + noise / 4)
        > losses.ssim(picture, picture + noise)
        > abs(losses.ssim(picture, noise))
    )


def ranked(scenes, schedule):
    return {
        "pictures": [{"path": str(scenes), "split": "all"}],
        "schedule": schedule,
        "size": 64,
        "batch": 2,
        "alternate_every": 2,
    }


@pytest.mark.parametrize(("schedule", "kinds"), [("joint", "BBBBB"), ("alternate", "LRRLL"), ("only", "RRRRR")])
def test_the_ranking_schedules(recipe_file, scenes, schedule, kinds):
    [recipe] = load_stages(
        recipe_file(5, ranking=ranked(scenes, schedule), **({"data": []} if schedule == "only" else {}))
    )
    batches = RecipeBatches(recipe, torch.device("cpu"), FileVideoReader())
    assert "".join(" LRB"[("rgb" in batches(step)) + 2 * ("nested" in batches(step))] for step in range(5)) == kinds


def test_ranked_crops_leave_the_batch_statistics_to_the_labelled_ones(recipe_file, trained, scenes, tmp_path):
    trained(recipe_file(1, "plain"))
    trained(recipe_file(1, "ranked", ranking=ranked(scenes, "joint")))
    plain, with_ranking = (
        {name: each for name, each in read_groups(path)["network"].items() if "running" in name}
        for path in (tmp_path / run / "checkpoint.safetensors" for run in ("plain", "ranked"))
    )
    assert plain
    torch.testing.assert_close(plain, with_ranking)


def test_a_chain_hands_its_weights_on_and_resumes_in_the_middle(recipe_file, trained, scenes, tmp_path):
    def weights(stage):
        return read_groups(tmp_path / stage / "checkpoint.safetensors")["average"]["decoder.0.weight"]

    rank = recipe_file(2, "rank", data=[], ranking=ranked(scenes, "only"), seed=1)
    recipe_file(
        2, "tune", schedule={"learning_rate": 1e-9}, ranking=ranked(scenes, "joint"), loss="consistency", tile=512
    )
    (tmp_path / "chain.yaml").write_text("stages: [rank.yaml, tune.yaml]")
    trained(rank)
    assert len(trained(tmp_path / "chain.yaml")) == 2
    torch.testing.assert_close(weights("tune"), weights("rank"))


def test_cross_validation_scores_each_picture_once(recipe_file, trained, scenes, tmp_path):
    data = {
        "data": [{"path": str(scenes), "split": "without-fold-{fold}"}],
        "validation": {"v": {"path": str(scenes), "split": "fold-{fold}"}},
    }
    trained(recipe_file(1, cross_validate=True, crops={"size": 64, "sliding": True}, **data))
    folds = [json.loads(path.read_text())["v"] for path in tmp_path.glob("run/fold-*/scores.json")]
    assert sum(fold["images"] for fold in folds) == len(read_dataset(scenes, "train"))
    assert json.loads((tmp_path / "run/scores.json").read_text())["v"]["mae"] == pytest.approx(
        np.mean([fold["mae"] for fold in folds])
    )


def test_se_cyclegan_learns_and_writes_a_set_that_a_counter_trains_on(recipe_file, trained, scenes, tmp_path):
    synthetic = {"path": str(scenes), "split": "all", "every": 5}
    translate = {
        "synthetic": synthetic,
        "real": [{"path": str(numbered_clip(tmp_path / "c.mp4", 25))}],
        "width": 4,
        "residuals": 1,
        "size": 64,
    }
    gan = {
        "name": "gan",
        "out": "gan",
        "translate": translate,
        "threads": 1,
        "schedule": {"steps": 40, "learning_rate": 0.003, "warm_up": 0},
    }
    (tmp_path / "gan.yaml").write_text(yaml.safe_dump(gan))
    recipe_file(1, data=[{"path": "gan/translated"}])
    (tmp_path / "chain.yaml").write_text("stages: [gan.yaml, run.yaml]")
    steps = trained(tmp_path / "chain.yaml")
    assert (len(steps), np.mean(steps[30:40]) < np.mean(steps[:10])) == (41, True)
    for made, source in zip(read_dataset(tmp_path / "gan/translated"), read_dataset(scenes, "all")[::5], strict=True):
        assert made.heads_xy == pytest.approx(source.heads_xy * (1184 / 1024, 672 / 576), abs=0.2)
        brightness = [load_fitted(each)[0].mean(axis=2).ravel() for each in (made, source)]
        assert np.corrcoef(brightness)[0, 1] > 0.3  # it is no negative


def test_two_processes_learn_from_both_their_batches(recipe_file, trained, tmp_path):
    trained(recipe_file(2, "alone"))
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(
        [*launch, "-m", "crowdgauge", "train", recipe_file(2)],
        capture_output=True,
        text=True,
        env=environment,
        check=False,
    )
    assert (done.returncode, done.stdout.split()) == (0, [str(tmp_path / "run/scores.json")]), done.stderr
    alone, together = (read_groups(tmp_path / run / "checkpoint.safetensors")["network"] for run in ("alone", "run"))
    assert not torch.equal(alone["decoder.0.weight"], together["decoder.0.weight"])


def test_ranking_alone_is_held_to_its_anchor_and_gains_nothing_by_counting_nobody():
    class Flat(torch.nn.Module):
        def __init__(self, people):
            super().__init__()
            self.people = people

        def forward(self, rgb):
            return torch.full((len(rgb), 8, 8), self.people)

    batch = {"nested": torch.zeros(1, 5, 64, 64, 3)}
    steady, collapsed = (ranking_term(Flat(people), 1000, Flat(0.1))(batch)["loss"] for people in (0.1, 1e-4))
    assert (steady.item(), collapsed > 10) == (pytest.approx(0, abs=1e-3), True)
