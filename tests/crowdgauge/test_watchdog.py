import os
import socket
import subprocess
import sys

from tests.support.needs import ROOT
from tests.support.product import Site


def test_a_running_monitor_reports_to_systemd(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := str(tmp_path / "notify"))
        systemd.settimeout(60)
        with Site(tmp_path, {"cameras": {}}, env=os.environ | {"NOTIFY_SOCKET": address}):
            assert [systemd.recv(99).split() for _ in range(2)] == [[b"READY=1", b"WATCHDOG=1"]] * 2
    for unit in ("crowdgauge@.service", "crowdgauge-cluster.service"):
        assert {"Type=notify", "WatchdogSec=120"} <= set((ROOT / "deploy/systemd" / unit).read_text().split())


def test_a_process_that_hangs_while_it_holds_the_gil_is_ended_and_says_where():
    script = """if True:
        import ctypes
        from crowdgauge import watchdog
        watchdog.STUCK_AFTER_S = 0.2
        with watchdog.watchdog():
            watchdog.report_progress()
            ctypes.PyDLL(None).sleep(100)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, "line 7" in done.stderr) == (1, True)
