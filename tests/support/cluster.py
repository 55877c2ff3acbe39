"""A site on real Ray nodes, each on a machine of its own, with real Redis and RTSP."""

import contextlib
import json
import os
import subprocess

import yaml

from tests.support.needs import need_module, need_program
from tests.support.network import SWITCH, Network, run
from tests.support.processes import Program, wait_for
from tests.support.product import COMMAND
from tests.support.servers import PASSWORD, RedisServer, RtspServer
from tests.support.witness import WATCHING, Witness, crowd_clip

RAY_TOKEN, ADMIN_TOKEN = "the-ray-token-0123456789", "the-admin-token-0123456789"


class Cluster:
    """The head, and `nodes` more machines. Runs inside `with`."""

    def __init__(self, nodes, cpus=2):
        need_module("ray")
        self._nodes, self._cpus, self._undo = nodes, cpus, contextlib.ExitStack()

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            self.network = network = undo.enter_context(Network(1 + self._nodes))
            self.head, *self.nodes = network.machines
            self.redis = undo.enter_context(RedisServer(network.folder, host=SWITCH, wrapper=network.wrapper))
            self.rtsp = undo.enter_context(RtspServer(network.folder, host=SWITCH, wrapper=network.wrapper))
            undo.enter_context(self.rtsp.camera("hall", crowd_clip(network.folder / "hall.mp4")))
            self.config = network.disk / "site.yaml"
            self.env = os.environ | {"HOME": str(network.disk), "RAY_TMPDIR": str(network.disk)}
            self.env |= {"RAY_AUTH_TOKEN": RAY_TOKEN}
            self.settings = {
                **{"redis": self.redis.url, "listen": "0.0.0.0:8470", "console": {"admin_token": ADMIN_TOKEN}},
                **{"cluster": {"head": f"{self.head.address}:8469", "workers": 2}, "precision": "int8"},
                "defaults": WATCHING | {"password": "${CCTV_PASSWORD}"},
            }
            self.configure("abcd")
            undo.callback(self._show_logs)
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_):
        self._undo.close()

    def configure(self, cameras):
        self.witness = Witness(self.redis.client, cameras)
        settings = self.settings | {"cameras": {camera: self.rtsp.url("hall") for camera in cameras}}
        (self.head.disk / self.config.name).write_text(yaml.safe_dump(settings))

    def boot(self, machine):
        role = ["head", self.config] if machine is self.head else ["join", self.settings["cluster"]["head"]]
        command = [*machine.wrapper, *COMMAND, "cluster", *role, "--cpus", self._cpus]
        log = self.network.folder / f"{machine.name}.log"
        Program(command, log, env=self.env, ready="Ray runtime started").start()

    def crowdgauge(self, *arguments, machine=None, **variables):
        """Only this command's environment has the cameras' password."""
        command = [str(part) for part in (*(machine or self.head).wrapper, *COMMAND, *arguments)]
        environment = {
            name: value for name, value in (self.env | {"CCTV_PASSWORD": PASSWORD} | variables).items() if value
        }
        done = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def up(self):
        done = self.crowdgauge("cluster", "up", self.config)
        assert done.returncode == 0, done.stdout + done.stderr

    def members(self):
        return json.loads(self.crowdgauge("cluster", "status", self.config, "--json").stdout or "{}").get("members", {})

    def workers(self):
        def all_running():
            members = self.members()
            return not any(member["problem"] for member in members.values()) and list(members.values())[1:]

        return wait_for(all_running, 180, 3)  # each question starts a process that imports Ray

    def busy_node(self):
        return next(node for node in self.nodes if node.address in {worker["machine"] for worker in self.workers()})

    def kill_worker(self, worker):
        [machine] = (each for each in self.network.machines if each.address == worker["machine"])
        run(*machine.wrapper, "sh", "-c", f"kill -9 {worker['pid']}")

    def get(self, path):
        command = [*self.network.wrapper, need_program("curl"), "--silent", "--noproxy", "*", "--max-time", "20"]
        command += ["--header", f"Authorization: Bearer {ADMIN_TOKEN}", f"http://{self.head.address}:8470{path}"]
        return subprocess.run(command, capture_output=True, check=False).stdout

    def _show_logs(self):
        if "PYTEST_CURRENT_TEST" in os.environ:
            for log in (
                *self.network.folder.glob("cg*.log"),
                *self.network.folder.glob("disk-*/ray/session_2*/logs/worker*.err"),
            ):
                print(f"--- {log}\n{log.read_text(errors='replace')[-1500:]}")
