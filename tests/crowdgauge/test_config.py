from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counting.decisions.alerts import Level
from counting.errors import InputError
from crowdgauge.config.following import ConfigFile
from crowdgauge.config.loading import load
from crowdgauge.config.sharding import Shard
from crowdgauge.config.site import Site

CAMERA = "cameras:\n  a:\n    url: rtsp://192.0.2.1/s\n"
SLANTED = "[[0.103, 0.21], [0.77, 0.313], [0.52, 0.905]]"
SQUARE = "[[0, 0], [0.5, 0], [0.5, 0.5], [0, 0.5]]"


def site(text):
    return load(Path("site.yaml"), Site, text if isinstance(text, bytes) else text.encode())


def refusal(text):
    with pytest.raises(InputError) as error:
        site(text)
    return str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            f"{CAMERA}    zones:\n      z:\n        polygon: {SQUARE}\n        alert: {{}}\n",
            'site.yaml:7: cameras.a.zones.z: unknown key "alert"; did you mean "alerts"?',
        ),
        ("camera:\n  a: rtsp://h/s\n", 'site.yaml:1: unknown key "camera"; did you mean "cameras"?'),
        ("", 'site.yaml: "cameras" is missing'),
        ("name:\N{NO-BREAK SPACE}Central\ncameras: {}\n", "no-break spaces"),
        ("```yaml\ncameras: {}\n```\n", "lines of backticks"),
        (f"{CAMERA}  a:\n    url: rtsp://192.0.2.2/s\n", 'site.yaml:4: "a" is already on line 2'),
        ("cameras:\n  a:\n    fps: 2\n", 'site.yaml:2: cameras.a: "url" is missing'),
        ("cameras:\n  - url: rtsp://h/s\n", "site.yaml:1: cameras: expected names with their settings"),
        ("cameras:\n\ta: rtsp://h/s\n", "site.yaml:2: not valid YAML"),
        (f"defaults:\n  fps: 0\n{CAMERA}", "site.yaml:2: defaults.fps: expected"),
        (f"{CAMERA}    password: ${{NOT_SET}}\n", "site.yaml:4: the environment variable NOT_SET is not set"),
        (
            f"{CAMERA}    masks: [[[0, 0], [640, 0], [0, 1]]]\n",
            "site.yaml:4: cameras.a.masks.0.1.0: picture coordinates",
        ),
        (f"{CAMERA}    masks: [[[0, 0], [1, 1], [1, 0], [0, 0.5]]]\n", "crosses itself"),
        (f"{CAMERA}    masks: [{SLANTED}]\n    zones: {{z: {{polygon: {SLANTED}}}}}\n", "outside the masks"),
        (f"{CAMERA}    masks: [[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]]\n", "outside the masks"),
        (f"{CAMERA}    rotate: 45\n", "cameras.a.rotate: expected 90, 180 or 270"),
        (
            f"{CAMERA}    masks: [{SQUARE}]\n    zones: {{z: {{polygon: {SQUARE}}}}}\n",
            "site.yaml:5: cameras.a.zones.z: none of it",
        ),
        (f"{CAMERA}    zones: {{all: {{polygon: {SQUARE}}}}}\n", '"all" is the whole picture'),
        (
            f"{CAMERA}    alerts:\n      warning: {{density: 2}}\n",
            "site.yaml:4: cameras.a.alerts: a density limit needs",
        ),
        (f"{CAMERA}    alerts: {{warning: {{people: 9, clear: 12}}}}\n", "clear: must not lie above the limit, 9"),
        (f"{CAMERA}    alerts: {{warning: {{people: 9}}, critical: {{people: 5}}}}\n", "below the warning limit"),
        (f"{CAMERA}    alerts: {{warning: {{people: nan}}}}\n", "finite"),
        (f"{CAMERA}    alerts: {{warning: {{people: 9, hold: soon}}}}\n", "expected a duration"),
        (f"{CAMERA}    alerts: {{warning: {{people: 9, schedule: [{{people: 5}}]}}}}\n", '"timezone"'),
        (f"timezone: Mars/Olympus\n{CAMERA}", "site.yaml:1: timezone"),
        (f"listen: localhost\n{CAMERA}", "site.yaml:1: listen: expected an address and port"),
        (f"{CAMERA}# caf\xe9\n".encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_an_error_names_the_file_line_and_cause(text, message):
    assert message in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "cameras:\n  a:\n    url: rtsp://u:hunter#2@h/s\n",
        f"{CAMERA}    username: u\n    password: @hunter\n",
        f"{CAMERA}    username: u\n    password: *hunter\n",
        f"{CAMERA}    username: u\n    password: !hunter\n",
        f"{CAMERA}    username: u\n    password: &hunter\n",
        f"{CAMERA}    username: u\n    password: #hunter\n",
        f"{CAMERA}    username: u\n    password: [hunter]\n",
        f"{CAMERA}    username: u\n    password: 'hunter\n",
        f"{CAMERA}    pasword: hunter\n",
        f"defaults: {{username: u, password: x,hunter}}\n{CAMERA}",
        f"defaults: {{username: u, password:hunter}}\n{CAMERA}",
        f"redis: redis://:hunter/2@h:6379\n{CAMERA}",
        f"redis: redis://:123/hunter@h:6379\n{CAMERA}",
        f"webhook: htp://h/hunter\n{CAMERA}",
    ],
)
def test_a_mistyped_secret_is_refused_and_not_printed(text):
    assert "hunter" not in refusal(text)


@pytest.mark.parametrize("password", ["012345", "1e3", "no", "12:30", "0x1F", "1_000", "2027-01-02", "pa$$word"])
def test_a_password_that_looks_like_something_else_stays_as_typed(password):
    assert (
        site(f"{CAMERA}    username: u\n    password: {password}\n").cameras["a"].password.get_secret_value()
        == password
    )


def test_the_environment_fills_values_and_cannot_add_structure(monkeypatch):
    monkeypatch.setenv("PW", "a: [#'${X}")
    monkeypatch.setenv("FPS", "3")
    camera = site(f"{CAMERA}    username: ${{WHO:-me}}\n    password: ${{PW}}\n    fps: ${{FPS}}\n").cameras["a"]
    assert (camera.username, camera.password.get_secret_value(), camera.fps) == ("me", "a: [#'${X}", 3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = "cameras:\n  entrée: rtsp://h/s\n  101: rtsp://h/t\n  no: rtsp://h/u\n"
    assert list(site(text.replace("\n", "\r\n").encode(encoding)).cameras) == ["entrée", "101", "no"]


def test_a_camera_overrides_defaults_but_keeps_the_levels_it_does_not_name():
    text = "defaults: {fps: 3, alerts: {critical: {people: 90}}}\n"
    text += "cameras:\n  a: &a {url: 'rtsp://h/s', alerts: {warning: {people: 5}}}\n  b: {<<: *a, fps: all}\n"
    a, b = site(text).cameras.values()
    assert (a.fps, b.fps) == (3, "all")
    assert {level: limit.people for level, limit in b.alerts.by_level().items()} == {
        Level.warning: 5,
        Level.critical: 90,
    }


def test_paths_are_relative_to_the_file(tmp_path):
    loaded = load(tmp_path / "site.yaml", Site, b"model: mine\ncameras: {a: clip.mp4}")
    assert (loaded.data_dir, loaded.model) == (tmp_path / "crowdgauge-data", str(tmp_path / "mine"))
    assert str(loaded.cameras["a"].address) == str(tmp_path / "clip.mp4")


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
        + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
        "a: " + "[" * 100_000,
        "a: &a [*a]",
    ],
    ids=["alias bomb", "deep", "circular"],
)
def test_oversized_yaml_is_refused(text):
    assert any(cause in refusal(text) for cause in ("too large", "nest"))


@pytest.mark.parametrize(
    ("when", "people"),
    [
        ("2027-01-01 21:59", 100),
        ("2027-01-01 22:00", 50),
        ("2027-01-02 01:59", 50),
        ("2027-01-02 02:00", 100),
        ("2027-01-01 01:00", 100),
        ("2027-01-03 12:00", 70),
    ],
)
def test_limits_follow_the_week(when, people):
    periods = "[{days: [Friday], from: 22:00, to: 2:00, people: 50}, {days: [sun], people: 70}]"
    text = f"timezone: Europe/Paris\n{CAMERA}"
    text += f"    alerts: {{warning: {{people: 100, clear: 90, hold: 2m, schedule: {periods}}}}}\n"
    limit = site(text).cameras["a"].alerts.at(datetime.fromisoformat(when))["people"][Level.warning]
    assert (limit.value, limit.clear, limit.hold_s) == (people, pytest.approx(0.9 * people), 120)


@given(st.sets(st.text(min_size=1), max_size=60), st.integers(1, 9))
def test_shards_cover_every_camera_once_and_evenly(cameras, workers):
    shares = [Shard(index, workers).share(cameras) for index in range(workers)]
    assert sorted(camera for share in shares for camera in share) == sorted(cameras)
    assert max(map(len, shares)) - min(map(len, shares)) <= 1


def test_adding_a_camera_moves_few_others():
    cameras = [f"camera-{number}" for number in range(200)]
    assert sum(len(Shard(i, 4).share(cameras) - Shard(i, 4).share([*cameras, "another"])) for i in range(4)) <= 6


def test_a_worker_checks_the_geometry_of_its_own_cameras_at_the_start_and_of_all_at_a_change(tmp_path):
    path = tmp_path / "site.yaml"
    path.write_text("cameras:\n  a: rtsp://h/\n  b:\n    url: rtsp://h/\n    alerts: {warning: {density: 2}}\n")
    with pytest.raises(InputError, match=r"site\.yaml:5: cameras\.b\.alerts: a density limit needs"):
        ConfigFile(path, own=lambda _: {"b"})
    config = ConfigFile(path, own=lambda _: {"a"})
    path.write_text(path.read_text() + "name: new\n")
    assert (config.changed(settled_only=False), "density limit" in config.error) == (False, True)


@pytest.mark.parametrize("name", ["Quai\N{NO-BREAK SPACE}4", "東口\N{IDEOGRAPHIC SPACE}1", "👨\N{ZWJ}👩"])
def test_a_name_may_hold_the_spaces_and_joiners_of_any_script(name):
    assert list(site(f"cameras:\n  {name}: rtsp://h/s\n").cameras) == [name]


def test_a_camera_inherits_the_default_input_size():
    assert site(f"defaults: {{input_pixels: 49152}}\n{CAMERA}").cameras["a"].input_pixels == 49152
