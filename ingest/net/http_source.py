"""What an http:// address holds, as files that FFmpeg can read: MJPEG, snapshots, HLS or any other video."""

import io
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPResponse
from itertools import chain, islice

from av.container import InputContainer
from PIL import Image

from ingest.address import Address
from ingest.errors import Fault, SourceError
from ingest.mjpeg import MAX_PICTURE_BYTES, START_OF_IMAGE, as_multipart, split_jpegs
from ingest.net import hls
from ingest.net.container import NO_PROBING, open_through
from ingest.net.http import READ_TIMEOUT_S, HttpClient, chunks, whole
from ingest.net.tls import Trust

OPTIONS = hls.OPTIONS | {"protocol_whitelist": "none", "analyzeduration": "100000", "fpsprobesize": "0"}
SNIFFED_BYTES = 16
MULTIPART = re.compile(rb"\s*(--|content-(type|length):)", re.IGNORECASE)
OTHER_PICTURE = re.compile(rb"\x89PNG|RIFF....WEBP|BM....\0\0\0\0|GIF8", re.DOTALL)
TEXT = re.compile(rb'(\xef\xbb\xbf)?\s*(<[!?a-zA-Z]|\[?\s*\{\s*")')

Chunks = Generator[bytes]


class WebPageError(SourceError):
    def __init__(self) -> None:
        super().__init__(
            Fault.NOT_FOUND, "this address is a web page, not a video; `crowdgauge probe HOST` asks for its streams"
        )


@contextmanager
def open_http(address: Address, trust: Trust, wait_for_next: Callable[[], bool]) -> Iterator[InputContainer]:
    with closing(HttpSource(address, trust, wait_for_next)) as source:
        is_mjpeg = source.format == "mpjpeg"  # which times its own reads, since snapshots may be far apart
        options, timeout_s = (OPTIONS | NO_PROBING, None) if is_mjpeg else (OPTIONS, READ_TIMEOUT_S)
        io_open = source.open_part if source.format == "hls" else None
        with open_through(source, source.file, options, timeout_s, format=source.format, io_open=io_open) as container:
            yield container


class HttpSource:
    """FFmpeg takes a failure for the end of a file, and `problem` then holds the cause.

    `wait_for_next` is called between two snapshots, and returns False if no more are wanted.
    """

    def __init__(self, address: Address, trust: Trust, wait_for_next: Callable[[], bool]) -> None:
        self.problem: SourceError | None = None
        self._client, self._wait_for_next = HttpClient(address, trust), wait_for_next
        self._url = address.secret_url
        self._response = response = self._client.get(self._url)
        head, body = _sniffed(response)
        self.format: str | None = None
        if _is_multipart(response, head) or head.startswith(START_OF_IMAGE) or OTHER_PICTURE.match(head):
            self.format, self.file = "mpjpeg", _File(self, self._pictures(response, head, body))
        elif hls.is_playlist(head):
            self.format, self.file = "hls", _File(self, hls.playlist(body, response.url))
        elif TEXT.match(head) or not head:
            response.close()
            raise WebPageError if head else SourceError(Fault.OFFLINE, "the camera's answer is empty")
        else:
            size = int(response.headers.get("Content-Length", 0)) if response.headers["Accept-Ranges"] == "bytes" else 0
            self.file = _File(self, body, size, self._from_byte)
        self.file.name = response.url  # whose suffix tells FFmpeg some formats

    def open_part(self, url: str, _flags: int, options: dict[str, str]) -> _File:
        """FFmpeg's way to an HLS playlist's segments, keys and other playlists."""
        self.problem = None
        return _File(self, self._part(url, options))

    def close(self) -> None:
        self.file.close()
        self._response.close()

    def _pictures(self, response: HTTPResponse, head: bytes, body: Iterator[bytes]) -> Chunks:
        """An address that gives one picture and then ends is polled."""
        while True:
            found = 0
            for jpeg in _jpegs(response, head, body):
                found += 1
                yield as_multipart(jpeg)
            if not found:
                raise SourceError(Fault.UNREADABLE, "the camera's answer holds no JPEG picture")
            if found > 1 or not self._wait_for_next():
                return
            self._response = response = self._client.get(self._url)
            head, body = _sniffed(response)

    def _part(self, url: str, options: dict[str, str]) -> Chunks:
        start, end = int(options.get("offset", 0)), int(options.get("end_offset", 0))
        response = self._client.get(url.removeprefix(hls.ENCRYPTED), start, end)
        head, body = _sniffed(response)
        if hls.is_playlist(head):
            yield from hls.playlist(body, response.url)
        elif url.startswith(hls.ENCRYPTED):
            yield from hls.decrypted(body, bytes.fromhex(options["key"]), bytes.fromhex(options["iv"]))
        else:
            yield from body

    def _from_byte(self, start: int) -> Chunks:
        yield from chunks(self._client.get(self._url, start))


class _File:
    """It can seek if it has a `size`, as an MP4 with its index at the end needs."""

    name = ""

    def __init__(
        self, source: HttpSource, body: Iterator[bytes], size: int = 0, from_byte: Callable[[int], Chunks] | None = None
    ) -> None:
        self._source, self._body, self._size, self._from_byte = source, body, size, from_byte
        self._unread, self._position = io.BytesIO(), 0

    def read(self, size: int) -> bytes:
        if not (data := self._unread.read(size)):
            try:
                self._unread = io.BytesIO(next(self._body, b""))
            except SourceError as error:  # PyAV would print one that FFmpeg reads on from
                self._source.problem = error
            data = self._unread.read(size)
        self._position += len(data)
        return data

    def seekable(self) -> bool:
        return self._size > 0

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        assert self._from_byte
        self.close()
        self._position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        if self._position < self._size:
            self._body = self._from_byte(self._position)
        return self._position

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        self._body, self._unread = iter(()), io.BytesIO()


def _sniffed(response: HTTPResponse) -> tuple[bytes, Iterator[bytes]]:
    """The first bytes, and the whole body. Cameras' Content-Type is often wrong."""
    head, body = b"", chunks(response)
    while len(head) < SNIFFED_BYTES and (chunk := next(body, b"")):
        head += chunk
    if head.lstrip().startswith(START_OF_IMAGE):  # after one line break too many
        head = head.lstrip()
    return head, chain([head], body)


def _is_multipart(response: HTTPResponse, head: bytes) -> bool:
    return response.headers.get_content_maintype() == "multipart" or bool(MULTIPART.match(head))


def _jpegs(response: HTTPResponse, head: bytes, body: Iterator[bytes]) -> Iterator[bytes]:
    if OTHER_PICTURE.match(head):
        return iter([_as_jpeg(whole(body, MAX_PICTURE_BYTES))])
    is_one_file = response.length is not None and head.startswith(START_OF_IMAGE)  # a preview may follow its picture
    return islice(split_jpegs(body), 1 if is_one_file else None)


def _as_jpeg(picture: bytes) -> bytes:
    try:
        with Image.open(io.BytesIO(picture), formats=("PNG", "WEBP", "BMP", "GIF")) as opened:
            opened.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=95)
    except OSError, ValueError, SyntaxError, Image.DecompressionBombError:
        raise SourceError(Fault.UNREADABLE, "the camera's picture is damaged") from None
    return jpeg.getvalue()
