"""The error for what a user can put right."""


class InputError(ValueError):
    """The call or its input is wrong. The message names the cause and the remedy.

    Commands print it with no traceback, and a job that raises it is not tried again.
    """
