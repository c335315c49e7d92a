"""Importing the functions and classes that a scenario names."""

import functools
import hashlib
import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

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
        fix = suggest(name, known, "names in it") if known else "Define it there."
        raise InputError(f"{code}: {source} has no {name}. {fix}") from None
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


class _Loaded(NamedTuple):
    """A file that has been run, and the modules that it imported from its own folder."""

    module: ModuleType
    helpers: dict[str, ModuleType]
    sources: dict[Path, bytes | None]


_loaded: dict[Path, _Loaded] = {}
_folders: set[Path] = set()  # those that were put on the path here


def _import_file(path: Path) -> ModuleType:
    """Run a file again whenever it or a helper has changed, so that an edit is never missed.

    Its folder goes last on the path, where no file of it can hide a library.
    """
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    _enter_folder(path.parent)
    known = _loaded.get(path)
    if known and all(_content(file) == held for file, held in known.sources.items()):
        sys.modules.update(known.helpers)
        return known.module
    for helper in known.helpers if known else ():
        sys.modules.pop(helper, None)
    name = f"simsocial_rules_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    module = sys.modules[name] = ModuleType(name)  # dataclasses look their module up here
    module.__file__ = str(path)
    # Cached bytecode misses an edit that keeps a file's size and is made within a second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(source, path, "exec"), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        sys.dont_write_bytecode = before
    helpers = _modules_from(path.parent)
    files = [Path(file) for each in helpers.values() if (file := getattr(each, "__file__", None))]
    _loaded[path] = _Loaded(module, helpers, {path: source} | {f: _content(f) for f in files})
    return module


def _enter_folder(folder: Path) -> None:
    """Make a folder's modules importable, afresh, in place of those of the last rule's folder."""
    for earlier in _folders:
        for name in _modules_from(earlier):
            del sys.modules[name]
    if str(folder) in sys.path and folder in _folders:
        sys.path.remove(str(folder))
    if str(folder) not in sys.path:
        places = [sys.path.index(str(each)) for each in _folders if str(each) in sys.path]
        sys.path.insert(min(places, default=len(sys.path)), str(folder))
        _folders.add(folder)
    importlib.invalidate_caches()


def _modules_from(folder: Path) -> dict[str, ModuleType]:
    """The modules that were found by their name in `folder`, with their submodules."""
    tops = {each.name for each in pkgutil.iter_modules([str(folder)])}
    tops |= {each.name for each in folder.glob("*/")}  # packages with no __init__.py
    found: dict[str, ModuleType] = {}
    for top in tops & sys.modules.keys() - {"__main__", "simsocial"}:
        module = sys.modules[top]
        places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
        if any(place and Path(place).parent == folder for place in places):
            found |= {n: m for n, m in sys.modules.items() if n.partition(".")[0] == top}
    return found


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
