"""crowdgauge, run as its users run it."""

import io
import logging
import os
import subprocess
import sys
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch
from urllib.request import urlopen

import yaml
from prometheus_client.parser import text_string_to_metric_families

from crowdgauge.cli.main import main
from tests.support.processes import Program, free_port

COMMAND = [sys.executable, "-m", "crowdgauge"]
QUICK = {"hold": "1s", "clear_hold": "2s"}
# Retraining has the lowest priority, so other tests would starve it. Linux gives each session its own share of the CPU.
OWN_SESSION = ["setsid"]


def crowdgauge(*arguments, **options):
    command = [*(OWN_SESSION if "retrain" in arguments else []), *COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def invoke(*arguments, cwd=".", env=None):
    """Like `crowdgauge`, but in this process, which spares a second or two of imports."""
    command, status = ["crowdgauge", *map(str, arguments)], 0
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, env or {}, clear=bool(env)))
        stack.enter_context(patch("sys.argv", command))
        stack.enter_context(patch("signal.signal"))  # Ctrl-C stays pytest's
        stack.enter_context(patch.object(logging.root, "handlers", [logging.StreamHandler(stderr)]))
        try:
            with chdir(cwd), redirect_stdout(stdout), redirect_stderr(stderr):
                main()
        except SystemExit as ending:
            status = ending.code or 0
    said, logged = (each.buffer.getvalue().decode() for each in (stdout, stderr))
    assert "Traceback" not in logged, logged
    return subprocess.CompletedProcess(command, status, said, logged)


class Served(Program):
    """Any command that serves /metrics."""

    def __init__(self, folder, *arguments, env=None, wrapper=()):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = [*wrapper, *COMMAND, *arguments, "--listen", f"127.0.0.1:{port}"]
        super().__init__(command, folder / f"crowdgauge-{port}.log", port, env)

    def scrape(self):
        with urlopen(f"{self.url}/metrics", timeout=60) as answer:
            return answer.read().decode()

    def metric(self, name, **labels):
        """The value of crowdgauge_<name>, or None if no series has these labels."""
        lines = "\n".join(line for line in self.scrape().splitlines() if line.startswith(f"crowdgauge_{name}"))
        samples = (sample for family in text_string_to_metric_families(lines) for sample in family.samples)
        return next(
            (s.value for s in samples if s.name == f"crowdgauge_{name}" and labels.items() <= s.labels.items()), None
        )


class Site(Served):
    """`crowdgauge run` on a config made of `settings`."""

    def __init__(self, folder, settings, *arguments, **options):
        self.config = folder / "site.yaml"
        self.configure(settings)
        super().__init__(folder, "run", self.config, *arguments, **options)

    def configure(self, settings):
        self.config.write_text(yaml.safe_dump(settings, sort_keys=False))
