"""What a test needs from the machine. A user's run skips without it; in CI that is a failure."""

import os
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def _missing(reason):
    if os.environ.get("CROWDGAUGE_TEST_EVERYTHING"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)


def need_program(name):
    return shutil.which(name) or _missing(f"{name} is not on PATH")


def need_success(command, reason):
    if not shutil.which(command[0]) or subprocess.run(command, capture_output=True, check=False).returncode:
        _missing(reason)


def need_module(name):
    if find_spec(name) is None:
        _missing(f"{name} is not installed")


def need_data(name):
    """A public data set under CROWDGAUGE_DATA, or else under data/."""
    folder = Path(os.environ.get("CROWDGAUGE_DATA", ROOT / "data")) / name
    return folder if folder.exists() else _missing(f"no {name} in CROWDGAUGE_DATA or data/")


def need_footage():
    """Real people before a fixed camera: vtest.avi from OpenCV's samples."""
    path = Path(os.environ.get("CROWDGAUGE_FOOTAGE", "vtest.avi"))
    return path if path.exists() else _missing("CROWDGAUGE_FOOTAGE does not name OpenCV's vtest.avi")


def need_browser():
    """The headless shell is quicker, since it draws no window around each page."""
    return shutil.which("chromium-headless-shell") or need_program("chromium")
