"""The error for what a user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The call or its input is wrong. The message names the cause and the remedy.

    Commands print it with no traceback, and a job that raises it is not tried again.
    """


@contextmanager
def about(name: object) -> Iterator[None]:
    """Say which file or column an error concerns. One that cannot be read is such an error too."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except PermissionError:
        raise InputError(f"{name}: access is denied. Check its permissions") from None
