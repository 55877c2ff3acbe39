"""A picture's true shape. Recorders often store half the width, and squeezed people read a fifth low."""

import math
import re

MAX_PIXEL_ASPECT = 3  # beyond this the stream is mistaken
ASPECT_RANGE = (1 / 8, 8)
# The sizes that only a recorder's squeezed picture has, with the width that each stands for.
HALF_WIDTH = [
    (640, 720),  # 720N
    *[(960, 1080), (944, 1080), (960, 1088)],  # 1080N
    *[(960, 1536), (1152, 1296)],  # 3M-N
    *[(1280, 1440), (1344, 1520)],  # 4M-N
    *[(1296, 1944), (1280, 1944), (1440, 1620)],  # 5M-N
    (1920, 2160),  # 4K-N
]
HALF_D1_AND_2CIF = [(width, height) for width in (352, 360) for height in (480, 576)]
HALF_D1_AND_2CIF += [(width, height) for width in (640, 704, 720) for height in (240, 288)]
USUAL_ASPECTS = {(width, height): 2 * width / height for width, height in HALF_WIDTH}
USUAL_ASPECTS |= dict.fromkeys(HALF_D1_AND_2CIF, 4 / 3)


def parse_aspect(text: object) -> float:
    """Width over height, from "16:9", "16/9", "16x9" or "1.78"."""
    number = r"(\d{1,5}(?:\.\d+)?)"
    if match := re.fullmatch(rf"\s*{number}\s*(?:[:/x]\s*{number}\s*)?", str(text)):
        width, height = float(match[1]), float(match[2] or 1)
        if height and ASPECT_RANGE[0] <= width / height <= ASPECT_RANGE[1]:
            return width / height
    raise ValueError('expected the shape of the scene as width and height, such as "16:9"')


def display_size(width: int, height: int, pixel_aspect: float = 1, aspect: float | None = None) -> tuple[int, int]:
    """The size with square pixels: by the user's `aspect`, or else by the stream's mark, or else by the stored size.

    A mark of 1:1 says nothing, since encoders write it by default.
    """
    if not aspect and pixel_aspect != 1 and 1 / MAX_PIXEL_ASPECT <= pixel_aspect <= MAX_PIXEL_ASPECT:
        return math.ceil(width * pixel_aspect), height
    if not (aspect := aspect or USUAL_ASPECTS.get((width, height))):
        return width, height
    return (round(height * aspect), height) if aspect > width / height else (width, round(width / aspect))
