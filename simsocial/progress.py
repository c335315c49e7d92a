"""How long work says how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Called as `progress(what, done, total)`. A new `what` starts a new stage."""


def silent(what: str, done: float, total: float) -> None:
    """Show nothing: the default from Python."""
