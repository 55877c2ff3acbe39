"""Data sets, networks, the training loop, export and evaluation."""

import os

from counting import no_telemetry as no_telemetry

# PyTorch's threads spin while they wait for one another. Beside a busy site, that made a step three times as slow.
os.environ.setdefault("GOMP_SPINCOUNT", "1000")
