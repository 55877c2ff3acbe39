import re
import subprocess
import tomllib

from tests.support.needs import ROOT, need_program

DOCKERFILE = ROOT / "deploy/Dockerfile"


def test_hadolint_finds_nothing():
    done = subprocess.run([need_program("hadolint"), DOCKERFILE], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, "")


def test_both_images_run_as_a_user_that_is_not_root():
    users = {}
    for parent, name, body in re.findall(r"^FROM (\S+) AS (\S+)(.*?)(?=^FROM|\Z)", DOCKERFILE.read_text(), re.M | re.S):
        users[name] = [users.get(parent, "0"), *re.findall(r"^USER (\w+)", body, re.M)][-1]
    assert int(users["cpu"]) > 0 and int(users["gpu"]) > 0


def test_the_build_context_is_what_the_wheel_needs_and_no_more():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {"pyproject.toml", project["project"]["readme"], *project["project"]["license-files"], *packages}
    patterns = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    assert patterns[0] == "*"
    assert {pattern[1:] for pattern in patterns if pattern.startswith("!")} == needed
