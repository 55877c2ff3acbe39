"""Importing this keeps our dependencies from reporting usage. Import it before any of them."""

import os
import sys

# OpenVINO sends events through this package, and uses a stub when it cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
