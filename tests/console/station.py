"""A running site that many tests share, with a user of each role and a TLS proxy before it."""

import contextlib
import functools
import itertools
import json
import os
from http.client import HTTPConnection

import yaml

from crowdgauge.config.passwords import hash_password
from tests.support import logins as camera_logins
from tests.support.needs import need_program
from tests.support.processes import Program, free_port, wait_for
from tests.support.product import OWN_SESSION, Site
from tests.support.servers import sign_own_certificate

CAMERA_VARIABLE = "CCTV_PASSWORD"
PASSWORD = "a long enough password"
ROLES = {"ada": "admin", "ben": "admin", "olga": "operator", "vic": "viewer"}
TOKENS = {"viewer_token": "a-viewer-token-0123", "admin_token": "an-admin-token-0123"}
ADMIN = {"Authorization": f"Bearer {TOKENS['admin_token']}"}
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
  access_log off;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {
    listen 127.0.0.1:PORT ssl; ssl_certificate server.crt; ssl_certificate_key server.key;
    location /crowd/ { proxy_pass UPSTREAM/; proxy_set_header X-Forwarded-For $remote_addr; }
  }
}
"""

_numbers = itertools.count(1)


@functools.cache
def logins():
    password_hash = hash_password(PASSWORD)
    return TOKENS | {"users": {name: {"role": role, "password_hash": password_hash} for name, role in ROLES.items()}}


def answer(site, path, body=None, **headers):
    """The status. The content is left in `site.said`."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()} | {"Content-Type": "application/json"}
    with contextlib.closing(HTTPConnection("127.0.0.1", site.port, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
        response = connection.getresponse()
        site.said, site.headers = response.read(), response.headers
    return response.status


class Station(Site):
    def __init__(self, folder, settings=None):
        self._lasting = settings or {}
        environment = os.environ | {CAMERA_VARIABLE: camera_logins.PASSWORD}
        first = self._lasting | {"console": logins(), "cameras": {}}
        super().__init__(folder, first, env=environment, wrapper=OWN_SESSION)
        self.data_dir, port = folder / "crowdgauge-data", free_port()
        self.proxy_url = f"https://127.0.0.1:{port}/crowd"
        sign_own_certificate(folder)
        (folder / "nginx.conf").write_text(NGINX.replace("PORT", str(port)).replace("UPSTREAM", self.url))
        command = [need_program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        self.proxy = Program(command, folder / "nginx.log", port)

    def use(self, settings, heading=""):
        """Replaces the config, and waits until that is in use."""
        name = f"Central {next(_numbers)}"
        whole = {"name": name, "console": logins()} | self._lasting | settings
        self.config.write_text(heading + yaml.safe_dump(whole, sort_keys=False, default_flow_style=None))
        answer(self, "/api/settings?camera=", **ADMIN)  # which reads the file at once
        wait_for(lambda: answer(self, "/api/site", **ADMIN) == 200 and json.loads(self.said)["name"] == name)

    def get(self, path):
        assert answer(self, f"/api/{path}", **ADMIN) == 200, self.said
        return json.loads(self.said)

    def saved(self, camera=None):
        settings = yaml.safe_load(self.config.read_text())
        return settings["cameras"][camera] if camera else settings
