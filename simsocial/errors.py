"""The one error that bad input raises, and the one warning."""

import warnings


class InputError(ValueError):
    """Input that cannot be used. The message names the file, line or key, the cause and the fix.

    The command line prints the message alone and exits with 2.
    """


class Notice(UserWarning):
    """Something that was done, or left undone, to keep a user's work safe. It needs no action.

    The command line prints the message alone, on standard error.
    """


def notify(text: str) -> None:
    """Give a `Notice`."""
    warnings.warn(Notice(text), stacklevel=2)
