from itertools import islice, product

import av
import cv2
import numpy as np
import pytest

from benchmarks import spoilings
from counting.pictures import read_picture
from counting.sizing import Size, fit
from crowdgauge.simulator.clip import CameraKind, write_clip
from crowdgauge.simulator.pinhole import PinholeCamera
from ingest.camera_shift import CameraShiftDetector
from ingest.edges import thumbnail
from ingest.errors import Fault
from ingest.freeze import FROZEN_AFTER_S, FreezeDetector
from ingest.health import camera_fault, picture_fault
from tests.support.cameras import LENS, noisy, scene
from tests.support.needs import need_data, need_footage


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def footage():
    with av.open(str(need_footage())) as container:
        return [frame.to_ndarray(format="rgb24") for frame in islice(container.decode(video=0), 0, 400, 20)]


def with_clock(rgb):
    return cv2.putText(rgb.copy(), "2027-01-02 12:00:00", (20, 40), 0, 0.8, (255, 255, 255), 2)


def infrared(rgb):
    return np.repeat((255 * (rgb[..., :1] / 255) ** 0.5 * 0.7).astype(np.uint8), 3, axis=2)


@pytest.mark.parametrize("clock", [lambda rgb: rgb, with_clock])
@pytest.mark.parametrize(
    ("spoil", "faults"),
    [
        (np.zeros_like, {Fault.DARK}),
        (lambda rgb: rgb // 16, {Fault.DARK}),
        (lambda rgb: np.full_like(rgb, 255), {Fault.COVERED}),
        (lambda rgb: np.full_like(rgb, 120), {Fault.COVERED}),
        (lambda rgb: cv2.resize(cv2.resize(rgb, (2, 2)), rgb.shape[1::-1]), {Fault.COVERED, Fault.BLURRED}),
        (lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 10), {Fault.BLURRED}),
        (lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 4.8), {Fault.BLURRED}),
        (lambda rgb: (0.13 * rgb + 150).astype(np.uint8), {Fault.HAZY}),
    ],
)
def test_a_spoilt_picture_is_unusable(crowd, rng, spoil, faults, clock):
    assert picture_fault(thumbnail(clock(noisy(spoil(crowd.rgb), rng, 2)))) in faults


@pytest.mark.parametrize("change", [lambda rgb: rgb, lambda rgb: rgb // 4, infrared, lambda rgb: cv2.blur(rgb, (4, 4))])
def test_dim_grey_or_soft_pictures_are_usable(crowd, empty_hall, change):
    assert [picture_fault(thumbnail(change(view.rgb))) for view in (crowd, empty_hall, scene(900))] == [None] * 3


@pytest.mark.parametrize(
    "folder", ["ShanghaiTech/part_A_final/train_data/images", "Mall/frames", "Beijing-BRT/train/frame", "UCF_CC_50"]
)
def test_no_real_crowd_is_called_unusable(folder):
    pictures = sorted(need_data(folder).glob("*.jpg"))[::3]
    assert [path.name for path in pictures if picture_fault(thumbnail(fit(read_picture(path))))] == []


@pytest.mark.parametrize("card", [spoilings.colour_bars, spoilings.no_signal])
@pytest.mark.parametrize("strength", [0, 1])
def test_a_test_card_is_no_view(empty_hall, rng, card, strength):
    assert camera_fault(thumbnail(with_clock(noisy(card(empty_hall.rgb, strength, 0), rng, 1))), 0) is Fault.COVERED
    assert [camera_fault(thumbnail(empty_hall.rgb // dimmer), 0) for dimmer in (1, 2, 4)] == [None] * 3


def frozen_after(pictures, people, keyframe_every=1):
    """The people stand in the middle of the picture."""
    detector, density = FreezeDetector(), np.pad(np.full((12, 20), people / 240, np.float32), ((12, 12), (22, 22)))
    still = (
        detector.still_for_s(thumbnail(rgb), density, n // keyframe_every, 2 * n) for n, rgb in enumerate(pictures)
    )
    return next((2 * n for n, seconds in enumerate(still) if seconds >= FROZEN_AFTER_S), None)


CORNER, MIDDLE = (0.03, 0.06), (0.3, 0.5)


@pytest.mark.parametrize(
    ("codec", "people", "clock_at"),
    [*product(["h264"], [0, 100], [CORNER, MIDDLE]), ("hevc", 0, CORNER), ("hevc", 100, MIDDLE)],
)
def test_a_picture_that_freezes_under_a_running_clock_is_frozen(
    tmp_path, crowd, empty_hall, rng, people, clock_at, codec
):
    rgb = cv2.resize((crowd if people else empty_hall).rgb, (512, 288), interpolation=cv2.INTER_AREA)
    live = [noisy(np.roll(rgb, n // 3 % 2 * 2 * bool(people), axis=1), rng, 1.5) for n in range(60)]
    frames = (spoilings.with_clock(each, 2 * n / 3, clock_at) for n, each in enumerate(live + live[-1:] * 75))
    write_clip(clip := tmp_path / "c.mkv", frames, CameraKind(Size(512, 288), codec, gop_s=1, mbps=0.9, fps=3))
    with av.open(str(clip)) as container:
        keyframes = (each.to_ndarray(format="rgb24") for each in container.decode(video=0) if each.key_frame)
        assert 66 <= frozen_after(keyframes, people) <= 80


def test_a_repeated_picture_is_frozen_even_if_empty(empty_hall):
    assert frozen_after([empty_hall.rgb] * 30, people=0) == 30


def test_a_frozen_crowd_that_is_encoded_afresh_is_frozen(crowd, rng):
    assert frozen_after((noisy(crowd.rgb, rng, 1) for _ in range(20)), people=100) == 30


def test_an_empty_still_hall_is_not_frozen(empty_hall, rng):
    assert frozen_after((noisy(empty_hall.rgb, rng, 1) for _ in range(25)), people=0.4) is None
    assert frozen_after([empty_hall.rgb] * 50, people=0.4, keyframe_every=60) is None  # a smart codec skips every block


def test_a_crowd_that_only_sways_is_not_frozen(crowd):
    assert frozen_after((np.roll(crowd.rgb, n % 2 * 2, axis=1) for n in range(30)), people=100) is None


def moved(before, after, people=30):
    aim = CameraShiftDetector()
    for n, rgb in enumerate([*before, *after]):
        aim.see(rgb, thumbnail(rgb), people, 2.0 * n + 1)
    return aim.moved


def panned(rgb, share):
    return cv2.warpAffine(
        rgb, np.array([[1, 0, share * rgb.shape[1]], [0, 1, 0.0]]), rgb.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
    )


@pytest.mark.parametrize(("share", "verdict"), [(0, False), (0.01, False), (0.05, True), (0.2, True)])
def test_real_footage_has_moved_when_it_is_shifted(footage, share, verdict):
    assert moved(footage[:10], [panned(rgb, share) for rgb in footage[10:]]) is verdict


@pytest.mark.parametrize("looks_at", [(10.7, 15), (11.5, 15), (13, 15), (10, 13), (10, 17)])
def test_a_camera_that_is_turned_or_tilted_has_moved(looks_at):
    assert moved([scene(10).rgb] * 5, [scene(14, pinhole=PinholeCamera(LENS.position, looks_at)).rgb] * 10)


@pytest.mark.parametrize(("degrees", "zoom"), [(8, 1), (0, 1.25)])
def test_a_camera_that_is_rolled_or_zoomed_has_moved(footage, degrees, zoom):
    change = cv2.getRotationMatrix2D((384, 288), degrees, zoom)
    assert moved(footage[:10], [cv2.warpAffine(rgb, change, (768, 576)) for rgb in footage[10:]])


def test_a_camera_that_turns_back_resumes(footage):
    assert not moved(footage[:10], [panned(rgb, 0.2) for rgb in footage[10:]] + footage[:3])


def test_a_camera_that_faces_something_else_has_moved(footage, empty_hall):
    assert moved(footage[:10], [empty_hall.rgb] * 160, people=0)


def test_a_packed_crowd_is_not_a_move(empty_hall):
    assert not moved([empty_hall.rgb] * 5, [scene(900).rgb] * 120, people=500)


def test_the_switch_to_infrared_is_not_a_move(footage):
    assert not moved(footage[:10], [infrared(rgb) for rgb in footage[10:]] * 12, people=3)


def test_a_train_that_arrives_and_stands_is_not_a_move(footage):
    def with_train(rgb, travelled):
        windows = (np.arange(rgb.shape[1]) + travelled) % 110 < 70
        rgb = rgb.copy()
        rgb[40:440] = (190, 40, 40)
        rgb[140:280, windows] = 20
        return rgb

    assert not moved(footage[:10], [with_train(footage[n % 20], 37 * min(n, 6)) for n in range(120)], people=3)


def test_a_day_in_a_real_mall_is_not_a_move():
    assert not moved([], map(read_picture, sorted(need_data("Mall/frames").glob("*.jpg"))))
