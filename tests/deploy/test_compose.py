import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from redis import AuthenticationError, Redis

from tests.support.needs import ROOT, need_program
from tests.support.processes import Program, free_port
from tests.support.product import crowdgauge

SECRETS = {
    "ADMIN_TOKEN": "admin0123456789abcdef",
    "SCRAPE_TOKEN": "scrape0123456789abcdef",
    "GRAFANA_PASSWORD": "grafana0123456789",
    "REDIS_PASSWORD": "redis0123456789",
    "RECEIVER_URL": "http://127.0.0.1:9/hook0123456789",
}


@pytest.fixture(scope="module")
def compose(tmp_path_factory):
    """`config` on a copy, so that a user's own .env plays no part."""
    folder = tmp_path_factory.mktemp("stack")
    for name in ("compose.yaml", "compose.gpu.yaml"):
        shutil.copy(ROOT / "deploy/compose" / name, folder)
    shutil.copy(ROOT / "deploy/compose/example.env", folder / ".env")
    program = need_program("docker-compose")

    def config(variables, *files):
        command = [program, *(f"--file={name}" for name in ("compose.yaml", *files)), "config", "--format=json"]
        return subprocess.run(command, capture_output=True, text=True, check=False, cwd=folder, env=variables)

    return config


@pytest.fixture(scope="module")
def services(compose):
    done = compose(SECRETS)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("name", SECRETS)
def test_no_secret_has_a_default(compose, name):
    done = compose({other: value for other, value in SECRETS.items() if other != name})
    assert done.returncode != 0 and name in done.stderr


def test_only_the_console_and_grafana_are_published_and_only_on_loopback(services):
    ports = {(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())}
    assert ports == {("crowdgauge", "127.0.0.1"), ("grafana", "127.0.0.1")}


def test_no_secret_is_a_process_argument(services):
    commands = json.dumps([service.get("command") for service in services.values()])
    assert [secret for secret in SECRETS.values() if secret in commands] == []


def test_the_gpu_variant_asks_for_the_gpu_image_and_a_gpu(compose):
    worker = json.loads(compose(SECRETS, "compose.gpu.yaml").stdout)["services"]["crowdgauge"]
    assert (worker["build"]["dockerfile"], worker["build"]["target"]) == ("deploy/Dockerfile", "gpu")
    assert worker["deploy"]["resources"]["reservations"]["devices"][0]["driver"] == "nvidia"


def test_the_example_site_is_valid_with_the_variables_that_it_is_given(services):
    variables = os.environ | services["crowdgauge"]["environment"]
    done = crowdgauge("check", ROOT / "deploy/compose/example.site.yaml", env=variables)
    assert done.returncode == 0, done.stderr


def test_the_export_writes_every_file_that_a_server_is_told_to_read(services, tmp_path):
    export = services["export"]
    arguments = [tmp_path if argument == "/monitoring" else argument for argument in export["command"]]
    done = crowdgauge(*arguments, env=os.environ | export["environment"])
    assert (done.returncode, done.stderr) == (0, "")
    settings = (*services["prometheus"]["command"], *services["alertmanager"]["command"])
    settings += tuple(services["grafana"]["environment"].values())
    wanted = [setting.partition("/monitoring/")[2] for setting in settings if "/monitoring/" in setting]
    assert len(wanted) == 4 and all((tmp_path / name).exists() for name in wanted)
    scrape = yaml.safe_load((tmp_path / "prometheus/prometheus.yml").read_text())["scrape_configs"][0]
    assert scrape["static_configs"][0]["targets"][0].partition(":")[0] in services
    token_file = Path(scrape["authorization"]["credentials_file"])
    assert token_file.read_text().strip() == services["crowdgauge"]["environment"]["SCRAPE_TOKEN"]
    assert export["user"] == services["prometheus"]["user"] == services["alertmanager"]["user"]
    assert "groups" not in yaml.safe_load((tmp_path / "grafana/provisioning/alerting/crowdgauge.yml").read_text())


def test_redis_wants_its_password_and_keeps_data_through_a_kill(services, tmp_path):
    need_program("redis-server")
    port, service = free_port(), services["redis"]
    script = service["command"][-1].replace("$$", "$").replace("<<END\n", f"<<END\nbind 127.0.0.1\nport {port}\n")
    client = Redis.from_url(
        services["crowdgauge"]["environment"]["REDIS_URL"].replace("redis:6379", f"127.0.0.1:{port}")
    )
    with Program(["sh", "-c", script], tmp_path / "redis.log", port, os.environ | service["environment"]) as server:
        with pytest.raises(AuthenticationError):
            Redis("127.0.0.1", port).ping()
        client.set("kept", 1)
        if (arguments := Path(f"/proc/{server.process.pid}/cmdline")).exists():
            assert SECRETS["REDIS_PASSWORD"] not in arguments.read_text()
        server.kill()
        server.start()
        assert client.get("kept") == b"1"
