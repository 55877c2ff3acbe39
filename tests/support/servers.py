"""Real servers on loopback."""

import json
from urllib.parse import urlencode
from urllib.request import urlopen

import yaml
from redis import Redis

from tests.support.needs import need_program
from tests.support.processes import Program, free_port, wait_for

VIEWER, PASSWORD = "viewer", "s3cr@t#pw+x"


class RedisServer(Program):
    def __init__(self, folder, persistent=True):
        port = free_port()
        options = ["--port", port, "--bind", "127.0.0.1", "--save", "", "--appendonly", "yes" if persistent else "no"]
        super().__init__([need_program("redis-server"), *options], folder / "redis.log", port)
        self.url = f"redis://127.0.0.1:{port}/0"
        self.client = Redis.from_url(self.url)

    def entries(self, stream):
        return [json.loads(fields[b"json"]) for _, fields in self.client.xrange(stream)]


class RtspServer(Program):
    """mediamtx. Watching takes VIEWER and PASSWORD."""

    def __init__(self, folder, method="basic"):
        port = free_port()
        users = [
            {"user": VIEWER, "pass": PASSWORD, "permissions": [{"action": "read"}]},
            {"user": "source", "pass": "source", "permissions": [{"action": "publish"}]},
        ]
        config = {
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
            **{"rtspAddress": f"127.0.0.1:{port}", "rtspTransports": ["tcp"], "rtspAuthMethods": [method]},
            **{"authInternalUsers": users, "paths": {"all_others": None, "single": {"maxReaders": 1}}},
        }
        (folder / f"mediamtx-{port}.yml").write_text(yaml.safe_dump(config))
        super().__init__([need_program("mediamtx"), f"mediamtx-{port}.yml"], folder / f"mediamtx-{port}.log", port)

    def url(self, path):
        return f"rtsp://127.0.0.1:{self.port}/{path}"

    def camera(self, path, clip):
        return _Camera(self, path, clip)


class _Camera(Program):
    """Publishes a clip in a loop."""

    def __init__(self, server, path, clip):
        source = ["-v", "error", "-re", "-stream_loop", "-1", "-i", clip, "-c", "copy"]
        target = ["-f", "rtsp", "-rtsp_transport", "tcp", server.url(path).replace("//", "//source:source@")]
        super().__init__([need_program("ffmpeg"), *source, *target], server.log.with_name(f"camera-{path}.log"))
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
