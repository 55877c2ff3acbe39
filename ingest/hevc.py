"""Noticing that an HEVC picture lacks its end.

FFmpeg's decoder reads on past the end, takes the zeros there for blocks in which nothing happens, and reports nothing.
So we put a run of ones there. A whole slice stops before them, while a cut one soon reads a value that cannot be.
"""

import av
from av.video.codeccontext import VideoCodecContext

from ingest.bitstream import SYNTAXES
from ingest.connection import Packet, with_content
from ingest.ffmpeg_log import decoded_an_impossible_value

GUARD = b"\xff" * 256  # more catch no further cuts
START_CODE, SYNTAX = b"\0\0\1", SYNTAXES["hevc"]


def decode_guarded(context: VideoCodecContext, packet: Packet) -> list[av.VideoFrame] | None:
    """None for a picture that is cut short. Annex B only, which is what networks carry."""
    data = bytes(packet)
    last_unit = data.rpartition(START_CODE)[2]
    if not context.extradata and last_unit and SYNTAX.kind_of(last_unit[0]) in SYNTAX.slices:
        packet = with_content(packet, data + GUARD)
    decoded_an_impossible_value()
    frames = context.decode(packet)
    return None if decoded_an_impossible_value() else frames
