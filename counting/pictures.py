"""Picture files as RGB arrays, and back."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from counting.errors import InputError
from counting.sizing import Rgb, Size

MOST_PIXELS = 80_000_000

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # its complaints name no file; ours do


def read_picture(path: Path) -> Rgb:
    """Upright and 8-bit, whatever its EXIF rotation, depth and colour model."""
    with _opened(path):
        if (rgb := cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)) is None:
            raise OSError
    return np.asarray(rgb)


def upright_size(path: Path) -> Size:
    with _opened(path) as header:
        sideways = header.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return Size(*header.size[:: -1 if sideways else 1])


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    """The header, with any failure given its cause. OpenCV cannot tell a size without decoding."""
    try:
        with Image.open(path) as header:
            if header.width * header.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            yield header
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: too large; a picture may have {MOST_PIXELS // 10**6} million pixels") from error
    except (OSError, cv2.error) as error:
        unreadable = "damaged, cut short, or not a JPEG, PNG, WebP, AVIF, TIFF or BMP picture"
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or unreadable}") from error


def from_jpeg(jpeg: bytes) -> Rgb:
    """Of our own making, and so unchecked."""
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB))


def to_jpeg(rgb: Rgb, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
