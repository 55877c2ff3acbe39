"""The error that a user can fix."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message names the cause and is shown as it is, with no traceback."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """The command names this very Python, whose pip finds crowdgauge installed and fetches only the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = f'{shlex.quote(sys.executable)} -m pip install "crowdgauge[{extra}]"'
        raise InputError(f"{error.name} is not installed; run: {command}") from error
