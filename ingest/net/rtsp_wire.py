"""One end of an RTSP connection: messages, with RTP packets interleaved between them (RFC 2326, 10.12)."""

import email
import re
import selectors
import socket
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message

from ingest.errors import Fault, SourceError

INTERLEAVED = ord("$")
OK = "RTSP/1.0 200 OK"
MAX_MESSAGE_BYTES = 2**20
MAX_READ_BYTES = 4 * 2**20
START_LINE = re.compile(rb"(?:RTSP|HTTP)/\d\.\d +\d{3}|[A-Z_]{4,16} \S+ RTSP/\d")
END_OF_HEADERS = re.compile(rb"\r?\n\r?\n")
NEXT_START = re.compile(rb"[$A-Z]")
TEXT = re.compile(rb"[A-Z][ -~]{0,4096}")


@dataclass(slots=True)
class RtspMessage:
    start_line: str
    headers: Message = field(default_factory=Message)
    body: bytes = b""
    status: int = field(init=False)  # 0 for a request

    def __post_init__(self) -> None:
        reply = re.match(r"\w+/\d\.\d +(\d{3})", self.start_line)
        self.status = int(reply[1]) if reply else 0

    def __bytes__(self) -> bytes:
        lines = [self.start_line, *(f"{name}: {value}" for name, value in self.headers.items()), "", ""]
        return "\r\n".join(lines).encode("latin-1") + self.body

    def set(self, name: str, value: str) -> None:
        del self.headers[name]
        self.headers[name] = value

    def in_reply_to(self, request: RtspMessage) -> bytes:
        self.set("CSeq", request.headers.get("CSeq", "0"))
        return bytes(self)

    def close(self) -> None:
        """Unlike an HTTP reply, it has been read whole."""


class RtspPeer:
    def __init__(self, connection: socket.socket, on_packets: Callable[[bytes], None] = lambda _: None) -> None:
        self.connection, self._on_packets = connection, on_packets
        self._buffer = bytearray()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(self, data: bytes) -> None:
        self.connection.settimeout(None)
        self.connection.sendall(data)

    def ask(self, request: RtspMessage, timeout_s: float) -> RtspMessage:
        self.send(bytes(request))
        deadline = time.monotonic() + timeout_s
        while (left_s := deadline - time.monotonic()) > 0:
            if readable(left_s, self) and (replies := self.replies()):
                return replies[-1]
        raise TimeoutError

    def replies(self) -> list[RtspMessage]:
        """A camera's own requests only check that we are still here, and are answered at once."""
        messages = self.receive()
        for request in (message for message in messages if not message.status):
            self.send(RtspMessage(OK).in_reply_to(request))
        return [message for message in messages if message.status]

    def receive(self) -> list[RtspMessage]:
        """The whole messages that have arrived, while whole packets go to `on_packets`. It does not wait for more."""
        self._fill()
        messages = []
        while True:
            if packets := self._take_packets():
                self._on_packets(packets)
            before = len(self._buffer)
            if message := self._take_message():
                messages.append(message)
            if len(self._buffer) == before:
                return messages

    def _fill(self) -> None:
        self.connection.setblocking(False)
        before = len(self._buffer)
        try:
            while len(self._buffer) < MAX_READ_BYTES and (data := self.connection.recv(65536)):
                self._buffer += data
        except BlockingIOError, ssl.SSLWantReadError:
            return
        except OSError:
            if len(self._buffer) == before:  # otherwise its last words come first, and the next call raises
                raise
        if len(self._buffer) == before:
            raise ConnectionResetError

    def _take_packets(self) -> bytes:
        buffer, end, size = self._buffer, 0, len(self._buffer)
        while end + 4 <= size and buffer[end] == INTERLEAVED:
            next_end = end + 4 + (buffer[end + 2] << 8 | buffer[end + 3])
            if next_end > size:
                break
            end = next_end
        return self._take(end)

    def _take_message(self) -> RtspMessage | None:
        buffer = self._buffer
        if not buffer or buffer[0] == INTERLEAVED:
            return None
        if not START_LINE.match(buffer):
            if not TEXT.fullmatch(buffer):  # not the beginning of a start line, but junk between two packets
                self._take(start.start() if (start := NEXT_START.search(buffer, 1)) else len(buffer))
            return None
        blank_line = END_OF_HEADERS.search(buffer)
        head_size = blank_line.end() if blank_line else len(buffer)
        start_line, _, head = buffer[:head_size].decode("latin-1").partition("\n")
        headers = email.message_from_string("\n".join(_header_lines(head)))
        length = re.match(r"\d{1,12}", headers.get("Content-Length", ""))
        size = head_size + (int(length[0]) if length else 0)
        if size > MAX_MESSAGE_BYTES:
            raise SourceError(Fault.UNREADABLE, f"the camera's answer is longer than {MAX_MESSAGE_BYTES >> 20} MB")
        if not blank_line or size > len(buffer):
            return None
        return RtspMessage(start_line.strip(), headers, self._take(size)[head_size:])

    def _take(self, size: int) -> bytes:
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        return taken


def readable(timeout_s: float | None, *peers: RtspPeer) -> list[RtspPeer]:
    with selectors.PollSelector() as selector:
        for peer in peers:
            selector.register(peer.connection, selectors.EVENT_READ, peer)
        return [key.data for key, _ in selector.select(timeout_s)]


def _header_lines(head: str) -> list[str]:
    """Folded lines are joined and malformed ones left out, since the parser would stop at the first."""
    lines = re.split(r"\r?\n", re.sub(r"\r?\n[ \t]+", " ", head))
    return [f"{match[1]}: {match[2]}" for line in lines if (match := re.fullmatch(r"([\w-]+) *:\s*(.*?)\s*", line))]
