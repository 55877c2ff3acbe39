"""Starting programs on loopback, and waiting for things."""

import itertools
import os
import socket
import subprocess
import time

# Below the ephemeral range, and apart for each xdist worker, so that nothing takes a port between choosing and binding.
_ports = itertools.count(
    20000 + 1000 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 12000 + os.getpid() % 500
)


def free_port():
    return next(port for port in _ports if not is_listening(port))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds=60, every=None):
    """The first true result. The limit is generous: it ends a hang, and measures nothing.

    Unless `every` is given, it asks less often as time goes by, since each question costs both sides CPU time.
    """
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"still false after {seconds} s"
        time.sleep(every or min(0.05 + waited / 8, 0.5))
    return result


class Program:
    """A process that can be killed and started again, with its output in a file. It runs inside `with`."""

    def __init__(self, command, log, port=None, env=None, ready=None):
        """It has started when it has said `ready` once more, or else when it listens on `port`."""
        self._ready = ready
        self.command, self.log, self.port, self.env = [str(part) for part in command], log, port, env
        self.process = None

    def start(self):
        with self.log.open("a") as log:
            said = self._ready and self.output.count(self._ready)
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self.env, cwd=self.log.parent
            )
        if self._ready or self.port:
            started = (
                (lambda: self.output.count(self._ready) > said) if self._ready else lambda: is_listening(self.port)
            )
            wait_for(lambda: self.process.poll() is not None or started())
            assert self.process.poll() is None, self.output
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def terminate(self):
        self.process.terminate()
        return self.process.wait(30)

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        try:
            self.terminate()
        finally:
            self.kill()
            if "PYTEST_CURRENT_TEST" in os.environ:  # pytest shows it when a test fails
                print(f"--- {self.log.name}\n{self.output[-3000:]}")
