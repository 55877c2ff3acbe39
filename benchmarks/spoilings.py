"""What can happen to a camera's picture: spoilings that hide people, and harmless changes that do not.

Each takes the picture, a strength from 0 to 1, and the seconds since it began.
"""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np

from counting.pictures import from_jpeg, to_jpeg
from counting.sizing import Rgb, Size, resize

Change = Callable[[Rgb, float, float], Rgb]
BARS = [(191, 191, 191), (191, 191, 0), (0, 191, 191), (0, 191, 0), (191, 0, 191), (191, 0, 0), (0, 0, 191)]


def between(mild: float, severe: float, strength: float) -> float:
    return mild * (severe / mild) ** strength


def pixels(rgb: Rgb, at_640: float) -> float:
    return at_640 * max(rgb.shape) / 640


@lru_cache(64)
def clouds(shape: tuple[int, int], grain: int, seed: int, channels: int = 1) -> np.ndarray:
    """Smooth noise of unit spread."""
    cells = (max(shape[0] // grain, 2), max(shape[1] // grain, 2), channels)
    coarse = np.random.default_rng(seed).standard_normal(cells, np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def with_noise(rgb: Rgb, level: float, seconds: float) -> Rgb:
    noise = clouds(rgb.shape[:2], 1, round(2 * seconds) % 7)
    return cv2.add(rgb, cv2.merge([level * noise] * 3), dtype=cv2.CV_8U)


def with_clock(rgb: Rgb, seconds: float, at: tuple[float, float] = (0.03, 0.06)) -> Rgb:
    text = f"2027-01-02 12:{int(seconds) // 60 % 60:02}:{int(seconds) % 60:02}"
    corner = (round(at[0] * rgb.shape[1]), round(at[1] * rgb.shape[0]))
    return cv2.putText(rgb.copy(), text, corner, 0, rgb.shape[1] / 1100, (255, 255, 255), 2)


def blend(rgb: Rgb, other: Rgb | int, opacity: np.ndarray) -> Rgb:
    opacity = np.broadcast_to(np.clip(opacity, 0, 1), rgb.shape[:2]).astype(np.float32)
    return cv2.blendLinear(np.full_like(rgb, other), rgb, opacity, 1 - opacity)


def top_part(rgb: Rgb, share: float) -> np.ndarray:
    return (np.arange(len(rgb)) < share * len(rgb))[:, None]


def poster(rgb: Rgb) -> Rgb:
    """Sharp shapes of many colours."""
    shapes = clouds(rgb.shape[:2], round(pixels(rgb, 30)), 5, 3)
    return np.where(shapes > 0, 200, 50).astype(np.uint8)


def cover_top(rgb: Rgb, strength: float, _: float) -> Rgb:
    return blend(rgb, 40, top_part(rgb, between(0.3, 0.8, strength)))


def cover_side(rgb: Rgb, strength: float, _: float) -> Rgb:
    """In the picture's own mean colour."""
    hidden = np.arange(rgb.shape[1]) > (1 - between(0.4, 0.8, strength)) * rgb.shape[1]
    return blend(rgb, round(rgb[::16, ::16].mean()), hidden)


def cover_middle(rgb: Rgb, strength: float, _: float) -> Rgb:
    height, width = rgb.shape[:2]
    reach = between(0.22, 0.45, strength)
    axes = (round(reach * width), round(reach * height))
    return cv2.ellipse(rgb.copy(), (width // 2, round(0.42 * height)), axes, 0, 0, 360, (150, 120, 90), -1)


def banner(rgb: Rgb, strength: float, _: float) -> Rgb:
    return blend(rgb, poster(rgb), top_part(rgb, between(0.35, 0.8, strength)))


def smoke(rgb: Rgb, strength: float, seconds: float) -> Rgb:
    billows = np.roll(clouds(rgb.shape[:2], round(pixels(rgb, 70)), 1), round(6 * seconds), axis=1)
    depth = np.clip(5 * (0.7 - np.linspace(0, 1, len(rgb))), 0, 1)[:, None]
    return blend(rgb, 165, depth * (between(0.65, 0.95, strength) + 0.08 * billows))


def fog(rgb: Rgb, strength: float, _: float) -> Rgb:
    contrast = between(0.4, 0.1, strength)
    return cv2.convertScaleAbs(rgb, alpha=contrast, beta=175 * (1 - contrast))


def creeping_fog(rgb: Rgb, strength: float, seconds: float) -> Rgb:
    contrast = between(0.3, 0.1, strength) ** min(seconds / 40, 1)
    return cv2.convertScaleAbs(rgb, alpha=contrast, beta=175 * (1 - contrast))


def defocus(rgb: Rgb, strength: float, _: float) -> Rgb:
    return cv2.GaussianBlur(rgb, (0, 0), pixels(rgb, between(1.4, 5, strength)))


def smear(rgb: Rgb, strength: float, _: float) -> Rgb:
    """Grease over the upper part of the lens."""
    return blend(rgb, defocus(rgb, 0.4 + 0.6 * strength, 0), top_part(rgb, 0.6))


def shake(rgb: Rgb, strength: float, _: float) -> Rgb:
    return cv2.blur(rgb, (round(pixels(rgb, between(7, 25, strength))), 1))


def raindrops(rgb: Rgb, strength: float, _: float) -> Rgb:
    drops = clouds(rgb.shape[:2], round(pixels(rgb, 35)), 2)
    return blend(rgb, cv2.blur(rgb, (round(pixels(rgb, 25)),) * 2), 4 * (drops - 0.2 + strength))


def glare(rgb: Rgb, strength: float, _: float) -> Rgb:
    y, x = np.ogrid[0 : 1 : len(rgb) * 1j, 0 : 1 : rgb.shape[1] * 1j]
    return blend(rgb, 255, 1.5 * np.exp(-((x - 0.55) ** 2 + (y - 0.3) ** 2) / between(0.25, 0.5, strength) ** 2))


def overexposure(rgb: Rgb, strength: float, _: float) -> Rgb:
    return cv2.convertScaleAbs(rgb, alpha=between(2.5, 8, strength), beta=60)


def darkness(rgb: Rgb, strength: float, _: float) -> Rgb:
    return cv2.convertScaleAbs(rgb, alpha=between(0.2, 0.07, strength))


def sensor_noise(rgb: Rgb, strength: float, seconds: float) -> Rgb:
    return with_noise(rgb, between(20, 70, strength), seconds)


def pixelation(rgb: Rgb, strength: float, _: float) -> Rgb:
    block = pixels(rgb, between(4, 12, strength))
    small = resize(rgb, Size(*(round(side / block) for side in rgb.shape[1::-1])))
    return cv2.resize(small, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def starved_encoder(rgb: Rgb, strength: float, _: float) -> Rgb:
    shrink = pixels(rgb, between(1.3, 2.5, strength))
    small = resize(rgb, Size(*(round(side / shrink) for side in rgb.shape[1::-1])))
    return resize(from_jpeg(to_jpeg(small, round(between(10, 4, strength)))), Size(*rgb.shape[1::-1]))


def streaks(rgb: Rgb, strength: float, _: float) -> Rgb:
    """A decoder repeats the last good row."""
    last = round(len(rgb) * between(0.45, 0.12, strength))
    return rgb[np.minimum(np.arange(len(rgb)), last)]


def colour_bars(rgb: Rgb, strength: float, _: float) -> Rgb:
    bars = np.array([BARS], np.float32) * between(1, 0.5, strength)
    return cv2.resize(bars.astype(np.uint8), rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST)


def no_signal(rgb: Rgb, strength: float, _: float) -> Rgb:
    height, width = rgb.shape[:2]
    scale = width / between(500, 220, strength)
    return cv2.putText(np.full_like(rgb, (0, 0, 160)), "NO SIGNAL", (width // 8, height // 2), 0, scale, (255,) * 3, 4)


def another_view(rgb: Rgb, strength: float, _: float) -> Rgb:
    """A corner of the same place, enlarged, so that its colours and textures are alike."""
    share = between(0.6, 0.3, strength)
    corner = rgb[round((1 - share) * len(rgb)) :, : round(share * rgb.shape[1])]
    return resize(corner, Size(*rgb.shape[1::-1]))


def tilt(rgb: Rgb, strength: float, _: float) -> Rgb:
    shift = np.array([[1, 0, 0], [0, 1, -between(0.2, 0.55, strength) * len(rgb)]])
    return cv2.warpAffine(rgb, shift, rgb.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def roll(rgb: Rgb, strength: float, _: float) -> Rgb:
    turn = cv2.getRotationMatrix2D((rgb.shape[1] / 2, len(rgb) / 2), between(45, 180, strength), 1)
    return cv2.warpAffine(rgb, turn, rgb.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


SPOILINGS: list[Change] = [
    *(cover_top, cover_side, cover_middle, banner, smoke, fog, creeping_fog, defocus, smear, shake, raindrops, glare),
    *(overexposure, darkness, sensor_noise, pixelation, starved_encoder, streaks, colour_bars, no_signal),
    *(another_view, tilt, roll),
]


def unchanged(rgb: Rgb, _: float, __: float) -> Rgb:
    return rgb


def dimmed_lights(rgb: Rgb, strength: float, seconds: float) -> Rgb:
    return with_noise(cv2.convertScaleAbs(rgb, alpha=between(0.6, 0.3, strength)), 2, seconds)


def moving_sunlight(rgb: Rgb, strength: float, seconds: float) -> Rgb:
    """Hard-edged patches, as through a glass roof."""
    patches = np.roll(clouds(rgb.shape[:2], round(pixels(rgb, 90)), 3), round(pixels(rgb, 4) * seconds), axis=1)
    gain = between(1.3, 1.8, strength)
    return blend(cv2.convertScaleAbs(rgb, alpha=gain**-0.5), cv2.convertScaleAbs(rgb, alpha=gain), 12 * (patches - 0.3))


def infrared(rgb: Rgb, strength: float, seconds: float) -> Rgb:
    """Grey, with other tones for the same materials, lit from the lens and a little soft."""
    grey = cv2.transform(rgb, np.array([[0.6 + 0.5 * strength, 0.4 - 0.2 * strength, -0.3 * strength]]))
    y, x = np.ogrid[-1 : 1 : len(rgb) * 1j, -1 : 1 : rgb.shape[1] * 1j]
    lit = 200 * (grey / np.float32(255)) ** between(0.9, 0.6, strength) * (1 - 0.2 * strength * (x**2 + y**2))
    soft = cv2.GaussianBlur(lit.astype(np.uint8), (0, 0), pixels(rgb, 0.5))
    return with_noise(cv2.cvtColor(soft, cv2.COLOR_GRAY2RGB), 3, seconds)


def train(rgb: Rgb, strength: float, seconds: float) -> Rgb:
    """It comes in along the top in 6 s, stands for 30 s and leaves, once a minute."""
    height, width = rgb.shape[:2]
    along = np.arange(width) - width * np.interp(seconds % 60, [0, 6, 36, 42], [1, 0, 0, -1])
    rows = np.linspace(0, 1, height)[:, None] / between(0.22, 0.45, strength)
    windows = (along % (width / 7) < width / 11) & (rows > 0.3) & (rows < 0.6)
    carriage = blend(np.full_like(rgb, (190, 40, 40)), 25, windows)
    return blend(rgb, carriage, (along >= 0) & (along < width) & (rows < 1))


def vibration(rgb: Rgb, strength: float, seconds: float) -> Rgb:
    reach = pixels(rgb, between(1, 5, strength))
    shift = np.array([[1, 0, reach * np.sin(2.1 * seconds)], [0, 1, reach * np.cos(3.7 * seconds)]])
    return cv2.warpAffine(rgb, shift, rgb.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


HARMLESS: list[Change] = [unchanged, dimmed_lights, moving_sunlight, infrared, train, vibration]
