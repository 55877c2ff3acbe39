"""What may be asked of the worker that watches a camera, from any process of the site."""

import io
import time
from typing import Any

import cv2
import numpy as np

from counting.heatmap import heat_picture
from counting.pictures import to_jpeg
from counting.sizing import Size, resize
from crowdgauge.config.pins import PinFolder
from crowdgauge.retraining.harvest import CountedFrame
from crowdgauge.store import rpc
from crowdgauge.store.link import RedisLink
from crowdgauge.worker.pipeline import CameraPipeline, Observation
from crowdgauge.worker.worker import Worker
from ingest.errors import SourceError
from ingest.net.tls import CertificateChangedError

PICTURE, COUNTED_FRAME, CONFIRM_VIEW = "picture", "counted frame", "confirm view"
CHANGED_CERTIFICATE, ACCEPT_CERTIFICATE = "changed certificate", "accept certificate"
PICTURE_LASTS_S = 45
MASK_GREY = (110, 110, 110)


class WorkerRpc:
    """Pictures are from the frame that was last counted. The camera is asked for nothing more."""

    def __init__(self, link: RedisLink, own_worker: Worker | None, pins: PinFolder) -> None:
        self._link, self._own_worker, self._pins = link, own_worker, pins

    def picture(self, camera: str, heat: bool, width: int | None = None) -> bytes | None:
        """A JPEG that is no wider than `width`; None if there is none."""
        return self._call(camera, PICTURE, heat=heat, width=width) or None

    def counted_frame(self, camera: str) -> CountedFrame | None:
        if not (answer := self._call(camera, COUNTED_FRAME)):
            return None
        density = np.load(file := io.BytesIO(answer))
        return CountedFrame(file.read(), density)

    def confirm_view(self, camera: str) -> bool:
        """False if no worker answers for the camera."""
        return self._call(camera, CONFIRM_VIEW) is not None

    def changed_certificate(self, camera: str) -> str | None:
        """The fingerprint that the camera is refused for, if it is."""
        return (self._call(camera, CHANGED_CERTIFICATE) or b"").decode() or None

    def accept_certificate(self, camera: str, fingerprint: str) -> bool:
        """False unless the camera is refused for that one. Pins are kept on the machine that watches the camera."""
        return bool(self._call(camera, ACCEPT_CERTIFICATE, fingerprint=fingerprint))

    def answer(self, request: rpc.Request) -> bytes | None:
        """None for another worker's camera, and empty for one that has no picture."""
        if not self._own_worker or not (camera := self._own_worker.cameras.get(request["camera"])):
            return None
        pipeline, seen = camera.pipeline, camera.pipeline.latest
        if request["what"] == CONFIRM_VIEW:
            pipeline.confirm_view()
            return b""
        if request["what"] in (CHANGED_CERTIFICATE, ACCEPT_CERTIFICATE):
            return self._certificate(camera.feed.problem, request)
        if not seen or camera.feed.problem or time.monotonic() - seen.frame.received >= PICTURE_LASTS_S:
            return b""
        if request["what"] == PICTURE:
            return _picture(seen, request["heat"], request.get("width"))
        return _counted_frame(pipeline, seen)

    def _certificate(self, problem: SourceError | None, request: rpc.Request) -> bytes:
        if not isinstance(problem, CertificateChangedError):
            return b""
        if request["what"] == ACCEPT_CERTIFICATE:
            if request["fingerprint"] != problem.fingerprint:
                return b""
            self._pins[str(problem.origin)] = problem.fingerprint
        return problem.fingerprint.encode()

    def _call(self, camera: str, what: str, **details: Any) -> bytes | None:
        request = {"camera": camera, "what": what, **details}
        answer = self.answer(request)
        return self._link.attempt(lambda redis: rpc.call(redis, request)) if answer is None else answer


def _picture(seen: Observation, heat: bool, max_width: int | None) -> bytes:
    width, height = seen.frame.source_size
    shown = min(max_width or width, width, seen.frame.rgb.shape[1])
    rgb = resize(seen.frame.rgb, Size(shown, max(1, round(shown * height / width))), smooth=False)
    return to_jpeg(heat_picture(rgb, seen.density) if heat else rgb, 70 if max_width else 80)


def _counted_frame(pipeline: CameraPipeline, seen: Observation) -> bytes:
    rgb = seen.frame.rgb.copy()
    for mask in pipeline.config.masks:
        cv2.fillPoly(rgb, [np.multiply(mask, rgb.shape[1::-1]).round().astype(np.int32)], MASK_GREY)
    np.save(file := io.BytesIO(), seen.density)
    return file.getvalue() + to_jpeg(rgb, 93)
