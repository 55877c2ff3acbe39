import os
import subprocess

import pytest
import yaml

from tests.deploy.kubernetes import api_server
from tests.support.needs import ROOT, need_program
from tests.support.product import invoke

CAMERAS = {"platform 4: {{ east }}": {"url": "rtsp://192.0.2.31/1", "alerts": {"warning": {"people": 300}}}}
SMALLEST = {"image": "registry.example/crowdgauge:cpu", "existingSecret": "site", "config": {"cameras": CAMERAS}}
LARGEST = SMALLEST | {
    "config": {"cameras": CAMERAS, "retraining": {"schedule": "0 3 * * *"}},
    "retraining": {"image": "registry.example/crowdgauge:train"},
    **{"shards": 3, "gpu": True, "consoleUrls": [f"https://crowd-{n}.example" for n in range(3)]},
    **{"storage": {"className": "fast"}, "imagePullSecrets": [{"name": "registry"}], "nodeSelector": {"site": "a"}},
    "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}],
}
SECRET = {"ADMIN_TOKEN": "0123456789abcdef", "SCRAPE_TOKEN": "fedcba9876543210", "REDIS_URL": "redis://127.0.0.1:9/0"}


def helm(values, *command):
    arguments = [
        need_program("helm"),
        *(command or ("template", "site")),
        ROOT / "deploy/helm/crowdgauge",
        "--values=-",
    ]
    return subprocess.run(arguments, input=yaml.safe_dump(values), capture_output=True, text=True, check=False)


def rendered(values, kind):
    done = helm(values)
    assert done.returncode == 0, done.stderr
    return [each for each in yaml.safe_load_all(done.stdout) if each and each["kind"] == kind]


def containers(values):
    return [each["spec"]["template"]["spec"]["containers"][0] for each in rendered(values, "Deployment")]


def test_helm_lint_finds_nothing():
    done = helm(LARGEST, "lint", "--strict")
    assert done.returncode == 0, done.stdout


def test_a_real_api_server_admits_it_under_the_restricted_pod_standard(tmp_path):
    with api_server(tmp_path) as kubectl:
        kubectl("create", "namespace", "strict")
        kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/warn=restricted")
        dry_run = ("apply", "--namespace=strict", "--dry-run=server", "--warnings-as-errors", "--filename=-")
        for values, objects in ((SMALLEST, 4), (LARGEST, 11)):
            done = kubectl(*dry_run, manifests=helm(values).stdout)
            assert (done.returncode, done.stdout.count("created (server dry run)")) == (0, objects), done.stderr
        for right, wrong in (("runAsNonRoot: true", "runAsNonRoot: false"), ("livenessProbe", "livenesProbe")):
            assert kubectl(*dry_run, manifests=helm(SMALLEST).stdout.replace(right, wrong)).returncode != 0


def test_each_shard_is_one_worker_with_probes_limits_and_its_own_volume():
    workers, deployments = containers(LARGEST), rendered(LARGEST, "Deployment")
    assert [worker["args"][worker["args"].index("--shard") + 1] for worker in workers] == ["0/3", "1/3", "2/3"]
    for worker in workers:
        assert {"startupProbe", "livenessProbe", "readinessProbe"} <= worker.keys()
        assert worker["resources"]["limits"].keys() == {"cpu", "memory", "nvidia.com/gpu"}
    claims = [each["spec"]["template"]["spec"]["volumes"][1]["persistentVolumeClaim"] for each in deployments]
    assert claims == [{"claimName": each["metadata"]["name"]} for each in rendered(LARGEST, "PersistentVolumeClaim")]
    selectors = [service["spec"]["selector"] for service in rendered(LARGEST, "Service")]
    assert selectors == [each["spec"]["template"]["metadata"]["labels"] for each in deployments]


def test_a_schedule_becomes_a_cron_job_on_the_volume_of_shard_0_and_the_workers_only_watch_it():
    [job] = rendered(LARGEST, "CronJob")
    first = rendered(LARGEST, "Deployment")[0]["spec"]["template"]
    pod = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    [near] = pod["affinity"]["podAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    assert (job["spec"]["schedule"], pod["volumes"]) == ("0 3 * * *", first["spec"]["volumes"])
    assert near["labelSelector"]["matchLabels"] == first["metadata"]["labels"]
    assert yaml.safe_load(rendered(LARGEST, "ConfigMap")[0]["data"]["site.yaml"])["retraining"]["external"]


@pytest.mark.parametrize("values", [SMALLEST, LARGEST], ids=["smallest", "largest"])
def test_the_config_is_valid_with_the_variables_that_a_pod_is_given(values, tmp_path):
    config = rendered(values, "ConfigMap")[0]["data"]["site.yaml"]
    (tmp_path / "site.yaml").write_text(config)
    given = {each["name"]: each.get("value") or SECRET[each["name"]] for each in containers(values)[-1]["env"]}
    done = invoke("check", tmp_path / "site.yaml", env=os.environ | given)
    assert done.returncode == 0 and next(iter(CAMERAS)) in done.stdout, done.stderr
    assert ("redis" in yaml.safe_load(config)) == ("shards" in values)


@pytest.mark.parametrize(
    ("change", "restarts"), [({"cameras": {"new": "rtsp://192.0.2.9/"}}, False), ({"model": "m"}, True)]
)
def test_only_a_change_that_needs_a_restart_causes_one(change, restarts):
    changed = SMALLEST | {"config": SMALLEST["config"] | change}
    assert (rendered(changed, "Deployment") != rendered(SMALLEST, "Deployment")) == restarts


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("image", ""),
        ("existingSecret", ""),
        ("config", {}),
        ("shards", 0),
        ("shard", 2),
        ("consoleUrls", ["http://a"] * 2),
    ],
)
def test_a_missing_or_wrong_value_is_named(key, value):
    done = helm(SMALLEST | {key: value})
    assert done.returncode != 0 and key in done.stderr
