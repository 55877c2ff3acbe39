import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from counting.errors import InputError
from crowdgauge.config.camera_edits import drawn_settings, remove_camera, rename_camera, revision_of, set_drawn_settings
from crowdgauge.config.camera_list import read_camera_list
from crowdgauge.config.editing import Edit, Reference, add_cameras, editing
from crowdgauge.config.loading import load
from crowdgauge.config.site import Site

TRIANGLE = [[0, 0], [0.5, 0], [0, 0.5]]
ORIGINAL = """\
# The north station
defaults: {username: viewer, password: "${PW}", alerts: {critical: {people: 500}}}
cameras:
  gate:  # by the stairs
    url: rtsp://192.0.2.1/s
    password: 012345
    alerts: &usual
      warning: {people: "${LIMIT}", hold: 30s}  # agreed with the police
  hall:
    url: rtsp://192.0.2.2/s
    alerts: *usual
  yard: rtsp://192.0.2.3/s
"""


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("PW", "secret")
    monkeypatch.setenv("LIMIT", "40")
    (tmp_path / "site.yaml").write_text(ORIGINAL)
    return tmp_path / "site.yaml"


def edit(config, camera, change, renamed=None):
    drawn = drawn_settings(Edit(config), camera)
    revision = revision_of(drawn)
    change(drawn)
    with editing(config) as file:
        set_drawn_settings(file, camera, drawn, revision, renamed)
    return load(config, Site).cameras


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_new_zone_leaves_every_other_line_as_it_was(config, newline):
    config.write_bytes(ORIGINAL.replace("\n", newline).encode())
    cameras = edit(
        config,
        "gate",
        lambda drawn: drawn.update(zones={"top step": {"polygon": TRIANGLE}}, masks=[[[1, 1], [0.9, 1], [1, 0.9]]]),
    )
    assert cameras["gate"].zones["top step"].polygon == tuple(map(tuple, TRIANGLE))
    assert set(ORIGINAL.splitlines()) <= set(config.read_bytes().decode().split(newline))


@pytest.mark.parametrize(("edited", "other"), [("gate", "hall"), ("hall", "gate")])
def test_a_shared_limit_changes_for_one_camera_and_keeps_its_reference(config, edited, other):
    cameras = edit(config, edited, lambda drawn: drawn["alerts"]["warning"].update(hold="5s"))
    assert (cameras[edited].alerts.warning.hold, cameras[other].alerts.warning.hold) == (5, 30)
    assert config.read_text().count("${LIMIT}") == 2
    assert "secret" not in config.read_text()


def test_a_default_limit_can_be_changed_or_turned_off_for_one_camera(config):
    assert (
        edit(config, "yard", lambda drawn: drawn["alerts"]["critical"].update(people=9))["yard"].alerts.critical.people
        == 9
    )
    cameras = edit(config, "yard", lambda drawn: drawn["alerts"].update(critical=None))
    assert (cameras["yard"].alerts.critical, cameras["hall"].alerts.critical.people) == (None, 500)


def test_the_last_zone_and_mask_can_be_removed(config):
    edit(
        config,
        "yard",
        lambda drawn: drawn.update(zones={"z": {"polygon": TRIANGLE}}, masks=[[[1, 1], [0.9, 1], [1, 0.9]]]),
    )
    yard = edit(config, "yard", lambda drawn: drawn.update(zones={}, masks=[]))["yard"]
    assert (yard.zones, yard.masks) == ({}, ())


def test_an_invalid_or_outdated_edit_changes_nothing(config):
    with pytest.raises(InputError, match="calibration"):
        edit(config, "gate", lambda drawn: drawn.update(zones={"z": {"floor": TRIANGLE}}))
    with pytest.raises(InputError, match="meanwhile"):
        set_drawn_settings(Edit(config), "gate", {}, "an old revision")
    with pytest.raises(InputError, match="already"):
        add_cameras(config, {"new": {"url": "rtsp://h/s"}, "gate": {"url": "rtsp://h/s"}})
    assert config.read_text() == ORIGINAL


def test_saving_what_was_shown_changes_no_byte(config):
    for camera in ("gate", "hall", "yard"):
        edit(config, camera, lambda drawn: None)
    assert config.read_text() == ORIGINAL


ZONED = """\
cameras:
  # the north side
  gate:
    url: rtsp://192.0.2.1/s
    masks:
      - [[0, 0], [0.1, 0], [0, 0.1]]  # the poster
      # the screen
      - [[1, 1], [0.9, 1], [1, 0.9]]
    # agreed in March
    zones:  # two of them
      stairs:  # the top step
        polygon: [[0, 0], [0.5, 0], [0, 0.5]]
        alerts:
          warning: {people: 9}  # the only limit
      # beside the lift
      lift: {polygon: [[0, 0], [0.6, 0], [0, 0.6]]}
  # the south side
  yard: rtsp://192.0.2.3/s  # behind the bins
# the end
"""


@pytest.mark.parametrize(
    ("change", "before", "after"),
    [
        (lambda d: d["zones"].pop("stairs"), ZONED[ZONED.index("      stairs") : ZONED.index("      # beside")], ""),
        (
            lambda d: d["zones"]["stairs"].update(alerts={}),
            "alerts:\n          warning: {people: 9}  # the only limit",
            "alerts: {}",
        ),
        (lambda d: d["masks"].pop(0), "      - [[0, 0], [0.1, 0], [0, 0.1]]  # the poster\n", ""),
        (
            lambda d: d["masks"].append([[1, 0], [0.9, 0], [1, 0.1]]),
            "    # agreed",
            "      - [[1, 0], [0.9, 0], [1, 0.1]]\n    # agreed",
        ),
        (
            lambda d: d.update(alerts={"warning": {"people": 5}}),
            "  # the south",
            "    alerts:\n      warning: {people: 5}\n  # the south",
        ),
    ],
)
def test_an_edit_touches_only_its_own_lines(config, change, before, after):
    config.write_text(ZONED)
    edit(config, "gate", change)
    assert config.read_text() == ZONED.replace(before, after)


def test_a_renamed_zone_or_camera_keeps_its_place_and_its_comments(config):
    config.write_text(ZONED)
    edit(config, "gate", lambda d: d["zones"].update({"top step": d["zones"].pop("stairs")}), {"stairs": "top step"})
    with editing(config) as file:
        rename_camera(file, "yard", "#2")
    assert config.read_text() == ZONED.replace("stairs:", "top step:").replace("yard:", '"#2":')


def test_removing_the_camera_that_holds_an_anchor_leaves_the_others_their_limits(config):
    with editing(config) as file:
        remove_camera(file, "gate")
    cameras = load(config, Site).cameras
    assert (list(cameras), cameras["hall"].alerts.warning.people) == (["hall", "yard"], 40)


@pytest.mark.parametrize(
    "text", ["", "# nothing yet", "cameras:\n", "cameras:  # soon\nname: x", "\ufeffcameras: {}\n"]
)
def test_the_first_camera_goes_into_a_config_that_has_none(config, text):
    config.write_text(text)
    add_cameras(config, {"first": {"url": "rtsp://h/s"}})
    assert list(load(config, Site).cameras) == ["first"]
    assert config.read_text().count("#") == text.count("#")


@pytest.mark.parametrize(
    ("settings", "mode"),
    [
        ({"url": "rtsp://h/s", "password": "hunter2"}, 0o600),
        ({"url": "rtsp://me:hunter2@h/s"}, 0o600),
        ({"url": "http://h/video?user=me&pwd=hunter2"}, 0o600),
        ({"url": "rtsp://h/s?channel=1", "password": Reference("${PW}")}, 0o644),
    ],
)
def test_a_file_that_is_given_a_password_becomes_private(config, settings, mode):
    config.chmod(0o644)
    add_cameras(config, {"new": settings})
    assert config.stat().st_mode & 0o777 == mode


TRICKY = st.sampled_from(["null", "~", "${PW}", "$${PW}", "a: b", "#x", "*x", "012", "-", "x:", "<<"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(TRICKY | st.text(st.characters(categories="LNPS", exclude_characters="`"), min_size=1, max_size=8))
def test_typed_text_is_saved_as_that_text(config, text):
    config.write_text(ORIGINAL)
    add_cameras(config, {text: {"url": "rtsp://h/s", "password": text}})
    assert load(config, Site).cameras[text].password.get_secret_value() == text


def listed(tmp_path, text, encoding="utf-8"):
    (tmp_path / "list.csv").write_bytes(text.encode(encoding))
    return read_camera_list(tmp_path / "list.csv")


@pytest.mark.parametrize(
    ("vendor", "path"),
    [
        ("HIKVISION", "Streaming/Channels/201"),
        ("Dahua", "cam/realmonitor?channel=2&subtype=0"),
        ("Axis Communications", "axis-media/media.amp?camera=2"),
        ("Hanwha Vision", "1/profile2/media.smp"),
    ],
)
def test_a_vendor_gives_its_stream_path(tmp_path, vendor, path):
    assert listed(tmp_path, f"name,ip,vendor,channel\na,192.0.2.1,{vendor},2\n") == {
        "a": {"url": f"rtsp://192.0.2.1/{path}"}
    }


def test_a_list_as_a_spreadsheet_saves_it(tmp_path, config):
    text = "Cameras, north;;;;\r\n\r\nCamera Name;IP Address;Make;Port;Password\r\n"
    text += 'quai 1 ;192.0.2.9;Axis;8554.0;"a;b"\r\n;;;;\r\nb;cam.example;Axis;;${PW}\r\n'
    add_cameras(config, listed(tmp_path, text, "utf-8-sig"))
    cameras = load(config, Site).cameras
    assert cameras["quai 1"].address.secret_url == "rtsp://viewer:a%3Bb@192.0.2.9:8554/axis-media/media.amp?camera=1"
    assert cameras["b"].password.get_secret_value() == "secret"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,url\na,rtsp://h/s\na,rtsp://h/t\n", 'list.csv:3: "a" is in the list twice'),
        ("name,host,vendor\na,h,Acme\n", "list.csv:2: give a url, or a host and one of these vendors"),
        ("name,url,password\na,rtsp://h/s,pass,word\n", "list.csv:2: more cells than headings"),
        ("name,host,vendor\na,192168001010,axis\n", "neither an IP address nor a name"),
        ("where,what\n", "no row of headings"),
    ],
)
def test_a_bad_list_names_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        listed(tmp_path, text)
