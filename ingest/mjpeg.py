"""Finding the JPEG pictures in a stream of bytes.

Cameras bend the multipart format in every way: wrong boundaries, wrong lengths, or no headers at all. So only the
pictures' own markers are read (ITU-T T.81, annex B).
"""

import re
import time
from collections.abc import Iterable, Iterator

from ingest.errors import Fault, SourceError

START_OF_IMAGE, END_OF_IMAGE = b"\xff\xd8\xff", b"\xff\xd9"
MARKER, START_OF_SCAN = 0xFF, 0xDA
END_OR_NEXT_START = re.compile(b"\xff[\xd8\xd9]")
MAX_PICTURE_BYTES = 64 * 2**20
MAX_GAP_S = 30


def split_jpegs(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """A picture with no end marker is passed on too, for the decoder to judge."""
    buffer, searched, last_found = bytearray(), 0, time.monotonic()
    for chunk in chunks:
        buffer += chunk
        while _skip_to_picture(buffer) and (scan := _scan_start(buffer)):
            if not (marker := END_OR_NEXT_START.search(buffer, max(scan, searched))):
                searched = len(buffer) - 1
                break
            end = marker.end() if marker[0] == END_OF_IMAGE else marker.start()
            yield bytes(buffer[:end])
            del buffer[:end]
            searched, last_found = 0, time.monotonic()
        if len(buffer) > MAX_PICTURE_BYTES:
            raise SourceError(Fault.UNREADABLE, f"a picture is larger than {MAX_PICTURE_BYTES >> 20} MB")
        if time.monotonic() - last_found > MAX_GAP_S:
            raise SourceError(Fault.UNREADABLE, f"it has sent no JPEG picture for {MAX_GAP_S} s, only other data")
    if buffer.startswith(START_OF_IMAGE):
        yield bytes(buffer)


def as_multipart(jpeg: bytes) -> bytes:
    """In the strict form that FFmpeg reads."""
    return b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)


def _skip_to_picture(buffer: bytearray) -> bool:
    start = buffer.find(START_OF_IMAGE)
    del buffer[: start if start >= 0 else 1 - len(START_OF_IMAGE)]
    return start >= 0


def _scan_start(jpeg: bytearray) -> int | None:
    """Where the headers end, once they are all here. They may hold a thumbnail, with markers of its own."""
    at = 2
    while at + 4 <= len(jpeg):
        if jpeg[at] != MARKER or jpeg[at + 1] == START_OF_SCAN or END_OR_NEXT_START.match(jpeg, at):
            return at
        is_padding = jpeg[at + 1] == MARKER
        at += 1 if is_padding else 2 + int.from_bytes(jpeg[at + 2 : at + 4])
    return None
