"""A real Kubernetes API server on loopback, with no nodes."""

import contextlib
import secrets
import subprocess

import yaml

from tests.support.needs import need_program
from tests.support.processes import Program, free_port, wait_for


@contextlib.contextmanager
def api_server(folder):
    """Gives a function that runs kubectl against it."""
    programs = {name: need_program(name) for name in ("etcd", "kube-apiserver", "kubectl", "openssl")}
    store_port, peer_port, port, token = free_port(), free_port(), free_port(), secrets.token_hex()
    store, peer = (f"http://127.0.0.1:{each}" for each in (store_port, peer_port))
    subprocess.run([programs["openssl"], "genrsa", "-out", folder / "accounts.key", "2048"], check=True)
    (folder / "tokens.csv").write_text(f"{token},tester,1,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "apiserver.crt")}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(yaml.safe_dump(config))

    def kubectl(*arguments, manifests=None):
        command = [programs["kubectl"], f"--kubeconfig={folder}/kubeconfig", f"--cache-dir={folder}/cache", *arguments]
        return subprocess.run(command, input=manifests, capture_output=True, text=True, check=False)

    etcd = [
        *(programs["etcd"], "--data-dir=etcd", f"--listen-client-urls={store}", f"--advertise-client-urls={store}"),
        *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}"),
    ]
    server = [
        *(programs["kube-apiserver"], f"--etcd-servers={store}", f"--secure-port={port}", "--cert-dir=."),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none"),
        *("--token-auth-file=tokens.csv", "--service-account-issuer=test", "--service-cluster-ip-range=10.0.0.0/24"),
        *("--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key"),
    ]
    with Program(etcd, folder / "etcd.log", store_port), Program(server, folder / "apiserver.log", port) as running:
        try:
            wait_for(lambda: kubectl("get", "--raw=/readyz").returncode == 0, every=1)
            yield kubectl
        finally:
            running.kill()  # it takes its time over a polite request
