"""How any process of ours begins and ends."""

import atexit
import gc
import logging
import os
import signal
import sys
import threading

from counting.memory import reuse_freed_memory

OUR_PACKAGES = ("crowdgauge", "counting", "ingest", "train", "dashboards")


def set_up_process() -> None:
    set_up_libraries()
    atexit.register(_skip_last_collections)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    for package in OUR_PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)


def set_up_libraries() -> None:
    """Call it before they are imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small, and its idle threads spin
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # PyTorch's spin too, on cores that cameras may need
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]  # a converter that takes 70 ms to load
    reuse_freed_memory()


def _skip_last_collections() -> None:
    """They would take a fifth of a short command's time. Without them, Triton's bindings report leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From a new thread: a handler that ran while the main thread held the event's lock would wait for ever.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop
