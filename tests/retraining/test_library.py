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
from crowdgauge.retraining.library import Library
from tests.support.needs import need_success
from tests.support.network import run

LABELLING = """
import sys, numpy as np
from pathlib import Path
from crowdgauge.retraining.library import Kept, Library
library = Library(Path(sys.argv[1]))
for n in range(len(library.frames()), 10**6):
    library.add(Kept(str(n), "c", n, False, 1, 1), bytes(200_000), heads_xy=np.full((3, 2), n))
    print(n, flush=True)
"""


def test_reading_a_library_that_does_not_exist_creates_nothing(library):
    library.evict(["x"])
    assert (library.frames(), library.labels(), library.jpeg("x"), library.path.parent.exists()) == (
        [],
        {},
        None,
        False,
    )


def test_a_labelled_frame_is_never_evicted_and_an_evicted_one_leaves_no_trace(library, keep):
    empty, plain = keep(heads=[]), keep()
    jpeg = library.jpeg(plain.id)
    library.evict([empty.id, plain.id])
    assert ([frame.id for frame in library.frames()], library.labels()[empty.id].shape) == ([empty.id], (0, 2))
    assert jpeg[-600:-500] not in library.path.read_bytes()
    assert not library.label(plain.id, np.zeros((1, 2)))
    assert library.path.stat().st_mode & 0o077 == 0


def test_kill_9_loses_no_label_that_was_confirmed(library):
    confirmed = set()
    for pause_s in (0, 0.013, 0.031):
        with subprocess.Popen([sys.executable, "-c", LABELLING, library.path.parent], stdout=subprocess.PIPE) as child:
            first = child.stdout.readline()
            time.sleep(pause_s)
            os.kill(child.pid, signal.SIGKILL)
            confirmed |= set((first + child.stdout.read()).decode().split())
    labels = library.labels()
    assert confirmed <= labels.keys()
    assert all(labels[id][0, 0] == int(id) and len(library.jpeg(id)) == 200_000 for id in labels)


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    need_success(["unshare", "--mount", "true"], "a small disk needs root")
    run("mount", "-t", "tmpfs", "-o", "size=1m", "disk", tmp_path)
    try:
        done = subprocess.run([sys.executable, "-c", LABELLING, tmp_path], capture_output=True, text=True, check=False)
        assert "disk is full" in done.stderr
        assert sorted(Library(tmp_path).labels()) == done.stdout.split() != []
    finally:
        run("umount", tmp_path)


def test_a_file_from_a_newer_release_or_a_damaged_one_is_refused(library, keep):
    keep()
    content = bytearray(library.path.read_bytes())
    content[63] = 2  # SQLite's user_version
    for spoilt, message in ((content, "newer crowdgauge"), (b"x" * 4096, "not a database")):
        library.path.write_bytes(spoilt)
        with pytest.raises(InputError, match=message):
            library.frames()


def test_a_library_from_before_the_teacher_opens_whole_and_takes_the_teachers_labels(tmp_path):
    shutil.copy(Path(__file__).with_name("frames-format-1.sqlite"), tmp_path / "frames.sqlite")
    library = Library(tmp_path)
    library.model_label("b", np.float32([[5, 6]]))
    library.model_label("gone", np.float32([[5, 6]]))
    assert [(frame.id, frame.held_out, library.jpeg(frame.id)) for frame in library.frames()] == [
        ("a", False, b"one"),
        ("b", True, b"two"),
    ]
    assert [
        {id: heads.tolist() for id, heads in each.items()} for each in (library.labels(), library.model_labels())
    ] == [
        {"a": [[1, 2]]},
        {"b": [[5, 6]]},
    ]
    library.evict(["a", "b"])
    assert (list(library.labels()), library.model_labels()) == (["a"], {})
