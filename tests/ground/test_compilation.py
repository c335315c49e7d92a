"""The compiled cache, and the structs that Python and compiled code share."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import numba
import numpy as np
import pytest
from numpy.typing import NDArray

import simsocial
from simsocial.structs import Struct, make_room


def test_editing_a_callee_in_another_file_recompiles_its_callers(tmp_path):
    package = tmp_path / "simsocial"
    package.mkdir()
    (package / "__init__.py").touch()
    shutil.copy(Path(simsocial.__file__).with_name("jit.py"), package)
    head = "from simsocial.jit import jit\n"
    (package / "caller.py").write_text(
        f"{head}from simsocial.callee import one\n@jit\ndef two():\n    return 2 * one()\n"
    )

    def answer_and_cache_hits(value):
        (package / "callee.py").write_text(f"{head}@jit\ndef one():\n    return {value}\n")
        script = "from simsocial.caller import two; print(two(), len(two.stats.cache_hits))"
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [answer_and_cache_hits(value) for value in (1, 1, 5)] == [
        ["2", "0"],
        ["2", "1"],
        ["10", "0"],
    ]


def test_the_cache_keeps_a_borrowed_array_apart_from_a_plain_one(tmp_path):
    (tmp_path / "ends.py").write_text(
        "from typing import Annotated\nimport numpy as np\n"
        "from simsocial.jit import jit\nfrom simsocial.structs import Struct\n"
        "class Box(Struct):\n    items: Annotated[np.ndarray, np.int64]\n"
        "@jit\ndef at(items, index):\n    return items[index]\n"
        "@jit\ndef first(box):\n    return at(box.items, 0)\n"
        "print(at(np.arange(5), -1), first(Box(items=np.arange(5))))\n"
    )
    for _ in range(2):
        assert subprocess.check_output([sys.executable, tmp_path / "ends.py"]).split() == [
            b"4",
            b"0",
        ]
    assert len(list(tmp_path.rglob("ends.at-*.nbc"))) == 1  # the other is only part of `first`


class Stack(Struct):
    size: int
    total: float
    items: Annotated[NDArray, np.int32]

    def grow(self, needed):
        if needed > 100:
            raise MemoryError("full")
        self.items = np.resize(self.items, 2 * needed)


@numba.njit
def fill(stack, count):
    for item in range(count):
        if stack.size == len(stack.items):
            make_room(stack, stack.size + 1)
        stack.items[stack.size] = item
        stack.size += 1
        stack.total += item / 2


def test_compiled_code_shares_a_struct_and_has_python_grow_it():
    stack = Stack(total=0.25, items=np.zeros(1, np.int32))
    fill(stack, 50)
    assert (stack.size, stack.total, stack.items[:50].tolist()) == (50, 612.75, list(range(50)))
    with pytest.raises(MemoryError, match="full"):
        fill(stack, 500)


def test_a_struct_refuses_what_would_corrupt_memory():
    for wrong in (np.zeros(4), np.zeros(8, np.int32)[::2], np.zeros((2, 2), np.int32)):
        with pytest.raises(TypeError, match="contiguous vector"):
            Stack(items=wrong)
    with pytest.raises(AttributeError, match="no field 'sizes'"):
        Stack(sizes=1)
    with pytest.raises(TypeError, match="cannot be copied"):
        pickle.dumps(Stack())
