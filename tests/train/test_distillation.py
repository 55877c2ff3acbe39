"""Learning from the real teacher's maps and features."""

import numpy as np
import pytest
from PIL import Image

from counting.bundle import open_bundle
from tests.support.needs import need_module

need_module("torch")

import torch  # noqa: E402

from train.checkpoint import read_groups  # noqa: E402
from train.counter_run import load_network  # noqa: E402
from train.losses import cosine_distance  # noqa: E402
from train.teacher.features import teacher_features  # noqa: E402


def test_the_teachers_features_tell_a_crowd_from_a_wall(crowd):
    rgb = crowd.rgb[200:488, 300:684].copy()
    rgb[:, 192:] = 200
    features = teacher_features(rgb).astype(np.float32)
    assert features.shape == (18, 24, 96)
    assert np.linalg.norm(features, axis=2) == pytest.approx(1, abs=0.01)
    people, wall = features[:, 2:10].reshape(-1, 96), features[:, 14:22].reshape(-1, 96)
    assert (people @ wall.T).mean() + 0.1 < min((people @ people.T).mean(), (wall @ wall.T).mean())


def test_cells_with_no_features_cost_nothing():
    features, guessed = torch.zeros(2, 1, 2, 1, 4)
    features[0, 0, 0, :3] = 1
    guessed[0, 0, 0], guessed[0, 1, 0] = torch.tensor([[1, -1, 0, 1], [0, 0, 1, 0]])
    assert cosine_distance(guessed, features).item() == (0 + 2 + 1 + 0) / 4


def test_a_counter_imitates_the_teacher_and_is_exported_without_that_head(recipe_file, trained, crowd, tmp_path):
    (tmp_path / "photos").mkdir()
    Image.fromarray(crowd.rgb[200:488, 300:684]).save(tmp_path / "photos/a.png")
    photos = {"path": "photos", "labels": "teacher", "input_pixels": 288 * 384}
    settings = {"start": "fast", "fixed_statistics": True, "frozen_through": "blocks.0", "crops": {"size": 128}}
    schedule = {"learning_rate": 4e-4, "warm_up": 0}
    losses = trained(recipe_file(12, data=[photos], imitation=1e4, export=True, schedule=schedule, **settings))
    assert np.mean(losses[-3:]) < 0.97 * np.mean(losses[:3])
    assert "imitator.layers.0.weight" in read_groups(tmp_path / "run/checkpoint.safetensors")["network"]
    assert not hasattr(load_network(open_bundle(tmp_path / "run/bundle")), "imitator")
