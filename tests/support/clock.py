"""A wall clock that a test can step for one process, while its monotonic clock runs on."""

import os
import time
from itertools import pairwise
from pathlib import Path

from tests.support.needs import need_success
from tests.support.processes import wait_for


class SteppedClock:
    def __init__(self, folder):
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), "libfaketime")
        need_success(["test", "-f", library], "libfaketime is not installed")
        self._file = folder / "clock"
        self._file.write_text("+0")
        self.environment = os.environ | {"LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(self._file)}
        self.environment |= {"FAKETIME_CACHE_DURATION": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}

    def blind_through(self, witness, hours):
        """Sets it this far from the true time. The gap is on the true clock."""
        began = time.time()
        self._file.write_text(f"{hours * 3600:+d}")

        def true_times(camera):
            stamps = (reading["time"] for reading in witness.entries(f"crowdgauge:readings:{camera}", 30))
            return [stamp - 3600 * round((stamp - began) / 3600) for stamp in stamps]

        def stepped(camera):
            [newest] = witness.entries(f"crowdgauge:readings:{camera}", 1)
            return began + 8 < newest["time"] - hours * 3600 < began + 600

        wait_for(lambda: all(map(stepped, witness.cameras)), every=0.5)
        witness.check()
        times = map(true_times, witness.cameras)
        return round(max(b - a for each in times for a, b in pairwise(each) if b > began), 1)
