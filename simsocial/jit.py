"""Compiling this package's code, its cache on disk, and calls through a function's address."""

import contextlib
import copy
import functools
import glob
import hashlib
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_KINDS = {int: numba.int64, float: numba.float64}
_IMPORT = re.compile(r"^from (simsocial[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def jit(function: Function) -> Function:
    """Compile a function on first use. Division follows NumPy: it never raises."""
    return _compile(function, _nrt=True, forceinline=False)  # or it inherits its first caller's


def inline(function: Function) -> Function:
    """Compile a small function that allocates nothing, to be merged into its compiled callers.

    It keeps no reference counts, which would cost more than the work of most rules. So it may
    take arrays and slice them, but neither make one nor return one.
    """
    return _compile(function, _nrt=False, forceinline=True)


def jit_generated(function: Function, cached: bool, allocates: bool) -> Function:
    """Compile a function that was written at run time. Its name must identify its source."""
    return _compile(function, cached, _nrt=allocates, forceinline=False, no_cpython_wrapper=True)


def jit_checked(function: Function) -> Function:
    """Compile a user's function, with every index checked. It is never cached on disk."""
    options = {"_nrt": True, "forceinline": True, "no_cpython_wrapper": True}
    return _compile(function, False, boundscheck=True, **options)


def is_kept_on_disk(dispatcher: Any) -> bool:
    """Whether a function's machine code will serve later processes, as a user's own does not."""
    return isinstance(getattr(dispatcher, "_cache", None), _Cache)


def address_of(function: Any, *arguments: Any) -> int:
    """Compile a function for arguments that are each `int`, `float` or a struct. Gives its address.

    Code that reaches a function by `invoke` does not contain it. So it need not be compiled again
    for another function, and nothing is compiled for a function that a run does not use.
    """
    kinds = tuple(_KINDS.get(each) or each._numba_type_ for each in arguments)
    if kinds not in function.overloads:
        function.compile(kinds)
    compiled = function.overloads[kinds]
    if compiled.signature.return_type != numba.float64:
        raise TypeError(f"{function.__name__} must return a float")
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)


class Bound:
    """A module's compiled functions as methods of the struct that each takes first.

    Their other arguments are annotated `int` or `float`. numba would work out the types at each
    call, which takes ten times as long as the call. Each is compiled when it is first asked for.
    """

    def __init__(self, module: ModuleType, struct: Any) -> None:
        self._module, self._struct = module, struct

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        function, first = getattr(self._module, name), self._struct
        if hasattr(function, "py_func"):  # as it has not under NUMBA_DISABLE_JIT
            function, first = _entry_point(function, first._numba_type_), first._address
        setattr(self, name, method := functools.partial(function, first))
        return method


@functools.cache
def _entry_point(function: Any, struct: Any) -> Any:
    _, *others = inspect.signature(function.py_func).parameters.values()
    return function.compile((struct, *(_KINDS[other.annotation] for other in others)))


@intrinsic
def _invoke(typing_context: Any, address: Any, arguments: Any) -> Any:
    kinds = [numba.int64 if isinstance(k, numba.types.Integer) else k for k in arguments]

    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convention = context.call_conv
        shape = convention.get_function_type(numba.float64, kinds)
        function = builder.inttoptr(args[0], shape.as_pointer())
        values = [
            context.cast(builder, builder.extract_value(args[1], place), given, kind)
            for place, (given, kind) in enumerate(zip(arguments, kinds, strict=True))
        ]
        status, result = convention.call_function(builder, function, numba.float64, kinds, values)
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return result

    return numba.float64(numba.int64, arguments), call


invoke: Any = _invoke
"""`invoke(address, arguments)` calls what `address_of` found, with a tuple. Errors pass through."""


@intrinsic
def _likely(typing_context: Any, condition: Any) -> Any:
    def expect(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = ir.FunctionType(args[0].type, [args[0].type] * 2)
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.expect.i1")
        return builder.call(hint, [args[0], cgutils.true_bit])

    return numba.boolean(numba.boolean), expect


likely: Any = _likely
"""`likely(condition)` is the condition. The other branch is kept out of a hot loop's way."""


def _compile(function: Function, cached: bool = True, **options: Any) -> Function:
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(**options)(function)
    if dispatcher is not function:  # as it is under NUMBA_DISABLE_JIT
        callee = dispatcher
        if cached:  # a user's function may need its own machine code's environment, as to print
            options |= {"no_cpython_wrapper": True, "pipeline_class": _CalleeCompiler}
            callee = numba.njit(**options)(function)
        # Left alone, numba compiles a callee again for each constant and each width of integer.
        find, dispatcher.get_overload = callee.get_call_template, callee.get_overload
        dispatcher.get_call_template = lambda args, named: find(tuple(map(_widest, args)), named)
        # numba raises RuntimeError when no folder is writable; every process then compiles afresh.
        with contextlib.suppress(RuntimeError):
            dispatcher._cache = _Cache(function) if cached else dispatcher._cache
    return cast(Function, dispatcher)


class _CalleeLibrary(JITCodeLibrary):
    """The copy of a function that compiled callers link in. Only they are optimised and cached.

    numba would optimise each function with all that it calls, and make machine code of that. In a
    chain of ten calls it does so ten times over, which takes as long as all the rest of compiling.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        """Without machine code, there is nowhere to note the function's environment."""
        codegen: Any = copy.copy(self._codegen)
        codegen.set_env = lambda name, environment: None
        return codegen


class _CalleeCompiler(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


def _widest(kind: numba.types.Type) -> numba.types.Type:
    kind = numba.types.unliteral(kind)
    return numba.int64 if kind in numba.types.signed_domain else kind


class _CacheFile(IndexDataCacheFile):
    """Names machine code by what it was compiled from, and writes it before the index.

    numba writes the index first and numbers the files, so a worker that looked between the two
    writes would load the code of an older source, or of another signature.
    """

    def save(self, key: Any, data: Any) -> None:
        stem, source = self._index_name.removesuffix(".nbi"), _digest(self._version)
        signature = [kind.name for kind in key[0]]  # two kinds can have one repr, but not one name
        name = f"{stem}.{source}.{_digest(repr((signature, key[1:])))}.nbc"
        for older in Path(self._cache_path).glob(f"{glob.escape(stem)}.*.nbc"):
            if source not in older.name:
                older.unlink(missing_ok=True)
        self._save_data(name, data)
        self._save_index({**self._load_index(), key: name})


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class _Cache(FunctionCache):
    """numba's cache, made stale by a change to any source that the function's module imports.

    numba alone looks at the function's own file, and would run an edited callee's old code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._version += _fingerprint(Path(function.__code__.co_filename))
        self._cache_file.__class__ = _CacheFile

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs the cache, not the run
            super().save_overload(sig, data)


@functools.cache
def _fingerprint(path: Path) -> str:
    sources, waiting = set(), [path, Path(__file__)]
    while waiting:
        if (source := waiting.pop()) not in sources:
            sources.add(source)
            waiting += _imports(source)
    return _digest("".join(sorted(map(_text, sources))))


@functools.cache
def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@functools.cache
def _imports(path: Path) -> list[Path]:
    """The package's files that `path` imports at its top level."""
    found = []
    for module, names in _IMPORT.findall(_text(path)):
        base = _ROOT.joinpath(*module.split("."))
        found += [base.with_suffix(".py"), base / "__init__.py"]
        found += [base / f"{name}.py" for name in re.findall(r"\w+", names)]
    return [file for file in found if file.is_file()]
