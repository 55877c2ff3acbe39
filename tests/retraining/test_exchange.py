"""Labels that go out to another tool and come back, while people go on working in the console."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from crowdgauge.cli.main import app


@pytest.fixture
def labels(tmp_path):
    (config := tmp_path / "site.yaml").write_text("cameras: {c: 'rtsp://127.0.0.1:9/'}")

    def run(command, *options):
        arguments = ["labels", command, str(config), str(tmp_path / "out"), *options]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    return run


def change_export(tmp_path, frame, heads):
    stored = json.loads((path := tmp_path / "out/labels.json").read_text())
    stored["pictures"][f"{frame.id}.jpg"] = heads
    path.write_text(json.dumps(stored))


def test_an_older_export_undoes_no_correction_and_brings_no_deleted_picture_back(labels, frame_store, keep):
    corrected, deleted, untouched = keep([4, 4]), keep([5, 5]), keep([6, 6])
    labels("export")
    frame_store.label(corrected.id, np.float32([[9, 9], [20, 20]]))
    frame_store.delete(deleted.id)
    said = labels("import", "--camera", "c")
    assert "1 left out, since the site's label is newer" in said and "1 left out, since they were deleted" in said
    assert {id: heads.tolist() for id, heads in frame_store.labels().items()} == {
        corrected.id: [[9, 9], [20, 20]],
        untouched.id: [[6, 6]],
    }
    labels("import", "--camera", "c", "--overwrite")
    assert (frame_store.labels()[corrected.id].tolist(), frame_store.jpeg(deleted.id)) == ([[4, 4]], None)


def test_a_correction_from_another_tool_is_taken_unless_the_console_has_one_too(labels, frame_store, keep, tmp_path):
    only_there, in_both = keep([4, 4]), keep([5, 5])
    labels("export")
    for frame in (only_there, in_both):
        change_export(tmp_path, frame, [[30, 30]])
    frame_store.label(in_both.id, np.float32([[9, 9]]))
    labels("import")
    assert [frame_store.labels()[frame.id].tolist() for frame in (only_there, in_both)] == [[[30, 30]], [[9, 9]]]
