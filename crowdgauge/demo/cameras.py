"""The simulated cameras as video streams on loopback, so that the demo takes the same path as real ones."""

import contextlib
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from crowdgauge.demo.station import PINHOLES, Station
from crowdgauge.demo.subway import SUBWAY, stream_subway
from ingest.mjpeg import as_multipart

FRAME_INTERVAL_S = 0.5


@contextlib.contextmanager
def serve_cameras(station: Station) -> Iterator[str]:
    """Yields the URL under which each camera has its name."""
    closing = threading.Event()

    class Camera(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            name = self.path.lstrip("/")
            with contextlib.suppress(OSError):
                if name == SUBWAY:
                    self.begin("video/mp2t")
                    stream_subway(self.wfile.write, closing)
                elif name in PINHOLES and station.picture(name):
                    self.begin("multipart/x-mixed-replace; boundary=frame")
                    self.stream_pictures(name)

        def begin(self, content_type: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.end_headers()

        def stream_pictures(self, name: str) -> None:
            while not closing.is_set() and (jpeg := station.picture(name)):
                self.wfile.write(as_multipart(jpeg))
                closing.wait(FRAME_INTERVAL_S - time.monotonic() % FRAME_INTERVAL_S)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.daemon_threads = False  # one that is inside OpenCV when Python ends aborts the process
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            closing.set()
            server.shutdown()
