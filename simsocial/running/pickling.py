"""Sending work to workers that have none of the user's files.

What many tasks share, such as a network or a user's function, goes to each worker once, under its
fingerprint. A task holds only those fingerprints, and so is small.
"""

import io
import pickle
import sys
from collections.abc import Callable, Mapping
from inspect import ismodule
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from simsocial.errors import InputError
from simsocial.sources import is_own

Task = Callable[[], Any]


def pack_task(task: Task, keys: Mapping[int, str]) -> bytes:
    """A task as bytes. `keys` gives the fingerprint of each shared object, by its `id`."""

    class Packer(pickle.Pickler):
        def persistent_id(self, thing: Any) -> str | None:
            return keys.get(id(thing))

    Packer(buffer := io.BytesIO()).dump(task)
    return buffer.getvalue()


def perform(task: bytes, shared: Mapping[str, Any]) -> Any:
    """In a worker: unpack a task, and do it."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, key: str) -> Any:
            return shared[key]

    return Unpacker(io.BytesIO(task)).load()()


def pack_shared(shared: Mapping[str, Any]) -> bytes:
    """Shared objects as bytes, with the user's own code in them and not just its name."""
    packer = _Packer(buffer := io.BytesIO())
    try:
        packer.dump(shared)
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
            # One that is not listed there is sent whole in any case.
            module = sys.modules.get(thing.__name__ if ismodule(thing) else thing.__module__)
            if module and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                self.by_value.append(module)
        return super().reducer_override(thing)
