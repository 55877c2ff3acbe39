"""Cameras whose behaviour a test controls."""

import contextlib
import queue
import socket
import socketserver
import ssl
import threading
import time

import numpy as np

from counting.pictures import to_jpeg
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.simulator.walking import Walkers

LENS = PinholeCamera((10, 4, 6.5), (10, 15))


def scene(people, seed=77, pinhole=LENS):
    """A simulated view in which most of `people` are in sight."""
    rng = np.random.default_rng(seed)
    renderer, walkers = Renderer(Hall(rng), pinhole), Walkers(people, rng)
    walkers.gather(pinhole.looks_at, 0.8, 2.2, at_once=True)
    return renderer.paint(walkers.advance(2))


def noisy(rgb, rng, level=3):
    return np.clip(rgb + rng.normal(0, level, (*rgb.shape[:2], 1)), 0, 255).astype(np.uint8)


class TcpServer(socketserver.ThreadingTCPServer):
    """Calls `talk(socket)` for each connection. Runs inside `with`."""

    daemon_threads = True
    request_queue_size = 32

    def __init__(self, talk, host="127.0.0.1", certificate=None):
        """With a `certificate` and its key it speaks TLS. A test may swap that while it runs."""
        super().__init__((host, 0), None)
        self.certificate = certificate
        self.port, self.connections, self.closing = self.server_address[1], 0, threading.Event()
        self._talk = talk

    def finish_request(self, request, _):
        self.connections += 1
        with contextlib.suppress(OSError), self._secured(request) as client:
            self._talk(client)

    def _secured(self, client):
        if not self.certificate:
            return contextlib.nullcontext(client)
        (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(*self.certificate)
        return context.wrap_socket(client, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class MjpegCamera(TcpServer):
    """An HTTP camera that sends whatever it was last shown; None makes it hang up."""

    def __init__(self, rgb, fps=5, frames=None):
        super().__init__(self._stream)
        self.url, self.requests = f"http://127.0.0.1:{self.port}/video", []
        self._interval, self._frames = 1 / fps, frames or 10**6
        self.show(rgb)

    def show(self, rgb):
        rng = np.random.default_rng(0)
        self._jpegs = None if rgb is None else [to_jpeg(noisy(rgb, rng)) for _ in range(3)]

    def _stream(self, client):
        self.requests.append(client.recv(8192).decode())
        client.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=b\r\n\r\n")
        for index in range(self._frames):
            if not (jpegs := self._jpegs) or self.closing.is_set():
                return
            jpeg = jpegs[index % len(jpegs)]
            client.sendall(b"--b\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg))
            time.sleep(self._interval)


class Relay(TcpServer):
    """Passes TCP through to a loopback port, until `flowing` is cleared; the sockets then stay open."""

    def __init__(self, port):
        super().__init__(self._relay)
        self._target, self.flowing = port, threading.Event()
        self.flowing.set()
        self._open = ()

    def hang_up(self):
        for each in self._open:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _relay(self, client):
        with socket.create_connection(("127.0.0.1", self._target)) as server:
            self._open = client, server
            threading.Thread(target=self._pump, args=(client, server), daemon=True).start()
            self._pump(server, client)

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                self.flowing.wait(120)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


class BadLink(TcpServer):
    """Passes RTSP through, but loses the RTP packets for which `loses(payload)` holds.

    With a `speed`, it carries only so many seconds of video each second.
    """

    def __init__(self, port, loses=lambda payload: False, speed=None):
        super().__init__(self._relay)
        self._target, self.loses, self.speed = port, loses, speed

    def _relay(self, client):
        with socket.create_connection(("127.0.0.1", self._target)) as server:
            threading.Thread(target=self._forward, args=(client, server), daemon=True).start()
            waiting = queue.SimpleQueue()
            threading.Thread(target=self._receive, args=(server.makefile("rb"), waiting), daemon=True).start()
            last, delay_s = None, 0
            while (entry := waiting.get()) and not self.closing.is_set():
                arrived, data = entry
                if data.startswith(b"$"):  # the time that logging in takes is no video
                    delay_s = delay_s + (arrived - (last or arrived)) * (1 / self.speed - 1) if self.speed else 0
                    last = arrived
                time.sleep(max(arrived + delay_s - time.monotonic(), 0))
                client.sendall(data)

    def _forward(self, client, server):
        with contextlib.suppress(OSError):
            while data := client.recv(65536):
                server.sendall(data)

    def _receive(self, server, waiting):
        with contextlib.suppress(OSError, ValueError):
            while data := server.read(1):
                if data == b"$":  # a channel, a length, and an RTP or RTCP packet
                    data += server.read(3)
                    data += server.read(int.from_bytes(data[2:]))
                if not (data[:2] == b"$\0" and self.loses(data[16:])):
                    waiting.put((time.monotonic(), data))
        waiting.put(None)
