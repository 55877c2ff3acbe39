import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from counting.pictures import read_picture
from counting.sizing import fit
from tests.support.needs import need_data, need_module
from train.data.datasets import read_dataset
from train.data.placement import nested_boxes, place_crop
from train.data.sample import NO_HEADS, Sample
from train.recipe import Crops

need_module("torch")

import torch  # noqa: E402

from train.augmentation import camera, colour  # noqa: E402
from train.augmentation.crops import random_crops  # noqa: E402
from train.augmentation.occlusion import hidden_parts, occlude  # noqa: E402
from train.augmentation.randomness import Randomness  # noqa: E402
from train.augmentation.warping import resize_box, to_bytes, warp  # noqa: E402
from train.picture_store import PictureStore, hold  # noqa: E402

CPU = torch.device("cpu")
SEEDS = st.integers(0, 10**6)
EVERY_CHANGE = dict.fromkeys(("photometric", "grey", "recolour", "sharpen", "skew", "shade", "hair", "scenery"), 0.6)


def crop_of(rgb, heads, crops, zooms, seed):
    picture = hold(rgb, np.array(heads, np.float32), CPU)
    placement = place_crop(picture.layout, crops, zooms, np.random.default_rng(seed))
    return warp([picture.rgb], [placement])[0].numpy(), placement.heads_inside(picture.layout.heads_xy)


@given(SEEDS, st.sampled_from([Crops(), Crops(skew=1), Crops(any_angle=1), Crops(sliding=True)]))
def test_heads_follow_the_picture_through_zoom_rotation_skew_and_flip(seed, crops):
    rgb = np.zeros((300, 400, 3), np.uint8)
    rgb[116:124, 256:264] = 255
    crop, heads = crop_of(rgb, [[260, 120]], crops, (0.7, 1.5), seed)
    for x, y in heads[((heads > 12) & (heads < 244)).all(axis=1)]:
        rows, columns = np.indices(crop.shape[1:]) + 0.5
        assert [np.average(axis, weights=crop[0]) for axis in (columns, rows)] == pytest.approx([x, y], abs=0.2)


def test_crops_keep_more_of_their_pictures_detail_than_bilinear_sampling_does():
    """A network that learns from softer ones reads whole frames high."""
    rgb = fit(read_picture(need_data("ShanghaiTech/part_B_final/train_data/images/IMG_1.jpg")), 512 * 384)

    def detail(crops):
        made = (crop_of(rgb, NO_HEADS, crops, (0.95, 1.05), seed)[0][0] for seed in range(60))
        return np.mean([np.abs(cv2.Laplacian(crop, cv2.CV_32F)).mean() for crop in made])

    plain = {"size": 192, "tilt_degrees": 0}
    whole_pixels, bilinear, mixed = (detail(Crops(**plain, **each)) for each in ({"sliding": True}, {"bicubic": 0}, {}))
    assert abs(mixed - whole_pixels) < 0.7 * (whole_pixels - bilinear)


@given(SEEDS)
def test_the_teachers_maps_follow_a_mirrored_picture_and_keep_their_people(tmp_path_factory, seed):
    """Each white square is one person, and has the features 1."""
    cells = np.zeros((16, 24), np.float32)
    cells[4:8, 10:14] = 1
    Image.fromarray(np.kron(cells, np.full((8, 8), 255)).astype(np.uint8)).save(
        path := tmp_path_factory.getbasetemp() / "square.png"
    )
    features = cells[::2, ::2, None].astype(np.float16)
    sample = Sample(path, NO_HEADS, input_pixels=128 * 192, teacher_density=cells / 16, teacher_features=features)
    crops, zoom = Crops(size=256, any_angle=1, skew=1, photometric=0), 0.6 + seed % 10 / 10
    crop = random_crops([(PictureStore(CPU).labelled(sample), (zoom, zoom))], crops, 8, Randomness([seed], CPU))
    white = crop["rgb"][..., 0] / 255
    assert crop["density"].sum().item() == pytest.approx(white.sum().item() / (32 * zoom) ** 2, rel=0.06)
    for warped in (crop["density"], crop["features"]):
        pooled = torch.nn.functional.adaptive_avg_pool2d(white, warped.shape[-1])
        assert torch.cosine_similarity(pooled.flatten(), warped.flatten(), dim=0) > 0.9


def test_a_crop_that_nothing_changes_has_the_pictures_own_pixels():
    rgb = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    crop, _ = crop_of(rgb, NO_HEADS, Crops(size=64, sliding=True), (1, 1), seed=0)
    assert np.array_equal(to_bytes(torch.from_numpy(crop)[None])[0], rgb)


@given(SEEDS)
def test_a_crop_near_clutter_shows_the_detail_that_is_not_people(seed):
    rgb = np.zeros((320, 640, 3), np.uint8)
    rgb[192:256, 64:128, 0] = rgb[64:128, 512:576, 1] = np.random.default_rng(seed).integers(2, size=(64, 64)) * 255
    crop, kept = crop_of(rgb, [[530, 80], [560, 110]], Crops(size=128, near_head=0, near_clutter=1), (1, 1), seed)
    assert (crop[0].any(), crop[1].any(), len(kept)) == (True, False, 0)


@given(SEEDS)
def test_each_ranked_crop_lies_inside_the_one_before(seed):
    coordinates = torch.from_numpy(np.dstack([*np.indices((160, 240)), np.zeros((160, 240))]).astype(np.uint8))
    boxes = nested_boxes(np.array([240, 160]), np.random.default_rng(seed))
    crops = to_bytes(torch.stack([resize_box(coordinates, box, 64) for box in boxes])).numpy()[..., :2].astype(int)
    low, high = crops.min(axis=(1, 2)), crops.max(axis=(1, 2))
    assert (np.diff(low, axis=0) > 0).all() and (np.diff(high, axis=0) < 0).all()
    assert (high - low)[1:] / (high - low)[:-1] == pytest.approx(np.full((4, 2), 0.75), abs=0.04)


@given(SEEDS)
def test_an_occluder_takes_away_exactly_the_people_whom_it_hides(seed):
    crowd = torch.ones(2, 3, 128, 128)
    hidden = hidden_parts(2, 128, Randomness([seed], CPU))
    rgb, density = (occlude(each, torch.zeros_like(each), hidden) for each in (crowd, torch.ones(2, 1, 16, 16)))
    torch.testing.assert_close(density, torch.nn.functional.avg_pool2d(rgb[:, :1], 8))
    assert 0.25 < density.mean() < 0.95


@given(SEEDS)
def test_false_colours_leave_grey_grey_and_a_head_where_it_was(seed):
    rgb = torch.full((1, 3, 64, 64), 0.86)
    rgb[..., 20:30, 40:50] = 0.08
    changed = colour.recolour(rgb, Randomness([seed], CPU))[0]
    assert (changed - changed[0]).abs().max() < 0.01
    assert torch.equal(changed[0] < 0.5, rgb[0, 0] < 0.5)


def test_some_dark_heads_turn_pale_and_light_ground_does_not():
    rgb = torch.full((2, 3, 128, 128), 0.7)
    rgb[..., 16::16, 16::16] = 0.04
    changed = colour.lighten_hair(rgb, Randomness([0], CPU)) > rgb
    assert 0.1 < changed[rgb < 0.5].float().mean() < 0.6
    assert not changed[rgb > 0.5].any()


@pytest.mark.parametrize("seed", range(3))
def test_a_poor_camera_loses_detail_and_moves_nothing(seed):
    rgb = torch.full((8, 3, 64, 64), 0.2)
    rgb[..., 16:32, 32:48] = 0.8
    degraded = camera.degrade(rgb, Randomness([seed], CPU))
    assert 0.002 < (degraded - rgb).abs().mean() < 0.05
    assert (degraded[..., 18:30, 34:46].mean((1, 2, 3)) > 0.72).all()


def test_every_change_stays_on_the_pictures_device_and_never_reads_from_it(crowd, monkeypatch):
    """Tensors on PyTorch's meta device have no values, and cannot be mixed with the CPU's. It stands in for a GPU."""
    meta, on_host = torch.device("meta"), torch.Generator
    monkeypatch.setattr(torch, "Generator", lambda _: on_host())
    pictures = [(hold(crowd.rgb, heads, meta), (1, 2)) for heads in (crowd.heads_xy[:5], NO_HEADS)] * 8
    crops = Crops(size=64, stripes=0.6, **EVERY_CHANGE)
    rgb, density = random_crops(pictures, crops, 8, Randomness([0], meta)).values()
    assert (rgb.device, rgb.shape, density.device, density.shape) == (meta, (16, 64, 64, 3), meta, (16, 8, 8))


def test_the_store_holds_no_more_than_its_bytes_and_still_gives_every_picture(scenes):
    samples, store = read_dataset(scenes, "all")[:3], PictureStore(CPU, max_gb=0.005)
    first, again = ([store.labelled(sample) for sample in samples] for _ in range(2))
    assert [one is other for one, other in zip(first, again, strict=True)] == [True, True, False]
    assert store.held_bytes <= 5e6 and torch.equal(first[2].rgb, again[2].rgb)
