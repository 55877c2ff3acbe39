import copy
import json
import subprocess

import numpy as np
import pytest

from counting.bundle import SHIPPED, open_bundle
from counting.errors import InputError
from crowdgauge import Counter
from crowdgauge.config.recipes import load_stages
from tests.support.needs import ROOT, need_data, need_module
from tests.support.processes import wait_for
from tests.support.product import COMMAND, crowdgauge
from train.data.datasets import read_dataset
from train.data.sample import load_fitted
from train.recipe import Network

need_module("torch")

import torch  # noqa: E402
from torch.utils.flop_counter import FlopCounterMode  # noqa: E402

from train.checkpoint import read_groups  # noqa: E402
from train.counter_run import initial_state, load_network  # noqa: E402
from train.export import prove_parity  # noqa: E402
from train.graphs import trace  # noqa: E402
from train.networks.counter import CountingNetwork  # noqa: E402
from train.networks.depthwise import speed_up_depthwise  # noqa: E402
from train.networks.folding import fix_statistics  # noqa: E402


@pytest.fixture(scope="module")
def shipped():
    return load_network(open_bundle("fast")).eval()


def test_the_loop_learns(recipe_file, trained):
    """Against a run on the same batches that learns nothing, since batches differ more than that."""
    crops = {"size": 64, "near_head": 1, "photometric": 0}
    idle, learning = (
        trained(recipe_file(80, str(rate), crops=crops, schedule={"learning_rate": rate})) for rate in (1e-9, 0.004)
    )
    assert np.mean(learning[-30:]) < 0.8 * np.mean(idle[-30:])


def test_mixed_styles_resume_exactly_change_what_is_learned_and_stay_out_of_the_model(recipe_file, trained):
    mixed = {"frozen_through": "blocks.0", "mix_styles": 1, "start": "fast", "validate_every": 2}
    unbroken = trained(recipe_file(4, "unbroken", **mixed))
    assert trained(recipe_file(2, **mixed)) + trained(recipe_file(4, **mixed)) == pytest.approx(unbroken)
    assert trained(recipe_file(1, "plain", **mixed | {"mix_styles": 0}))[0] != pytest.approx(unbroken[0])
    average = initial_state(load_stages(recipe_file(4, **mixed))[0], torch.device("cpu")).average
    rgb = torch.stack([torch.randint(top, (64, 64, 3), dtype=torch.uint8) for top in (20, 90, 160, 255)])
    torch.testing.assert_close(average(rgb), torch.cat([average(each[None]) for each in rgb]))
    with pytest.raises(InputError, match='needs "frozen_through"'):
        load_stages(recipe_file(1, mix_styles=0.5))


@pytest.mark.parametrize("optimizer", ["muon", "adamw"])
def test_a_resumed_run_ends_where_an_unbroken_one_does(recipe_file, trained, tmp_path, optimizer):
    trained(recipe_file(6, "unbroken", schedule={"optimizer": optimizer}))
    trained(recipe_file(3, schedule={"optimizer": optimizer}))
    losses = trained(recipe_file(6, schedule={"optimizer": optimizer}))
    assert len(losses) == 3
    torch.testing.assert_close(*(read_groups(tmp_path / run / "checkpoint.safetensors") for run in ("run", "unbroken")))
    with pytest.raises(InputError, match="another recipe"):
        trained(recipe_file(9, network={"width": 16}))


def test_with_fixed_statistics_the_weights_learn_and_the_statistics_stay(recipe_file, trained, tmp_path, shipped):
    trained(recipe_file(2, start="fast", fixed_statistics=True))
    learned = read_groups(tmp_path / "run/checkpoint.safetensors")["network"]
    changed = {name.rpartition(".")[2] for name, was in shipped.state_dict().items() if not was.equal(learned[name])}
    assert changed == {"weight", "bias"}


@pytest.mark.parametrize("model", ["fast", "accurate"])
def test_fixed_statistics_give_the_served_densities_and_their_gradients(model, crowd):
    torch.manual_seed(0)
    served = CountingNetwork(load_stages(ROOT / f"train/recipes/{model}.yaml")[0].network)
    served(torch.randint(256, (2, 64, 64, 3), dtype=torch.uint8))  # which moves the statistics
    served.eval().double()
    learning = copy.deepcopy(served).train()
    fix_statistics(learning)
    rgb = torch.from_numpy(crowd.rgb[None, :64, :96].copy())
    fused = [network.fuse(rgb) for network in (served, learning)]
    torch.testing.assert_close(*fused)
    for each in fused:
        each.square().sum().backward()
    torch.testing.assert_close(*([each.grad for each in network.parameters()] for network in (served, learning)))


@pytest.mark.parametrize(("kernel", "stride"), [(3, 2), (5, 1), (5, 2), ((3, 5), (2, 1))])
@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.parametrize("bf16", [False, True])
def test_depthwise_gradients_are_pytorchs_own(kernel, stride, bias, bf16):
    torch.manual_seed(0)
    stock = torch.nn.Conv2d(6, 6, kernel, stride, (1, 2), groups=6, bias=bias)
    speed_up_depthwise(ours := copy.deepcopy(stock))
    features, found = torch.randn(2, 6, 9, 12, requires_grad=True), []
    for layer in (stock, ours):
        with torch.autocast("cpu", enabled=bf16 and layer is ours):
            output = layer(features)
        found.append(torch.autograd.grad(output.float().square().sum(), [features, *layer.parameters()]))
    assert "Depthwise" in output.grad_fn.name()
    for expected, got in zip(*found, strict=True):
        assert (got - expected).norm() < (0.02 if bf16 else 1e-5) * expected.norm()


def test_a_loss_that_is_not_finite_stops_the_run_and_spares_the_checkpoint(recipe_file, trained, tmp_path):
    trained(recipe_file(2))
    saved = (tmp_path / "run/checkpoint.safetensors").read_bytes()
    with pytest.raises(InputError, match="the loss is"):
        trained(recipe_file(30, schedule={"learning_rate": 1e30}))
    assert (tmp_path / "run/checkpoint.safetensors").read_bytes() == saved


def test_train_survives_kill_9_and_exports_a_bundle_that_counts(recipe_file, tmp_path, crowd):
    settings = {
        "start": "fast",
        "export": True,
        "checkpoint_every": 2,
        "frozen_through": "blocks.2",
        "fixed_statistics": True,  # twelve steps are too few to settle on those of four simulated crops
        "crops": {"size": 192},
    }
    recipe = recipe_file(12, schedule={"learning_rate": 1e-5}, **settings)
    with subprocess.Popen([*COMMAND, "train", recipe]) as first:
        wait_for((tmp_path / "run/checkpoint.safetensors").exists, 180, 0.02)
        first.kill()
    done = crowdgauge("train", recipe)
    assert (done.returncode, done.stdout.strip()) == (0, str(tmp_path / "run/bundle")), done.stderr
    assert "going on from step" in done.stderr
    card = json.loads((tmp_path / "run/bundle/card.json").read_text())
    assert (card["format"], card["training"]["steps"], card["validation"]["scenes"]["images"]) == (1, 12, 1)
    assert Counter(tmp_path / "run/bundle", "cpu").count(crowd.rgb).people == pytest.approx(
        len(crowd.heads_xy), rel=0.15
    )


def test_a_graph_that_counts_otherwise_fails_the_parity_proof(shipped, scenes):
    graph, samples = trace(shipped), [load_fitted(read_dataset(scenes)[0])[0]]
    assert prove_parity(shipped, {"fp16.onnx": graph.SerializeToString()}, samples)["fp16.onnx"] < 1e-4
    next(each for each in graph.graph.initializer if each.name == "decoder.2.bias").raw_data = np.float32(-9).tobytes()
    with pytest.raises(InputError, match="differ from PyTorch"):
        prove_parity(shipped, {"fp16.onnx": graph.SerializeToString()}, samples)


def test_the_shipped_graphs_weights_and_recipe_belong_together():
    bundle, [recipe] = open_bundle("fast"), load_stages(ROOT / "train/recipes/fast.yaml")
    network = load_network(bundle).eval()
    graphs = {path.name: bundle.read(path.name) for path in bundle.folder.glob("*.onnx")}
    samples = read_dataset(need_data("ShanghaiTech/part_B_final"), "val")[:3]
    assert max(prove_parity(network, graphs, [load_fitted(each)[0][:256] for each in samples]).values()) < 0.03
    assert (network.spec, bundle.card["training"]["steps"]) == (recipe.network, recipe.schedule.steps)
    with FlopCounterMode(display=False) as flops:
        network(torch.zeros(1, 256, 256, 3, dtype=torch.uint8))
    assert 12 * flops.get_total_flops() / 2e9 <= 3.1  # at 1024x768


def test_the_shipped_bundles_stay_under_10_mb():
    assert 10**6 < sum(path.stat().st_size for path in SHIPPED.glob("*/*")) < 10 * 10**6


def test_far_away_pixels_do_not_change_a_count(shipped, scenes):
    """Squeeze-and-excitation is local, so a whole frame reads as its training crops did."""
    rgb = torch.from_numpy(np.tile(load_fitted(read_dataset(scenes)[0])[0][:192], (1, 2, 1)))[None]
    with torch.no_grad():
        torch.testing.assert_close(shipped(rgb)[..., :32], shipped(rgb[:, :, :1024])[..., :32], atol=1e-5, rtol=1e-3)


def test_another_timm_backbone_fits():
    network = CountingNetwork(Network(backbone="resnet18", levels=("layer1", "layer2", "layer3"), stride=4))
    assert network(torch.zeros(2, 64, 96, 3, dtype=torch.uint8)).shape == (2, 16, 24)
    with pytest.raises(InputError, match="no module"):
        CountingNetwork(Network(backbone="resnet18"))
