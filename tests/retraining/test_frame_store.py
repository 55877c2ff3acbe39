import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from counting.errors import InputError
from crowdgauge.retraining.frame_store import FrameStore
from tests.support.needs import need_success
from tests.support.network import run

LABELLING = """
import sys, numpy as np
from pathlib import Path
from crowdgauge.retraining.frame_store import KeptFrame, FrameStore
frame_store = FrameStore(Path(sys.argv[1]))
for n in range(len(frame_store.frames()), 10**6):
    frame_store.add(KeptFrame(str(n), "c", n, False, 1, 1), bytes(200_000), heads_xy=np.full((3, 2), n))
    print(n, flush=True)
"""


def test_reading_a_frame_store_that_does_not_exist_creates_nothing(frame_store):
    frame_store.evict(["x"])
    assert (frame_store.frames(), frame_store.labels(), frame_store.jpeg("x"), frame_store.path.parent.exists()) == (
        [],
        {},
        None,
        False,
    )


def test_a_labelled_frame_is_never_evicted_and_an_evicted_one_leaves_no_trace(frame_store, keep):
    empty, plain = keep(heads=[]), keep()
    jpeg = frame_store.jpeg(plain.id)
    frame_store.evict([empty.id, plain.id])
    assert ([frame.id for frame in frame_store.frames()], frame_store.labels()[empty.id].shape) == ([empty.id], (0, 2))
    assert jpeg[-600:-500] not in frame_store.path.read_bytes()
    assert not frame_store.label(plain.id, np.zeros((1, 2)))
    assert frame_store.path.stat().st_mode & 0o077 == 0


def test_kill_9_loses_no_label_that_was_confirmed(frame_store):
    confirmed = set()
    for pause_s in (0, 0.013, 0.031):
        with subprocess.Popen(
            [sys.executable, "-c", LABELLING, frame_store.path.parent], stdout=subprocess.PIPE
        ) as child:
            first = child.stdout.readline()
            time.sleep(pause_s)
            os.kill(child.pid, signal.SIGKILL)
            confirmed |= set((first + child.stdout.read()).decode().split())
    labels = frame_store.labels()
    assert confirmed <= labels.keys()
    assert all(labels[id][0, 0] == int(id) and len(frame_store.jpeg(id)) == 200_000 for id in labels)


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    need_success(["unshare", "--mount", "true"], "a small disk needs root")
    run("mount", "-t", "tmpfs", "-o", "size=1m", "disk", tmp_path)
    try:
        done = subprocess.run([sys.executable, "-c", LABELLING, tmp_path], capture_output=True, text=True, check=False)
        assert "disk is full" in done.stderr
        assert sorted(FrameStore(tmp_path).labels()) == done.stdout.split() != []
    finally:
        run("umount", tmp_path)


def test_a_file_from_a_newer_release_or_a_damaged_one_is_refused(frame_store, keep):
    keep()
    content = bytearray(frame_store.path.read_bytes())
    content[63] += 1  # SQLite's user_version
    for spoilt, message in ((content, "newer crowdgauge"), (b"x" * 4096, "not a database")):
        frame_store.path.write_bytes(spoilt)
        with pytest.raises(InputError, match=message):
            frame_store.frames()


def test_a_library_from_before_the_teacher_opens_whole_and_takes_the_teachers_labels(tmp_path):
    shutil.copy(Path(__file__).with_name("frames-format-1.sqlite"), tmp_path / "frames.sqlite")
    frame_store = FrameStore(tmp_path)
    frame_store.model_label("b", np.float32([[5, 6]]))
    frame_store.model_label("gone", np.float32([[5, 6]]))
    assert [(frame.id, frame.held_out, frame_store.jpeg(frame.id)) for frame in frame_store.frames()] == [
        ("a", False, b"one"),
        ("b", True, b"two"),
    ]
    assert [
        {id: heads.tolist() for id, heads in each.items()}
        for each in (frame_store.labels(), frame_store.model_labels())
    ] == [
        {"a": [[1, 2]]},
        {"b": [[5, 6]]},
    ]
    frame_store.evict(["a", "b"])
    assert (list(frame_store.labels()), frame_store.model_labels()) == (["a"], {})
