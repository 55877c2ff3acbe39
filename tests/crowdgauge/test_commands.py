import csv
import json
import os
import pty
import subprocess
import sys
from importlib.metadata import version
from importlib.util import find_spec

import cv2
import numpy as np
import pytest
from PIL import Image
from typer.main import get_command

from counting.pictures import read_picture
from counting.sizing import STANDARD_PIXELS, Size
from crowdgauge.cli import options
from crowdgauge.cli.main import app
from crowdgauge.cli.sections import SECTIONS
from crowdgauge.simulator.clip import CameraKind, write_clip
from tests.support.clips import numbered_clip
from tests.support.needs import need_data, need_program
from tests.support.product import COMMAND, crowdgauge, invoke

SMALL = ("--input-pixels", 256 * 192)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_folder_is_counted_past_its_bad_file(tmp_path, crowd, empty_hall):
    for name, view in (("=a/x.jpg", crowd), ("=a/b/x.PNG", empty_hall)):
        (tmp_path / name).parent.mkdir(parents=True)
        Image.fromarray(view.rgb).save(tmp_path / name)
    for name in ("broken.jpg", "._x.jpg", "notes.txt"):
        (tmp_path / "=a" / name).write_text("no picture")
    done = crowdgauge("count", "=a", "--json", "--csv", "out.csv", "--heatmap", "heat", cwd=tmp_path)

    empty, full = lines(done)
    assert full == {
        "source": "=a/x.jpg",
        "frame": 0,
        "time": None,
        "people": pytest.approx(len(crowd.heads_xy), rel=0.12),
    }
    assert empty["people"] < 2
    assert (done.returncode, [line.split(":")[0] for line in done.stderr.splitlines()]) == (2, ["=a/broken.jpg"])
    sheet = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["source"], float(row["people"])) for row in sheet] == [
        (f"./{row['source']}", row["people"]) for row in (empty, full)
    ]
    heat = [cv2.imread(str(path)) for path in sorted((tmp_path / "heat").iterdir())]
    assert np.median(heat[1][..., 2]) <= np.percentile(heat[1][..., 2], 99) - 60 and len(heat) == 2


def test_a_black_blank_or_blurred_picture_is_unusable_and_not_nobody(tmp_path, crowd):
    spoilt = {"dark": 0 * crowd.rgb, "covered": 0 * crowd.rgb + 130, "blurred": cv2.GaussianBlur(crowd.rgb, (0, 0), 5)}
    for reason, rgb in spoilt.items():
        Image.fromarray(rgb).save(tmp_path / f"{reason}.png")
    rows = lines(invoke("count", ".", "--json", "--csv", "out.csv", cwd=tmp_path))
    assert [(row["source"], row["people"], row["unusable"]) for row in rows] == [
        (f"{reason}.png", None, reason) for reason in sorted(spoilt)
    ]
    assert [row["people"] for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())] == [""] * 3
    assert invoke("count", "dark.png", cwd=tmp_path).stdout == "dark.png: unusable (dark)\n"


@pytest.mark.parametrize("rotate", [90, 180, 270])
def test_probe_says_how_to_turn_a_camera(tmp_path, rotate):
    rgb = np.rot90(read_picture(need_data("Mall/frames/seq_000001.jpg")), rotate // 90).copy()
    write_clip(tmp_path / "c.mp4", [rgb] * 3, CameraKind(Size(*rgb.shape[1::-1]), mbps=20))
    said = invoke("probe", tmp_path / "c.mp4").stdout
    assert "people:    unknown" in said
    assert said.endswith(f"    rotate: {rotate}\n")


def test_a_folder_that_may_not_be_read_is_reported_and_the_rest_counted(tmp_path):
    (tmp_path / "a private one").mkdir(0)
    Image.new("RGB", (64, 64)).save(tmp_path / "b.png")
    as_any_user = [need_program("setpriv"), "--bounding-set=-all"] if os.getuid() == 0 else []
    done = subprocess.run([*as_any_user, *COMMAND, "count", "."], capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stderr, done.stdout[:6]) == (2, "a private one: Permission denied\n", "b.png:")


def test_a_video_gives_a_line_for_each_frame_or_for_the_asked_rate(tmp_path):
    clip = numbered_clip(tmp_path / "c.mp4", 30, tuning="bframes=2")
    assert [(row["frame"], row["time"]) for row in lines(invoke("count", clip, "--json", *SMALL))] == [
        (n, round(n / 25, 3)) for n in range(30)
    ]
    assert [row["frame"] for row in lines(invoke("count", clip, "--json", "--fps", 2, *SMALL))] == [0, 13, 25]


def test_a_phone_video_is_turned_upright(tmp_path, crowd):
    import av

    write_clip(tmp_path / "flat.mp4", [np.rot90(crowd.rgb).copy()] * 2, CameraKind(Size(576, 1024), mbps=20))
    with av.open(str(tmp_path / "flat.mp4")) as source, av.open(str(tmp_path / "phone.mp4"), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        stream.set_display_rotation(-90)
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = stream
            target.mux(packet)
    assert lines(invoke("count", tmp_path / "phone.mp4", "--json"))[0]["people"] == pytest.approx(
        len(crowd.heads_xy), rel=0.12
    )


def test_a_terminal_gets_a_progress_bar_and_a_pipe_only_results(tmp_path):
    screen, terminal = pty.openpty()
    command = [*COMMAND, "count", numbered_clip(tmp_path / "c.mp4", 5), "--json", *map(str, SMALL)]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=terminal, check=True, env=os.environ | {"TERM": "xterm"}
    )
    assert b"counting" in os.read(screen, 65536)
    assert len(lines(done)) == 5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["count", "absent.jpg"], "absent.jpg: no such file"),
        (["count", "."], "no pictures or videos"),
        (["count", "site.yaml"], "site.yaml: not a readable video"),
        (["count", "site.yaml", "--csv", "site.yaml"], "one of the files to count"),
        (["check", "absent.yaml"], "absent.yaml: No such file"),
        (["run", "site.yaml", "--shard", "2/2"], "counting from 0"),
        (["run", "rtsp://u:p#w@h/s"], "ambiguous"),
        (["status", "site.yaml"], "not running"),
        (["evaluate", "."], "no labelled pictures"),
        (["train", "site.yaml"], 'unknown key "cameras"'),
        (["simulate", "."], "not empty"),
        (["demo", "absent.mp4", "--listen", "0"], "absent.mp4: no such file"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(tmp_path, arguments, cause):
    (tmp_path / "site.yaml").write_text("cameras: {}\n")
    done = invoke(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize("command", [["compile"], ["run", "site.yaml", "--listen", "0"]])
def test_tensorrt_without_a_gpu_is_an_error_and_never_the_cpu(tmp_path, command):
    (tmp_path / "site.yaml").write_text("runtime: tensorrt\ncameras: {}\n")
    done = crowdgauge(*command, cwd=tmp_path, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert done.returncode == 2
    assert ("needs an NVIDIA GPU" if find_spec("tensorrt") else 'pip install "crowdgauge[tensorrt]"') in done.stderr


def test_commands_default_to_the_counters_own_input_size():
    assert options.STANDARD_PIXELS == STANDARD_PIXELS


def test_help_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "pydantic", "av"} & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_simulated_scenes_can_be_scored_without_torch(tmp_path):
    invoke("simulate", tmp_path / "scenes", "--frames", 5, "--seed", 4)
    (tmp_path / "torch.py").write_text("raise ImportError")
    [scores] = lines(crowdgauge("evaluate", "scenes", "--split", "all", "--json", cwd=tmp_path))
    listed = [int(line.split()[-1]) for line in (tmp_path / "scenes/all_list.txt").read_text().splitlines()]
    assert (scores["images"], scores["mean_people"]) == (5, pytest.approx(np.mean(listed)))
    assert abs(scores["bias"]) <= scores["mae"] <= scores["rmse"] < 0.3 * np.mean(listed)


def test_an_imported_list_is_a_valid_config(tmp_path):
    (tmp_path / "list.csv").write_text("name,host,vendor,username,password\ngate,192.0.2.1,dahua,me,hunter#2\n")
    imported, checked = (
        invoke(*each, cwd=tmp_path) for each in (["cameras", "import", "list.csv"], ["check", "crowdgauge.yaml"])
    )
    assert "gate: rtsp://192.0.2.1" in checked.stdout
    assert "hunter" not in imported.stdout + checked.stdout
    assert (tmp_path / "crowdgauge.yaml").stat().st_mode & 0o077 == 0


def test_doctor_passes_here(tmp_path):
    done = crowdgauge("doctor", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert "the embedded server starts" in done.stdout


def test_bench_gives_fewer_cameras_for_higher_rates():
    [rows] = lines(crowdgauge("bench", "--size", "160x96", "--gop", 0.5, "--json"))
    assert [round(row["readings_per_s"] * 2) / 2 for row in rows.values()] == [0.5, 0.5, 2, 1, 25]
    assert next(iter(rows)) == "fps: auto, in alert"
    assert rows["fps: auto, quiet"]["cameras"] > rows["fps: auto, in alert"]["cameras"]
    assert rows["fps: auto, quiet"]["cameras"] > rows["fps: 1"]["cameras"] > rows["fps: all"]["cameras"]


def test_help_lists_every_command_once_with_watching_first_and_gives_the_version():
    assert sorted(name for names in SECTIONS.values() for name in names) == sorted(get_command(app).commands)
    assert invoke("--help").stdout.partition("Watching a site:\n")[2].split()[0] == "demo"
    assert crowdgauge("--version").stdout == f"crowdgauge {version('crowdgauge')}\n"
