"""Squeezed pictures get their true shape back."""

import json

import av
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from counting.errors import InputError
from counting.sizing import Size
from crowdgauge.cli.main import app
from crowdgauge.config.site import load_site
from crowdgauge.simulator.clip import CameraKind, write_clip
from ingest.aspect import display_size
from ingest.scaler import Scaler
from tests.support.cameras import MjpegCamera
from tests.support.clips import numbered_frames
from tests.support.watching import more_frames, watching


@pytest.mark.parametrize(
    ("stored", "marks", "shown"),
    [
        ((960, 1080), {}, (1920, 1080)),
        ((640, 720), {}, (1280, 720)),
        ((1296, 1944), {}, (2592, 1944)),
        ((704, 288), {}, (704, 528)),
        ((352, 576), {}, (768, 576)),
        ((960, 1080), {"pixel_aspect": 2}, (1920, 1080)),
        ((960, 1080), {"pixel_aspect": 100}, (1920, 1080)),
        ((960, 1080), {"aspect": 8 / 9}, (960, 1080)),
        ((704, 576), {"pixel_aspect": 12 / 11, "aspect": 16 / 9}, (1024, 576)),
        *((size, {}, size) for size in [(1920, 1080), (1080, 1920), (720, 1280), (1024, 1024), (4096, 1800)]),
    ],
)
def test_the_shape_comes_from_the_setting_or_the_mark_or_the_usual_sizes(stored, marks, shown):
    assert display_size(*stored, **marks) == shown


@pytest.mark.parametrize("aspect", [16 / 9, 9 / 16, None])
def test_a_squeezed_camera_on_its_side_is_stretched_before_it_is_turned(aspect):
    assert Scaler(lambda *size: size, 90, aspect).rgb(av.VideoFrame(960, 1080)).shape == (1920, 1080, 3)


def test_the_aspect_key_reaches_the_feed(tmp_path):
    with MjpegCamera(next(numbered_frames(1))) as camera:
        (config := tmp_path / "site.yaml").write_text(f"cameras:\n  a:\n    url: {camera.url}\n    aspect: 3:1\n")
        with watching(camera.url, aspect=load_site(config).cameras["a"].source(tmp_path).aspect) as feed:
            assert more_frames(feed, 1)[0].source_size == (384, 128)
    config.write_text(config.read_text().replace("3:1", "16:0"))
    with pytest.raises(InputError, match=r'site\.yaml:4: cameras\.a\.aspect: .* such as "16:9"'):
        load_site(config)


def test_a_half_width_recording_or_snapshot_counts_as_the_whole_one_does(tmp_path, crowd):
    def count(name, size, *options):
        picture = Image.fromarray(crowd.rgb).resize(size)
        if name.endswith(".png"):
            picture.save(tmp_path / name)
        else:
            write_clip(tmp_path / name, [np.array(picture)], CameraKind(Size(*size), mbps=50))
        return json.loads(CliRunner().invoke(app, ["count", str(tmp_path / name), "--json", *options]).stdout)["people"]

    squeezed = [count("a.mp4", (960, 1080)), count("b.png", (960, 1080)), count("c.mp4", (800, 1080), "--aspect=16:9")]
    assert squeezed == pytest.approx([count("whole.mp4", (1920, 1080))] * 3, rel=0.05)
