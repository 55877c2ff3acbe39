"""A small RTSP camera that misbehaves as real ones do."""

import contextlib
import itertools
import re
import socket
import struct
import threading
from base64 import b64encode
from http.client import parse_headers

import av

from tests.support.cameras import TcpServer
from tests.support.logins import Guard

SEI, SPS, PPS = 6, 7, 8
RTP_BYTES = 600


def pictures_of(clip):
    """The NAL units of each picture of an H.264 transport stream."""
    with av.open(str(clip)) as container:
        packets = [bytes(packet) for packet in container.demux() if packet.size]
    return [[unit for unit in re.split(b"\0?\0\0\1", packet) if unit and unit[0] & 31 != 9] for packet in packets]


def units_of(kind, pictures):
    return [unit for unit in pictures[0] if unit[0] & 31 == kind]


class RtspCamera(TcpServer):
    """`answer(method, uri)` may give a status and headers of its own. `mangle` changes a picture's RTP packets."""

    def __init__(self, pictures, guard=None, answer=lambda method, uri: None, sprop=None, first=0, **options):
        super().__init__(self._talk_rtsp, options.get("host", "127.0.0.1"), options.get("certificate"))
        self.url = f"rtsp{'s' * ('certificate' in options)}://{self.server_address[0]}:{self.port}/live"
        self.guard, self.requests, self._answer = guard or Guard(), [], answer
        self._pictures, self._first, self._options = pictures, first, options
        self._by_path = options.get("by_path", {})  # other pictures, for a URL that ends so
        self._sprop = units_of(SPS, pictures) + units_of(PPS, pictures) if sprop is None else sprop

    def _talk_rtsp(self, client):
        reader, sending, udp_port = client.makefile("rb"), threading.Lock(), None
        while line := reader.readline().decode():
            (method, uri, _), asked = line.split(), parse_headers(reader)
            self.requests.append((method, uri))
            status, headers, body = self._reply(method, uri, asked)
            lines = [f"RTSP/1.0 {status} X", f"CSeq: {asked['CSeq']}", *(": ".join(pair) for pair in headers)]
            with sending:
                client.sendall("\r\n".join([*lines, f"Content-Length: {len(body)}", "", body]).encode())
            if status == 401 and self._options.get("hangs_up"):
                return
            if method == "SETUP" and (port := re.search(r"client_port=(\d+)", asked["Transport"])):
                udp_port = int(port[1])
            if (method, status) == ("PLAY", 200):
                threading.Thread(target=self._play, args=(client, sending, udp_port, uri), daemon=True).start()

    def _reply(self, method, uri, asked):
        if (method != "OPTIONS" or asked["Session"]) and not self.guard.admits(method, uri, asked["Authorization"]):
            return 401, self.guard.challenges(), ""
        if asked["Range"] and self._options.get("refuses_range"):
            return 457, [], ""
        if own := self._answer(method, uri):
            return *own, ""
        session = ("Session", f"1234;timeout={self._options.get('session_s', 60)}")
        if method == "DESCRIBE":
            sprop = ";sprop-parameter-sets=" + ",".join(b64encode(unit).decode() for unit in self._sprop)
            sdp = ["v=0", "o=- 0 0 IN IP4 127.0.0.1", "s=-", "t=0 0", "m=video 0 RTP/AVP 96", "a=rtpmap:96 H264/90000"]
            sdp += ["a=fmtp:96 packetization-mode=1" + sprop * bool(self._sprop), "a=control:track1", ""]
            return 200, [("Content-Type", "application/sdp")], self._options.get("edit_sdp", str)("\r\n".join(sdp))
        if method == "SETUP":
            over_tcp = "TCP" in asked["Transport"]
            if over_tcp and (refusal := self._options.get("refuses_tcp")):
                return refusal, [("Transport", "RTP/AVP;unicast;client_port=2-3;server_port=4-5")], ""
            ports = f";server_port={self.port}-{self.port}" * (not over_tcp)
            return 200, [session, ("Transport", asked["Transport"] + ports)], ""
        return 200, [session] * (method != "OPTIONS"), ""

    def _play(self, client, sending, udp_port, uri):
        pictures = next((each for end, each in self._by_path.items() if uri.endswith(end)), self._pictures)
        numbers, mangle = itertools.count(), self._options.get("mangle", lambda packets: packets)
        with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as udp:
            for index in itertools.count(self._first):
                payloads = [part for unit in pictures[index % len(pictures)] for part in _fragments(unit)]
                packets = [
                    struct.pack(">BBHII", 0x80, 96 | 0x80 * (at == len(payloads)), next(numbers), index * 3600, 1)
                    + part
                    for at, part in enumerate(payloads, 1)
                ]
                for packet in mangle(packets):
                    if udp_port:
                        udp.sendto(packet, ("127.0.0.1", udp_port))
                    else:
                        with sending:
                            client.sendall(b"$\0" + len(packet).to_bytes(2) + packet)
                if self.closing.wait(0.02) or client.fileno() < 0:
                    return


def _fragments(unit):
    if len(unit) <= RTP_BYTES:
        return [unit]
    starts = range(1, len(unit), RTP_BYTES)
    flags = [0x80 * (start == starts[0]) | 0x40 * (start == starts[-1]) | unit[0] & 31 for start in starts]
    return [
        bytes([unit[0] & 0xE0 | 28, flag]) + unit[at : at + RTP_BYTES] for at, flag in zip(starts, flags, strict=True)
    ]
