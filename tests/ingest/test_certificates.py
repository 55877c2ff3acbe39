import hashlib
import json
import ssl
import subprocess

import pytest
from typer.testing import CliRunner

from counting.pictures import to_jpeg
from crowdgauge.cli.main import app
from crowdgauge.config.pins import PinFolder
from crowdgauge.config.site import load_site
from ingest.errors import Fault
from ingest.net import tls
from ingest.net.tls import Trust, parse_fingerprint
from tests.support.clips import numbered_frames
from tests.support.logins import PASSWORD, USER, Guard
from tests.support.needs import need_program
from tests.support.processes import wait_for
from tests.support.rtsp_camera import RtspCamera
from tests.support.watching import make_feed, more_frames, watching
from tests.support.web_camera import WebCamera

JPEG = to_jpeg(next(numbered_frames(1)))


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """Each with its key. The CA signs "signed" and "renewed" for 127.0.0.1, and "elsewhere" for another host."""
    folder = tmp_path_factory.mktemp("certificates")
    hosts = {"signed": "127.0.0.1", "renewed": "127.0.0.1", "elsewhere": "127.0.0.2"}
    for name in ("ca", "own", "impostor", *hosts):
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        request += f" -keyout {name}.key -out {name}.crt"
        if name == "ca":
            request += " -addext keyUsage=keyCertSign"
        if name in hosts:
            request += f" -CA ca.crt -CAkey ca.key -addext subjectAltName=IP:{hosts[name]}"
        subprocess.run([need_program("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
    return {path.stem: (path, path.with_suffix(".key")) for path in folder.glob("*.crt")}


@pytest.fixture(params=["rtsps", "https"])
def camera(request, pictures, certificates):
    options = {"guard": Guard("Basic"), "certificate": certificates["own"]}
    with RtspCamera(pictures, **options) if request.param == "rtsps" else WebCamera(lambda *_: JPEG, **options) as made:
        yield made


def fingerprint(certificate):
    return "sha256:" + hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate[0].read_text())).hexdigest()


def is_trusted(camera, trust):
    """Whether it gives a picture. If not, it has been sent nothing."""
    before = len(getattr(camera, "requests", None) or getattr(camera, "paths", []))
    with watching(camera.url, USER, PASSWORD, trust=trust) as feed:
        wait_for(lambda: feed.frames or (feed.problem and feed.problem.fault is Fault.CERTIFICATE), every=0.02)
    assert feed.frames or len(getattr(camera, "requests", None) or getattr(camera, "paths", [])) == before
    return bool(feed.frames)


def test_an_impostor_gets_nothing_until_an_admin_accepts_its_certificate(camera, certificates, tmp_path):
    (config := tmp_path / "site.yaml").write_text(f"cameras: {{gate: '{camera.url}'}}")
    site = load_site(config)
    assert is_trusted(camera, site.cameras["gate"].source(site.data_dir).trust)
    camera.certificate, trust = certificates["impostor"], Trust(PinFolder(site.data_dir))  # as after a restart
    assert not is_trusted(camera, trust)
    with watching(camera.url, USER, PASSWORD, trust=trust) as feed:
        wait_for(lambda: feed.problem.fault is Fault.CERTIFICATE)
        command = str(feed.problem).partition("crowdgauge ")[2].split()
        assert command[-1] == fingerprint(certificates["impostor"])
        assert CliRunner().invoke(app, [*command, "--config", str(config)]).exit_code == 0
        assert more_frames(feed, 1)
    camera.certificate = certificates["own"]
    assert not is_trusted(camera, trust)


def test_a_given_ca_vouches_for_its_own_certificates_for_this_host_only(camera, certificates):
    trusted = []
    for name in ("signed", "renewed", "elsewhere", "own"):
        camera.certificate = certificates[name]
        trusted.append(is_trusted(camera, Trust(ca_file=certificates["ca"][0])))
    assert trusted == [True, True, False, False]


def test_a_given_fingerprint_holds_from_the_first_connection(camera, certificates):
    assert not is_trusted(camera, Trust(fingerprint=fingerprint(certificates["impostor"])))
    assert is_trusted(camera, Trust(fingerprint=fingerprint(certificates["own"])))


def test_a_public_certificate_may_be_renewed_but_not_replaced_by_a_private_one(camera, certificates, monkeypatch):
    monkeypatch.setattr(tls, "_public_context", lambda: tls._context_for(certificates["ca"][0]))
    trust, trusted = Trust(), []
    for name in ("signed", "renewed", "own"):
        camera.certificate = certificates[name]
        trusted.append(is_trusted(camera, trust))
    assert trusted == [True, True, False]


def test_a_redirect_out_of_tls_takes_no_login_along(certificates):
    with (
        WebCamera(lambda *_: JPEG, Guard("Basic")) as plain,
        WebCamera(lambda *_: (302, [("Location", plain.url)], b""), certificate=certificates["own"]) as camera,
    ):
        assert "without TLS" in str(make_feed(camera.url, USER, PASSWORD).attempt())
    assert plain.guard.sent == []


def test_video_does_not_leave_tls_for_udp(pictures, certificates):
    with RtspCamera(pictures, certificate=certificates["own"], refuses_tcp=461) as camera:
        assert "neither TCP nor, without TLS, UDP" in str(make_feed(camera.url).attempt())


def test_format_1_of_a_pin_is_read_and_a_damaged_or_newer_one_trusts_nobody(tmp_path):
    (tmp_path / "certificates").mkdir()
    pins, file = PinFolder(tmp_path), tmp_path / "certificates/192.0.2.1%3A322.json"
    found = []
    for content in (
        json.dumps({"format": n, "fingerprint": "sha256:ab"})[:cut] for n, cut in ((1, 99), (2, 99), (1, 9))
    ):
        file.write_text(content)
        found.append(pins.get("192.0.2.1:322"))
    assert found == ["sha256:ab", "unreadable", "unreadable"]


def test_a_pin_that_cannot_be_saved_holds_until_a_restart(tmp_path):
    (tmp_path / "certificates").write_text("in the way")
    PinFolder(tmp_path)["h:322"] = "sha256:ab"
    assert PinFolder(tmp_path).get("h:322") == "sha256:ab"


@pytest.mark.parametrize("text", ["ab" * 32, "sha256:" + "AB" * 32, "sha256 Fingerprint=" + ":".join(["AB"] * 32)])
def test_a_fingerprint_is_taken_as_tools_print_it(text):
    assert parse_fingerprint(text) == "sha256:" + "ab" * 32
