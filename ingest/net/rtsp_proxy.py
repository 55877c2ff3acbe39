"""An RTSP proxy inside our own process, for a camera that FFmpeg cannot read by itself.

FFmpeg cannot log in with SHA-256 or pin a certificate, and would take a login along on a redirect. So it then talks to
this proxy on the loopback interface, and the proxy talks to the camera. FFmpeg still parses SDP and RTP.
"""

import contextlib
import re
import secrets
import socket
import threading
import time
from functools import partial

from ingest.address import Address, Origin, request_url
from ingest.errors import Fault, SourceError, network_error, status_error
from ingest.net.pauses import Pauses
from ingest.net.rtsp_wire import OK, RtspMessage, RtspPeer, readable
from ingest.net.session import Session
from ingest.net.tls import Trust, dial

ANSWER_TIMEOUT_S = 8
KEEPALIVE_TIMEOUT_S = 1  # some cameras answer none while they stream
BATCH_S = 0.04  # waking for each RTP packet would cost more than all the rest of the demuxing
UNSUPPORTED_TRANSPORT = "RTSP/1.0 461 Unsupported Transport"
INVALID_RANGE = 457
NO_TCP_STATUSES = (400, 405, 406, 415, 451, 459, 461, 500, 501, 551)  # all of which cameras give in place of 461


class RtspProxy:
    """Serves the one client that knows `url`. If that client fails, `problem` may hold the cause."""

    def __init__(self, address: Address, trust: Trust, pauses: Pauses) -> None:
        self.problem: SourceError | None = None
        self.over_udp = False
        self._session, self._trust, self._pauses = Session(address), trust, pauses
        self._camera_url, self._origin = request_url(address.secret_url), address.origin
        self._camera = self._dial(self._origin)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"rtsp://127.0.0.1:{self._listener.getsockname()[1]}/{secrets.token_hex(16)}"
        self._sequence, self._playing, self._tcp_status = 0, False, 0
        self._thread = threading.Thread(target=self._run, name=f"rtsp {address}", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """The thread ends when its client has gone. Waiting lets it tell the camera, which frees a viewer's place."""
        self._thread.join(2 * KEEPALIVE_TIMEOUT_S)

    def _run(self) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(lambda: self._camera.connection.close())
            try:
                with self._listener:
                    self._listener.settimeout(ANSWER_TIMEOUT_S)
                    self._ffmpeg = RtspPeer(stack.enter_context(self._listener.accept()[0]))
                self._serve()
            except EOFError:
                pass  # FFmpeg has hung up, and knows why
            except SourceError as error:
                self.problem = error
            except OSError as error:
                self.problem = network_error(error)

    def _serve(self) -> None:
        while not self._playing:
            for request in self._requests() if readable(None, self._ffmpeg) else ():
                if not self._sequence and request.start_line.split()[1] != self.url:
                    return
                self._ffmpeg.send(self._answer(request).in_reply_to(request))
        while True:
            ready = readable(None, self._camera, self._ffmpeg)
            for request in self._requests() if self._ffmpeg in ready else ():  # keep-alives, and at last TEARDOWN
                with contextlib.suppress(TimeoutError, SourceError):
                    self._forward(request, self._camera_url)
            if self._camera in ready:
                self._camera.replies()
                time.sleep(max(self._pauses.until - time.monotonic() - BATCH_S / 4, BATCH_S))

    def _requests(self) -> list[RtspMessage]:
        try:
            return self._ffmpeg.receive()
        except ConnectionError:
            raise EOFError from None

    def _answer(self, request: RtspMessage) -> RtspMessage:
        method = request.start_line.split()[0]
        if method in ("OPTIONS", "DESCRIBE"):
            self._camera_url, reply = self._session.follow(self._camera_url, partial(self._forward, request))
        else:
            reply = self._forward(request, self._camera_url)
        if reply.start_line.startswith("HTTP"):
            raise SourceError(Fault.NOT_FOUND, "this port is a web server's; RTSP is usually on port 554")
        if method == "OPTIONS" and reply.status != 200:  # no stream depends on it
            return RtspMessage(OK)
        if reply.status == INVALID_RANGE:
            del request.headers["Range"]
            reply = self._forward(request, self._camera_url)
        if method == "SETUP":
            reply = self._with_usable_transport(request, reply)
        if reply.status not in (200, 461):
            raise status_error(reply.status)
        if method == "DESCRIBE" and not reply.headers["Content-Base"]:
            reply.set("Content-Base", self._camera_url)
        self._playing = method == "PLAY"
        return reply

    def _with_usable_transport(self, request: RtspMessage, reply: RtspMessage) -> RtspMessage:
        """FFmpeg goes on to UDP after a 461, and must then be told where the camera is."""
        transport = reply.headers["Transport"] or request.headers.get("Transport", "")
        self.over_udp = "/TCP" not in request.headers.get("Transport", "")
        if not self.over_udp:
            self._tcp_status = reply.status
        if self.over_udp and reply.status != 200 and self._tcp_status not in (200, 461):
            raise status_error(self._tcp_status)  # so the transport was not what it objected to
        if self.over_udp:
            camera_ip = self._camera.connection.getpeername()[0]
            reply.set("Transport", re.sub(";source=[^;]*", "", transport).rstrip(";") + f";source={camera_ip}")
        elif reply.status == 200 and "interleaved" in transport:
            reply.set("Transport", re.sub("^[^;]*", "RTP/AVP/TCP", transport))
        elif reply.status in NO_TCP_STATUSES or (reply.status == 200 and "/TCP" not in transport.upper()):
            return RtspMessage(UNSUPPORTED_TRANSPORT)
        return reply

    def _forward(self, request: RtspMessage, camera_url: str) -> RtspMessage:
        if (origin := Origin.of(camera_url)) != self._origin:
            self._reconnect(origin)
        method, uri, version = request.start_line.split()
        uri = camera_url if uri == self.url else uri
        timeout_s = KEEPALIVE_TIMEOUT_S if self._playing else ANSWER_TIMEOUT_S

        def send(login: dict[str, str]) -> RtspMessage:
            self._sequence += 1
            message = RtspMessage(f"{method} {uri} {version}")
            for name, value in (dict(request.headers) | {"CSeq": str(self._sequence)} | login).items():
                message.set(name, value)
            try:
                return self._camera.ask(message, timeout_s)
            except ConnectionError:
                if self._sequence == 1 or message.headers["Session"]:
                    raise
            self._reconnect(origin)  # some cameras hang up after a challenge or a redirect
            return self._camera.ask(message, timeout_s)

        return self._session.authenticated(origin, method, uri, send)

    def _reconnect(self, origin: Origin) -> None:
        self._camera.connection.close()
        self._camera, self._origin = self._dial(origin), origin

    def _dial(self, origin: Origin) -> RtspPeer:
        return RtspPeer(dial(origin, self._trust), lambda packets: self._ffmpeg.send(packets))
