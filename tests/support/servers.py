"""Real servers on loopback."""

import json
import subprocess
from urllib.parse import urlencode
from urllib.request import urlopen

import yaml
from redis import Redis

from tests.support.needs import need_program
from tests.support.processes import Program, free_port, wait_for

VIEWER, PASSWORD = "viewer", "s3cr@t#pw+x"


def sign_own_certificate(folder, name="camera"):
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -keyout server.key -out server.crt"
    subprocess.run([need_program("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
    return folder / "server.crt", folder / "server.key"


class RedisServer(Program):
    def __init__(self, folder, persistent=True, host="127.0.0.1", wrapper=()):
        """With a `wrapper` it is in another network, and our own client comes in by a Unix socket."""
        port = free_port()
        options = ["--port", port, "--bind", host, "--save", "", "--appendonly", "yes" if persistent else "no"]
        options += ["--protected-mode", "no", "--unixsocket", folder / "redis.sock"] if wrapper else []
        command = [*wrapper, need_program("redis-server"), *options]
        super().__init__(command, folder / "redis.log", ready="Ready to accept connections")
        self.port, self.url = port, f"redis://{host}:{port}/0"
        self.client = Redis.from_url(f"unix://{folder}/redis.sock" if wrapper else self.url)

    def entries(self, stream):
        return [json.loads(fields[b"json"]) for _, fields in self.client.xrange(stream)]


class RtspServer(Program):
    """mediamtx. Watching takes VIEWER and PASSWORD."""

    def __init__(self, folder, method="basic", host="127.0.0.1", wrapper=(), tls=False):
        port, self.host, self.wrapper = free_port(), host, wrapper
        users = [
            {"user": VIEWER, "pass": PASSWORD, "permissions": [{"action": "read"}]},
            {"user": "source", "pass": "source", "permissions": [{"action": "publish"}]},
        ]
        config = {
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
            **{"rtspAddress": f"{host}:{port}", "rtspTransports": ["tcp"], "rtspAuthMethods": [method]},
            **{"authInternalUsers": users, "paths": {"all_others": None, "single": {"maxReaders": 1}}},
        }
        if tls:
            self.tls_port = free_port()
            config |= {"rtspEncryption": "optional", "rtspsAddress": f"{host}:{self.tls_port}"}
            sign_own_certificate(folder)
        (folder / f"mediamtx-{port}.yml").write_text(yaml.safe_dump(config))
        command = [*wrapper, need_program("mediamtx"), f"mediamtx-{port}.yml"]
        super().__init__(command, folder / f"mediamtx-{port}.log", ready="listener opened")
        self.port = port

    def url(self, path):
        return f"rtsp://{self.host}:{self.port}/{path}"

    def camera(self, path, clip):
        return _Camera(self, path, clip)


class _Camera(Program):
    """Publishes a clip in a loop."""

    def __init__(self, server, path, clip):
        source = ["-v", "error", "-re", "-stream_loop", "-1", "-i", clip, "-c", "copy"]
        target = ["-f", "rtsp", "-rtsp_transport", "tcp", server.url(path).replace("//", "//source:source@")]
        super().__init__(
            [*server.wrapper, need_program("ffmpeg"), *source, *target], server.log.with_name(f"camera-{path}.log")
        )
        self._announcements = lambda: server.output.count(f"is publishing to path '{path}'")

    def start(self):
        before = self._announcements()
        super().start()
        wait_for(lambda: self._announcements() > before)
        return self


class PrometheusServer(Program):
    def __init__(self, folder, config_file):
        port = free_port()
        options = [
            f"--config.file={config_file}",
            f"--web.listen-address=127.0.0.1:{port}",
            f"--storage.tsdb.path={folder}/tsdb",
        ]
        super().__init__([need_program("prometheus"), *options], folder / "prometheus.log", port)

    def query(self, expression):
        """(labels, value) pairs; none while the server is starting."""
        try:
            with urlopen(f"http://127.0.0.1:{self.port}/api/v1/query?{urlencode({'query': expression})}") as answer:
                return [(row["metric"], float(row["value"][1])) for row in json.load(answer)["data"]["result"]]
        except OSError as error:
            if getattr(error, "code", None) == 400:
                raise
            return []
