"""The drawings of plans, as files beside the config."""

import io
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps, ImageStat

from counting.bundle import checksum
from counting.errors import InputError
from counting.files import write_atomically

FORMATS = ("PNG", "JPEG", "WEBP")
MAX_PIXELS = 64_000_000
FOLDER = "plans"
UPLOADED = re.compile(rf"{FOLDER}/[0-9a-f]{{16}}\.(png|jpeg|webp)")


class PlanImage(NamedTuple):
    media_type: str
    aspect: float
    light: bool  # dark lines on paper, which the console shows in negative
    version: str


def describe(path: Path) -> PlanImage | None:
    """None for a file that is missing, or is no picture that a browser shows."""
    try:
        return _described(path, path.stat().st_mtime_ns)
    except OSError, InputError:
        return None


def store(folder: Path, content: bytes) -> str:
    """Its path from the config's `folder`. Each drawing has a name of its own, so none overwrites another."""
    name = f"{FOLDER}/{checksum(content)[:16]}.{_read(content).media_type.removeprefix('image/')}"
    try:
        (folder / FOLDER).mkdir(exist_ok=True)
        write_atomically(folder / name, content)
    except OSError as error:
        raise InputError(f"The drawing cannot be saved in {folder / FOLDER}: {error.strerror}.") from error
    return name


@lru_cache(256)
def _described(path: Path, _modified: int) -> PlanImage:
    return _read(path.read_bytes())


def _read(content: bytes) -> PlanImage:
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(f"A drawing may have {MAX_PIXELS // 10**6} million pixels.")
            kind, upright = image.get_format_mimetype(), ImageOps.exif_transpose(image)
    except OSError, SyntaxError, Image.DecompressionBombError:
        raise InputError("That is not a whole PNG, JPEG or WebP picture.") from None
    sample = upright.resize((64, 64), Image.Resampling.NEAREST).convert("RGBA")
    on_paper = Image.alpha_composite(Image.new("RGBA", sample.size, "white"), sample).convert("L")
    media_type = "image/jpeg" if kind == "image/mpo" else str(kind)
    return PlanImage(
        media_type, upright.width / upright.height, ImageStat.Stat(on_paper).mean[0] > 128, checksum(content)[:8]
    )
