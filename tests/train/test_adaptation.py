from pathlib import Path

import numpy as np
import pytest

from counting.bundle import open_bundle
from counting.sizing import fit
from crowdgauge.simulator.extremes import from_afar
from tests.support.needs import need_module
from train.data.sample import NO_HEADS, Sample
from train.data.scenes import Scenes

need_module("torch")

import torch  # noqa: E402

from train import adaptation  # noqa: E402
from train.counter_run import load_network  # noqa: E402
from train.interpolation import interpolate_weights  # noqa: E402


def test_the_frames_that_steer_come_from_all_over_the_set_and_are_not_learned(monkeypatch):
    monkeypatch.setattr(adaptation, "load_fitted", lambda sample: (int(sample.picture.name), NO_HEADS))
    learned, steering = adaptation._split([Sample(Path(str(number)), NO_HEADS) for number in range(30)])
    spared = [number for number, _ in steering]
    assert spared == [8, 9, 18, 19, 28, 29]
    assert sorted([int(sample.picture.name) for sample in learned] + spared) == list(range(30))


class ByKind(torch.nn.Module):
    """Counts a picture whose pixels are all n as its nth weight."""

    def __init__(self, *people):
        super().__init__()
        self.people = torch.nn.Parameter(torch.tensor(people, dtype=torch.float32))

    def forward(self, rgb):
        return self.people[rgb[..., 0].long()]


@pytest.mark.parametrize(
    ("people", "kept"),
    [((101, 1200, 0.3), 1), ((94, 1000, 0), 0.5), ((106, 1000, 0), 0.7), ((100, 920, 0), 0.3), ((100, 1000, 0.5), 0.7)],
    ids=["unharmed", "near crowds low", "near crowds high", "distant crowds low", "false positives"],
)
def test_weights_go_back_until_other_scenes_read_as_they_did(people, kept):
    checks = Scenes(*([np.full((1, 1, 3), kind, np.uint8)] for kind in range(3)))
    base, network = ByKind(100, 1000, 0), ByKind(*people)
    assert interpolate_weights(network, base, checks) == kept
    torch.testing.assert_close(network.people, base.people.lerp(ByKind(*people).people, kept))


def test_no_more_of_a_harmless_change_is_kept_than_is_allowed():
    checks = Scenes(*([np.full((1, 1, 3), kind, np.uint8)] for kind in range(3)))
    network = ByKind(102, 1000, 0)
    assert interpolate_weights(network, ByKind(100, 1000, 0), checks, most=0.5) == 0.5
    assert network.people.tolist() == [101, 1000, 0]


def test_a_distant_crowd_is_far_denser_than_the_hall_that_it_is_made_of(crowd):
    network = load_network(open_bundle("fast")).eval().requires_grad_(False)
    near, far = (network(torch.from_numpy(rgb)[None]).mean() for rgb in (fit(crowd.rgb), from_afar(crowd.rgb, 0.33)))
    assert far > 4 * near
