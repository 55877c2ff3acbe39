"""Where the learned blind spots are kept, so that a restart does not take hidden floor for empty."""

import io
import logging
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from counting.files import write_atomically
from counting.geometry.blind_spots import Evidence

log = logging.getLogger(__name__)

FORMAT = 1


class BlindSpotFile:
    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / "blind-spots.npz"
        self._saved: Mapping[str, Evidence] = {}

    def load(self) -> Mapping[str, Evidence]:
        try:
            with np.load(self._path) as stored:
                self._saved = {key: stored[key] for key in stored if key != "v"}
        except FileNotFoundError:
            pass
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            log.warning("%s cannot be read (%s), so blind spots are learned again", self._path, error)
        return self._saved

    def save(self, evidence: Mapping[str, Evidence]) -> None:
        if evidence.keys() == self._saved.keys() and all(np.array_equal(evidence[k], self._saved[k]) for k in evidence):
            return
        np.savez_compressed(file := io.BytesIO(), allow_pickle=False, v=FORMAT, **evidence)
        try:
            write_atomically(self._path, file.getvalue())
            self._saved = evidence
        except OSError as error:
            log.debug("cannot save the blind spots: %s", error)  # the alert store reports a full disk
