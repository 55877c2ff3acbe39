"""Real Ray nodes. `make faults` has the slower failures, and times them all."""

import json
import os
import shutil
import subprocess

import pytest

from counting.bundle import SHIPPED
from tests.support.cluster import ADMIN_TOKEN, RAY_TOKEN, Cluster
from tests.support.network import run
from tests.support.processes import wait_for
from tests.support.servers import PASSWORD


@pytest.fixture(scope="module")
def cluster():
    with Cluster(nodes=1) as cluster:
        for machine in cluster.network.machines:
            cluster.boot(machine)
        cluster.up()
        cluster.witness.await_alerts()
        yield cluster


def test_one_console_shows_every_camera_and_lists_the_workers_for_prometheus(cluster):
    workers = cluster.workers()
    assert sorted(worker["machine"] for worker in workers) == [machine.address for machine in cluster.network.machines]
    [found] = json.loads(cluster.get("/targets"))
    assert found["targets"] == [f"{cluster.head.address}:8470", *(worker["address"] for worker in workers)]
    wait_for(lambda: cluster.get("/metrics").count(b"crowdgauge_standing_alert_level{") == 4)
    assert [(each["camera"], each.get("reason")) for each in json.loads(cluster.get("/api/site"))["cameras"]] == [
        (camera, None) for camera in "abcd"
    ]
    assert all(cluster.get(f"/api/picture?camera={camera}").startswith(b"\xff\xd8") for camera in "abcd")


def test_a_worker_is_not_the_first_to_be_starved_or_killed(cluster):
    [worker] = (each for each in cluster.workers() if each["machine"] == cluster.head.address)
    shown = run(*cluster.head.wrapper, "cat", *(f"/proc/{worker['pid']}/{name}" for name in ("stat", "oom_score_adj")))
    fields = shown.rpartition(")")[2].split()
    assert int(fields[16]) <= max(os.nice(0), 0) and int(fields[-1]) < 1000


def test_up_again_restarts_nothing_and_applies_a_new_camera(cluster):
    before = [worker["pid"] for worker in cluster.workers()]
    cluster.configure("abcde")
    cluster.up()
    assert [worker["pid"] for worker in cluster.workers()] == before
    cluster.witness.await_alerts()


def test_a_killed_worker_comes_back_and_no_alert_ends_or_repeats(cluster):
    victim = cluster.workers()[0]
    cluster.witness.blind_through(lambda: cluster.kill_worker(victim))
    assert cluster.workers()[0]["pid"] != victim["pid"]


def test_a_promoted_model_reaches_the_other_machine(cluster):
    shutil.copytree(SHIPPED / "fast", bundle := cluster.network.folder / "bundle")
    (bundle / "card.json").write_text(json.dumps(json.loads((bundle / "card.json").read_text()) | {"name": "ours"}))
    assert cluster.crowdgauge("models", "promote", cluster.config, bundle, "--force").returncode == 0
    newest = lambda camera: cluster.witness.entries(f"crowdgauge:readings:{camera}", 1)[0]  # noqa: E731
    wait_for(lambda: all(newest(camera)["model"] == "ours" for camera in cluster.witness.cameras))
    assert list(cluster.nodes[0].disk.glob("crowdgauge-data/models/*/card.json"))


def test_a_wrong_token_is_refused_and_no_secret_is_in_rays_logs_state_or_arguments(cluster):
    refused = cluster.crowdgauge("cluster", "status", cluster.config, RAY_AUTH_TOKEN="another")
    assert (refused.returncode, "token" in refused.stderr) == (2, True)
    folders = [
        cluster.head.disk / "crowdgauge-data/cluster/ray",
        *(each.disk / "ray" for each in cluster.network.machines),
    ]
    kept = [path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()]
    pids = [pid for each in cluster.network.machines for pid in each.pids()]
    arguments = subprocess.run(["cat", *(f"/proc/{pid}/cmdline" for pid in pids)], capture_output=True, check=False)
    everything = b"".join([*kept, arguments.stdout])
    assert b"watching" in everything and b"brief.json" in everything and b"gcs_server" in everything
    assert [secret for secret in (PASSWORD, ADMIN_TOKEN, RAY_TOKEN) if secret.encode() in everything] == []


def test_the_workers_count_on_while_the_head_is_dead_and_its_own_return_with_it(cluster):
    cluster.witness.blind_through(lambda: (cluster.head.kill(), cluster.boot(cluster.head)))
    wait_for(lambda: cluster.get("/healthz") == b"ok", 120, 1)


def test_down_stops_everything_and_ends_no_alert(cluster):
    (other := cluster.head.disk / "headless.yaml").write_text("cameras: {}\n")
    address = cluster.settings["cluster"]["head"]
    down = cluster.crowdgauge("cluster", "down", cluster.config.with_name(other.name), RAY_ADDRESS=address)
    assert down.stdout == "3 stopped\n", down.stderr
    assert (cluster.members(), cluster.get("/healthz")) == ({}, b"")
    assert not list(cluster.head.disk.rglob("brief.json"))
    cluster.witness.check()


def test_on_one_machine_up_starts_ray_on_loopback_with_a_new_token_and_down_stops_it(cluster):
    [machine], config = cluster.nodes, cluster.config
    for each in cluster.network.machines:
        each.kill()
    (machine.disk / config.name).write_text("data_dir: alone\ncameras: {}\n")
    done = cluster.crowdgauge("cluster", "up", config, machine=machine, RAY_AUTH_TOKEN=None)
    assert done.stdout.startswith("hub: running on 127.0.0.1:8470"), done.stderr
    assert (machine.disk / ".ray/auth_token").stat().st_mode & 0o077 == 0
    listening = [line.split()[3] for line in run(*machine.wrapper, "ss", "-Htln").splitlines()]
    assert [address for address in listening if "127.0.0.1" not in address] == []
    assert cluster.crowdgauge("cluster", "down", config, machine=machine, RAY_AUTH_TOKEN=None).returncode == 0
    wait_for(lambda: not machine.pids())
