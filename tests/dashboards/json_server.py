"""An HTTP server on loopback that takes and gives JSON."""

import json
from http.server import BaseHTTPRequestHandler

from tests.support.cameras import TcpServer


class JsonServer(TcpServer):
    """`answer(method, path, headers, body)` returns a status and a body. Runs inside `with`."""

    def __init__(self, answer):
        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                status, content = answer(self.command, self.path, self.headers, body)
                self.send_response(status)
                self.send_header("Content-Type", "text/html" if isinstance(content, str) else "application/json")
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(json.dumps(content).encode())

            do_GET = do_POST = do_PUT = respond

            def log_message(self, *_):
                pass

        super().__init__(lambda client: Handler(client, None, self))
        self.url = f"http://127.0.0.1:{self.port}"
