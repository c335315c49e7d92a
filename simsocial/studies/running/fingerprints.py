"""Fingerprints of all that decides a run's numbers, so that saved runs are reused only if valid."""

import contextlib
import dis
import functools
import hashlib
import pickle
from collections.abc import Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from simsocial.studies.running.own_code import is_own

_ENGINE = (
    "streams.py",
    "structs.py",
    "voting/visibility.py",
    "site/**/*.py",
    "networks/*.py",
    "threads/*.py",
    "scenario/*.py",
    "studies/cohort.py",
    "studies/metrics.py",
)
# What Python adds to a class by itself, and says nothing of its behaviour.
_BOOKKEEPING = {
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__module__",
    "__slotnames__",
    "__weakref__",
    "_abc_impl",
}


@functools.cache
def engine_fingerprint() -> str:
    """Of the simulator's source, since researchers edit it without raising its version.

    NumPy's version counts, since NumPy does not promise the same draws from one to the next.
    """
    root = Path(__file__).parents[2]
    sources = [path for pattern in _ENGINE for path in sorted(root.glob(pattern))]
    texts = [path.read_text(encoding="utf-8") for path in sources]
    return fingerprint([np.__version__.split(".")[:2], texts])


def fingerprint(thing: Any) -> str:
    """Of any value. A user's function or class counts by its code and all that the code refers to.

    So editing a helper or a constant changes it, and moving a file or editing a comment does not.
    """
    return _fingerprint(thing, ())


def _fingerprint(thing: Any, within: tuple[Any, ...]) -> str:
    digest = hashlib.sha256()
    _Hasher(digest, within).dump(thing)
    return digest.hexdigest()


class _Hasher(pickle.Pickler):
    """pickle walks any object. This one stands the substance of code in for its name."""

    def __init__(self, digest: Any, within: tuple[Any, ...]) -> None:
        super().__init__(SimpleNamespace(write=digest.update), protocol=4)
        self.fast = True  # no memo: equal values must give equal bytes, shared or not
        self._within = within

    def persistent_id(self, thing: Any) -> Any:
        if isinstance(thing, set | frozenset):  # their order differs from one process to the next
            return sorted(map(self._of, thing))
        if isinstance(thing, CodeType):
            return thing.co_code, thing.co_consts, thing.co_names
        if isinstance(thing, ModuleType):
            file = getattr(thing, "__file__", None)
            return Path(file).read_bytes() if file and is_own(thing) else thing.__name__
        if isinstance(thing, property):
            return thing.fget, thing.fset
        if isinstance(thing, FunctionType | type):
            return self._code(thing)
        if callable(thing) or isinstance(thing, classmethod):  # numba's and functools' wrappers
            return [thing.__wrapped__] if hasattr(thing, "__wrapped__") else None
        return None

    def _code(self, thing: FunctionType | type) -> Any:
        if not is_own(thing) or thing in self._within:
            return thing.__qualname__
        parts = _class_parts(thing) if isinstance(thing, type) else _function_parts(thing)
        return [self._of(part, thing) for part in parts]

    def _of(self, part: Any, *owner: Any) -> str:
        try:
            return _fingerprint(part, (*self._within, *owner))
        except (pickle.PicklingError, TypeError, ValueError, RecursionError):
            return type(part).__name__  # such as an open file, which has no value to compare


def _class_parts(cls: type) -> list[Any]:
    return [cls.__bases__, *(item for item in vars(cls).items() if item[0] not in _BOOKKEEPING)]


def _function_parts(function: FunctionType) -> list[Any]:
    scope = function.__globals__
    return [
        function.__code__,
        function.__defaults__,
        function.__kwdefaults__,
        *map(_content, function.__closure__ or ()),
        *(scope[name] for name in _names(function.__code__) if name in scope),
    ]


def _content(cell: CellType) -> Any:
    with contextlib.suppress(ValueError):  # a variable not yet assigned
        return cell.cell_contents


def _names(code: CodeType) -> Iterator[str]:
    """The global variables that some code reads. Its `co_names` hold attributes' names too."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
