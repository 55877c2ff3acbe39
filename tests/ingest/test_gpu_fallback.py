"""What happens when the GPU fails. No GPU is needed."""

import av
import pytest

from ingest import decoder as decoding
from tests.support.clips import number_of, numbered_clip
from tests.support.watching import more_frames, watching


class CannotDecode:
    is_hwaccel = True

    def decode(self, packet):
        raise av.error.InvalidDataError(1, "this profile is not supported")

    def flush_buffers(self):
        pass


@pytest.mark.parametrize("failure", ["no context", "no decoding"])
def test_a_camera_falls_back_to_the_cpu_at_once_and_says_so(tmp_path, monkeypatch, caplog, failure):
    clip, create, asked = numbered_clip(tmp_path / "c.ts", 50), av.CodecContext.create, []

    class CodecContext:
        @staticmethod
        def create(codec, mode, hwaccel=None):
            if hwaccel is None:
                return create(codec, mode)
            asked.append(hwaccel)
            if failure == "no context":
                raise av.error.MemoryError(12, "out of memory")
            return CannotDecode()

    monkeypatch.setattr(decoding, "gpu_can_decode", lambda: True)
    monkeypatch.setattr(av, "CodecContext", CodecContext)
    with watching(clip, gpu=True) as feed:
        more_frames(feed, 1)
    assert (number_of(feed.frames[0].rgb), feed.facts.decoder, feed.dropped["damaged"]) == (0, "cpu", 0)
    assert "decoding on the CPU" in caplog.text
    assert (asked[0].options, asked[0].allow_software_fallback) == ({"primary_ctx": "1"}, False)
