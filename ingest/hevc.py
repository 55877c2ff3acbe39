"""Noticing that an HEVC picture lacks its end.

FFmpeg's decoder reads on past the end, takes the zeros there for blocks in which nothing happens, and reports nothing.
So we put a run of ones there. A whole slice stops before them, while a cut one soon reads a value that FFmpeg logs.
"""

from ingest.bitstream import SYNTAXES
from ingest.connection import Packet, with_content

GUARD = b"\xff" * 256  # more catch no further cuts
START_CODE, SYNTAX = b"\0\0\1", SYNTAXES["hevc"]


def guarded(packet: Packet) -> Packet:
    """Annex B only, which is what networks carry."""
    data = bytes(packet)
    last_unit = data.rpartition(START_CODE)[2]
    ends_in_slice = bool(last_unit) and SYNTAX.kind_of(last_unit[0]) in SYNTAX.slices
    return with_content(packet, data + GUARD) if ends_in_slice else packet
