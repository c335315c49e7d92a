"""The one error that bad input raises."""


class InputError(ValueError):
    """Input that cannot be used. The message names the file, line or key, the cause and the mend.

    The command line prints the message alone and exits with 2.
    """
