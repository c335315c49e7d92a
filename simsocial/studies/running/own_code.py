"""Telling users' own code from installed libraries, and sending it to workers that lack it."""

import functools
import io
import pickle
import site
import sys
import sysconfig
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from simsocial.errors import InputError

_INSTALLED = [
    Path(str(folder)).resolve()
    for folder in (
        *site.getsitepackages(),
        site.getusersitepackages(),
        sysconfig.get_path("stdlib"),
        Path(__file__).parents[2],
    )
]


def is_own(thing: Any) -> bool:
    """Whether a module, function or class is the user's: from a script, notebook or local file."""
    name = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    if name == "__main__" or name not in sys.modules:
        return name is not None
    file = getattr(sys.modules[name], "__file__", None)
    return file is not None and not _is_installed(file)


@functools.cache
def _is_installed(file: str) -> bool:
    return any(map(Path(file).resolve().is_relative_to, _INSTALLED))


def pack(work: Any) -> bytes:
    """`work` as bytes, with the user's own code in them and not just its name."""
    packer = _Packer(buffer := io.BytesIO())
    try:
        packer.dump(work)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"Your own code holds something that cannot be sent to a worker: {error}. "
            "Make that object inside the function that uses it, or use one worker."
        ) from None
    finally:
        for module in packer.by_value:
            cloudpickle.unregister_pickle_by_value(module)
    return buffer.getvalue()


class _Packer(cloudpickle.Pickler):
    """cloudpickle sends an importable module's code by name, unless it is told otherwise."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.by_value: list[ModuleType] = []

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, FunctionType | type | ModuleType) and is_own(thing):
            module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
            if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                self.by_value.append(module)
        return super().reducer_override(thing)
