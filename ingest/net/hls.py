"""The parts of HLS (RFC 8216) that FFmpeg leaves to whoever fetches for it."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from ingest.errors import Fault, SourceError
from ingest.net.http import whole

ENCRYPTED = "crypto+"  # FFmpeg's prefix for the URL of an AES-128 segment
MAX_PLAYLIST_BYTES = 16 * 2**20
MAX_SEGMENT_BYTES = 256 * 2**20
REFERENCE = re.compile(r'^[^#\s][^\r\n]*|(?<=URI=")[^"\r\n]+', re.MULTILINE)
OPTIONS = {
    "live_start_index": "-1",
    "http_persistent": "0",  # which works only on FFmpeg's own connections
    "http_multiple": "0",
    # A segment may have any name. These guard a machine's own files, which no playlist can reach through us.
    "extension_picky": "0",
    "allowed_segment_extensions": "ALL",
}


def is_playlist(head: bytes) -> bool:
    return head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"#EXTM3U")


def playlist(body: Iterator[bytes], url: str) -> Iterator[bytes]:
    """With absolute references, since FFmpeg does not see where a redirect has led."""
    text = whole(body, MAX_PLAYLIST_BYTES).decode("utf-8-sig", "replace").lstrip()
    yield REFERENCE.sub(lambda reference: urljoin(url, reference[0].strip()), text).encode()


def decrypted(body: Iterator[bytes], key: bytes, iv: bytes) -> Iterator[bytes]:
    from cryptography.hazmat.primitives import ciphers, padding

    decryptor = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CBC(iv)).decryptor()
    unpadder = padding.PKCS7(128).unpadder()
    try:
        yield unpadder.update(decryptor.update(whole(body, MAX_SEGMENT_BYTES))) + unpadder.finalize()
    except ValueError:
        raise SourceError(Fault.UNREADABLE, "an HLS segment does not decrypt with its playlist's key") from None
