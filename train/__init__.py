"""Data sets, networks, the training loop, export and evaluation."""

from counting import no_telemetry as no_telemetry
