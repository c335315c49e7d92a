"""Refusing work that cannot fit in memory, before it starts, and filling memory quickly."""

import contextlib
import gc
from collections.abc import Iterator

import psutil

from simsocial.errors import InputError

_SURELY_FITS = 100e6  # asking the system costs a tiny run a noticeable part of its time


def require(needed: float, what: str, mend: str) -> None:
    """Refuse `what` if its estimated `needed` bytes are more than the machine has free."""
    if needed > _SURELY_FITS and needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free. {mend}"
        )


@contextlib.contextmanager
def paused_collector() -> Iterator[None]:
    """For a parser that makes millions of objects, whose time the collector would double."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
