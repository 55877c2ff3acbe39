"""Picture files as RGB arrays, and back."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from counting.errors import InputError
from counting.sizing import Rgb, Size

MAX_PIXELS = 80_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF")
MISSING_GREY = 128

warnings.filterwarnings("ignore", module=r"PIL\.")  # its complaints name no file; ours do


def read_picture(path: Path) -> Rgb:
    """Upright and 8-bit, whatever its rotation, depth and colour model."""
    with _opened(path) as picture:
        picture.load()
        if picture.format == "JPEG" and _ends_early(path, picture):
            raise OSError
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith(("I", "F")):  # deep grey, of which a sensor seldom fills the range
            grey = cv2.normalize(np.array(picture, np.float32), np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
            return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))
        return np.array(picture if picture.mode == "RGB" else picture.convert("RGB"))


def upright_size(path: Path) -> Size:
    with _opened(path) as header:
        sideways = header.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return Size(*header.size[:: -1 if sideways and header.format != "TIFF" else 1])  # which comes turned


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    """The header, with any failure given its cause."""
    try:
        with Image.open(path, formats=FORMATS) as header:
            if header.width * header.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield header
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: too large; a picture may have {MAX_PIXELS // 10**6} million pixels") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        unreadable = "damaged, cut short, or not a JPEG, PNG, WebP, AVIF, TIFF or BMP picture"
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or unreadable}") from error


def _ends_early(path: Path, jpeg: Image.Image) -> bool:
    """Decoders make up the rest of a JPEG that a copy left as zeros or a camera closed early, and it would read low."""
    content = path.read_bytes()
    if content.endswith(bytes(1024)) and content.rfind(b"\xff\xd9") < content.rfind(b"\xff\xda"):
        return True
    first, last = (np.asarray(jpeg.crop((0, row, jpeg.width, row + 1))) for row in (0, jpeg.height - 1))
    return bool((last == MISSING_GREY).all() and (first != MISSING_GREY).any())


def from_jpeg(jpeg: bytes) -> Rgb:
    """Of our own making, and so unchecked."""
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB))


def jpeg_size(jpeg: bytes) -> Size:
    return Size(*Image.open(io.BytesIO(jpeg)).size)


def to_jpeg(rgb: Rgb, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
