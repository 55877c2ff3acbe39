"""Importing this keeps our dependencies from reporting usage. Import it before any of them."""

import os
import sys

# OpenVINO and NNCF send events through this package, and use a stub when it cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
