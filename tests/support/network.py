"""Several machines on this one: network namespaces around a switch, with no route to anywhere else."""

import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from tests.support.needs import need_success
from tests.support.processes import wait_for

SWITCH = "10.77.0.1"
DISK_MB = 200


def run(*command):
    return subprocess.run([str(part) for part in command], check=True, capture_output=True, text=True).stdout


class Machine:
    """Each has a small disk of its own, which it sees at the same path as the others see theirs."""

    def __init__(self, network, number):
        self.name, self.address, self._switch = f"{network.name}-{number}", f"10.77.0.{number}", network.name
        self.disk, self._cable = network.folder / f"disk-{number}", f"cable{number}"
        self._seen_as, self._keeping = network.disk, set()

    def pids(self):
        return set(run("ip", "netns", "pids", self.name).split()) - self._keeping

    def kill(self):
        def gone():
            for pid in (pids := self.pids()):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGKILL)
            return not pids

        wait_for(gone)

    def plug(self, connected):
        run("ip", "-n", self._switch, "link", "set", self._cable, "up" if connected else "down")

    @contextlib.contextmanager
    def built(self):
        with contextlib.ExitStack() as undo:
            run("ip", "netns", "add", self.name)
            undo.callback(run, "ip", "netns", "delete", self.name)
            self.disk.mkdir()
            run("mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "disk", self.disk)
            undo.callback(run, "umount", "--lazy", self.disk)
            cable = ["link", "add", self._cable, "master", "switch", "type", "veth", "peer", "eth0", "netns", self.name]
            run("ip", "-n", self._switch, *cable)
            for command in (f"address add {self.address}/24 dev eth0", "link set eth0 up", "link set lo up"):
                run("ip", "-n", self.name, *command.split())
            self.plug(True)
            self._start_init(undo)
            yield self

    def _start_init(self, undo):
        """Its own processes too, since Ray looks through them for other nodes."""
        script = 'mount --bind "$0" "$1" && echo && exec sleep infinity'
        command = ["ip", "netns", "exec", self.name, "unshare", "--pid", "--kill-child", "--mount-proc", "sh", "-c"]
        holder = undo.enter_context(
            subprocess.Popen([*command, script, self.disk, self._seen_as], stdout=subprocess.PIPE)
        )
        undo.callback(holder.kill)
        holder.stdout.readline()
        self._keeping = self.pids()
        [init] = self._keeping - {str(holder.pid)}
        self.wrapper = ["nsenter", "--target", init, "--net", "--mount", "--pid", "--"]


class Network:
    """Runs inside `with`. Servers that `wrapper` starts are on the switch itself."""

    def __init__(self, machines):
        need_success(["unshare", "--net", "--mount", "ip", "link"], "network namespaces need root and iproute2")
        self._count, self._undo = machines, contextlib.ExitStack()

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            # Short, since Ray's sockets go under it.
            self.folder = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="cg", dir="/tmp")))
            self.name, self.disk = self.folder.name, self.folder / "d"
            self.disk.mkdir()
            run("ip", "netns", "add", self.name)
            undo.callback(run, "ip", "netns", "delete", self.name)
            switch = ("link add switch type bridge", f"address add {SWITCH}/24 dev switch", "link set switch up")
            for command in (*switch, "link set lo up"):
                run("ip", "-n", self.name, *command.split())
            self.wrapper = ["ip", "netns", "exec", self.name]
            self.machines = [undo.enter_context(Machine(self, 2 + index).built()) for index in range(self._count)]
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_):
        self._undo.close()
