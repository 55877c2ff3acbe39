"""TensorRT's own log. It is the only place in which TensorRT says why something failed."""

import logging
from collections import deque
from functools import cache
from typing import Any

log = logging.getLogger(__name__)

_errors: deque[str] = deque(maxlen=3)


@cache
def logger_for(trt: Any) -> Any:
    """TensorRT keeps the first logger that it is given, for the life of the process."""

    class Logger(trt.ILogger):  # type: ignore[misc]
        def log(self, severity: Any, message: str) -> None:
            if int(severity) <= int(trt.ILogger.Severity.ERROR):
                _errors.append(message.strip())
            if int(severity) <= int(trt.ILogger.Severity.WARNING):
                log.warning("TensorRT: %s", message)

    return Logger()


def take_reason() -> str:
    """The errors since the last call."""
    reason = "; ".join(_errors)
    _errors.clear()
    return reason or "TensorRT gives no reason"
