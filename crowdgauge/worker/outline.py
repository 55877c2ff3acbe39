"""The outline of a camera's empty scene. It is drawn from the reference view, which leaves people out."""

import cv2
import numpy as np

from crowdgauge.worker.view_format import unpack_view
from ingest.edges import Edges

ENLARGEMENT = 4
STRONGEST_PERCENT = 2


def outline_png(view: bytes) -> bytes | None:
    """White lines on black. None until some of the view has been learned."""
    normal = Edges(*unpack_view(view).visibility.reference.edges)
    strength = cv2.magnitude(normal.across, normal.down) * np.sqrt(np.maximum(normal.contrast, 0))
    if not (strongest := float(np.percentile(strength, 100 - STRONGEST_PERCENT))):
        return None
    large = cv2.resize(
        np.asarray(strength / strongest, np.float32),
        None,
        fx=ENLARGEMENT,
        fy=ENLARGEMENT,
        interpolation=cv2.INTER_CUBIC,
    )
    grey = (np.clip(large, 0, 1) ** 2 * 15).round().astype(np.uint8) * 17
    return cv2.imencode(".png", grey, [cv2.IMWRITE_PNG_COMPRESSION, 6])[1].tobytes()
