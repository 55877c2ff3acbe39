"""The error that a user can fix."""


class InputError(ValueError):
    """Bad input. The message names the cause and is shown as it is, with no traceback."""
