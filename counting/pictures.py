"""Picture files as RGB arrays, and back."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from counting.errors import InputError
from counting.sizing import Rgb

PICTURE_SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".webp", ".avif", ".tif", ".tiff"})
MOST_PIXELS = 80_000_000

cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # its complaints name no file; ours do


def read_picture(path: Path) -> Rgb:
    """Upright and 8-bit, whatever its EXIF rotation, depth and colour model."""
    too_large = f"{path}: too large; a picture may have {MOST_PIXELS // 10**6} million pixels"
    unreadable = f"{path}: damaged, cut short, or not a JPEG, PNG, WebP, AVIF, TIFF or BMP picture"
    try:
        with Image.open(path) as header:  # OpenCV cannot tell a size without decoding
            if header.width * header.height > MOST_PIXELS:
                raise InputError(too_large)
        rgb = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except (OSError, cv2.error) as error:
        raise InputError(f"{path}: {error.strerror}" if getattr(error, "strerror", None) else unreadable) from error  # type: ignore[union-attr]
    if rgb is None:
        raise InputError(unreadable)
    return np.asarray(rgb)


def to_jpeg(rgb: Rgb, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
