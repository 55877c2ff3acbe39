"""Frame -> density map -> zone readings -> alert level."""

from counting import no_telemetry as no_telemetry
