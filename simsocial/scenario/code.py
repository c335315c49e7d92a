"""Importing the functions and classes that a scenario names."""

import functools
import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from simsocial.errors import InputError
from simsocial.scenario.mistakes import suggest


def resolve(code: str | Callable[..., Any], allow_code: bool = False) -> Callable[..., Any]:
    """The function or class that `module:name` or `file.py:name` names. A callable passes.

    Importing runs code, and a scenario file may come from anyone, so it needs `allow_code`.
    """
    if callable(code):
        return code
    if not allow_code:
        raise InputError(
            f"the scenario runs the Python code {code}. If you trust it, "
            "pass --allow-code, or allow_code=True from Python."
        )
    source, _, name = code.rpartition(":")
    path = file_of(code)
    module = _import_file(path) if path else _import_module(source)
    try:
        found = functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        known = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        mend = suggest(name, known, "names in it") if known else "Define it there."
        raise InputError(f"{code}: {source} has no {name}. {mend}") from None
    if not callable(found):
        raise InputError(f"{code}: {name} is not a function or class. Name one that is.")
    return found


def file_of(code: str | Callable[..., Any]) -> Path | None:
    """The file, if `code` is given as `file.py:name`."""
    source = code.rpartition(":")[0] if isinstance(code, str) else ""
    return Path(source).absolute() if source.endswith(".py") else None


def _import_module(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"{name!r} is not a module's name. Write module:name or file.py:name.")
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{name} cannot be imported: there is no module {error.name}. "
            "Install it, or name a file beside the scenario as file.py:name."
        ) from None


def _import_file(path: Path) -> ModuleType:
    """Run a file once for each content that it has, so that an edit is never missed."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    name = f"simsocial_rules_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)  # dataclasses look their module up here
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
