"""Picture files as people have them."""

import os
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from counting.errors import InputError
from counting.pictures import read_picture, upright_size


def sideways(image, path):
    exif = Image.Exif()
    exif[0x0112] = 6
    image.rotate(90, expand=True).save(path, exif=exif, quality=95)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        *((f"turned.{ending}", sideways) for ending in ("JPG", "png", "webp", "avif", "tif")),
        ("progressive.jpg", lambda image, path: image.save(path, progressive=True, quality=95)),
        ("padded.jpg", lambda image, path: (image.save(path, quality=95), os.truncate(path, 2**20))),
        ("cmyk.jpg", lambda image, path: image.convert("CMYK").save(path, quality=95)),
        ("alpha.png", lambda image, path: image.convert("RGBA").save(path)),
        ("palette.png", lambda image, path: image.quantize().save(path)),
        ("deep.png", lambda image, path: cv2.imwrite(str(path), np.asarray(image)[..., ::-1].astype(np.uint16) * 257)),
        ("quai n°4.webp", lambda image, path: image.save(path, quality=95)),
        ("really a png.jpg", lambda image, path: image.save(path, "png")),
    ],
)
def test_pictures_as_people_save_them_give_the_same_pixels(tmp_path, crowd, name, save):
    save(Image.fromarray(crowd.rgb), tmp_path / name)
    assert np.abs(read_picture(tmp_path / name).astype(int) - crowd.rgb).mean() < 4
    assert upright_size(tmp_path / name) == crowd.rgb.shape[1::-1]


def test_twelve_bit_grey_is_not_read_as_black(tmp_path):
    ramp = np.tile(np.arange(256, dtype=np.uint16), (8, 1))
    cv2.imwrite(str(tmp_path / "thermal.png"), 16 * ramp)
    assert (read_picture(tmp_path / "thermal.png") == ramp[..., None]).all()


@pytest.mark.parametrize("rest", [b"", bytes(10**5), b"\xff\xd9"], ids=["nothing", "zeros", "an end marker"])
def test_half_a_picture_is_refused_and_not_counted_low(tmp_path, crowd, rest):
    whole = cv2.imencode(".jpg", crowd.rgb)[1].tobytes()
    (tmp_path / "cut.jpg").write_bytes(whole[: len(whole) // 2] + rest)
    with pytest.raises(InputError, match="cut short"):
        read_picture(tmp_path / "cut.jpg")


def test_a_huge_picture_is_refused_by_its_header(tmp_path, crowd):
    png = cv2.imencode(".png", crowd.rgb[:8, :8])[1].tobytes()
    header = b"IHDR" + struct.pack(">II", 30000, 30000) + png[24:29]
    (tmp_path / "huge.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(InputError, match="too large"):
        read_picture(tmp_path / "huge.png")
