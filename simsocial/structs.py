"""State that Python and compiled code share, at no cost to either.

A `Struct` subclass declares its fields by annotation: `int`, `float`, `bool`, another struct, a
`list` of structs, or `Annotated[NDArray, dtype]` for a one-dimensional array. Python owns the
arrays. Compiled code is handed one pointer, and borrows them through it. numba's own containers
count a reference, with an atomic instruction, each time a field is read, and that costs more than a
whole view of a story.

A scalar declared as `Setting[float]` or the like is changed by Python alone, between calls, so
compiled loops need not read it again.

In compiled code, a negative index into a struct's array does not count from the end.
"""

import hashlib
import inspect
import operator
from typing import Annotated, Any, ClassVar, TypeVar, get_args, get_origin

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)

Scalar = TypeVar("Scalar")
Setting = Annotated[Scalar, "setting"]

_SCALARS = {int: types.int64, bool: types.int64, float: types.float64}
_WORD = ir.IntType(64)


class Struct:
    """A block of 64-bit words, all zero at first. Word 0 points back at the Python object."""

    _numba_type_: ClassVar["_StructType"]
    _fields: ClassVar[dict[str, tuple[int, Any]]] = {}  # name -> (word, numba type)
    _settings: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._fields = dict(cls._fields)
        for name, declared in inspect.get_annotations(cls).items():
            word = 1 + 2 * len(cls._fields)  # two words each: an array has an address and a length
            kind: types.Type
            if get_args(declared)[1:] == ("setting",):
                declared, cls._settings = get_args(declared)[0], (*cls._settings, name)
            if declared in _SCALARS:
                kind, field = _SCALARS[declared], _scalar(word, declared)
            elif get_origin(declared) is list:
                kind, field = _StructList(get_args(declared)[0]._numba_type_), _list(word, name)
            elif get_args(declared):
                dtype = np.dtype(get_args(declared)[1])
                kind, field = _Borrowed(numba.from_dtype(dtype)), _array(word, name, dtype)
            else:
                kind, field = declared._numba_type_, _nested(word, name)
            cls._fields[name] = word, kind
            setattr(cls, name, field)
        cls._numba_type_ = _StructType(cls)

    def __init__(self, **values: Any) -> None:
        words = np.zeros(1 + 2 * len(self._fields), np.int64)
        self._ints, self._floats = words.data, words.view(np.float64).data
        self._address = words.ctypes.data
        self._ints[0] = id(self)
        self.update(**values)

    def update(self, **values: Any) -> None:
        """Set several fields."""
        for name, value in values.items():
            if name not in self._fields:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            setattr(self, name, value)

    def grow(self, needed: int) -> None:
        """Make room for `needed` items. Compiled code calls this through `make_room`."""
        raise NotImplementedError

    def call_back(self, number: int) -> None:
        """Do something in Python for compiled code, which calls this through `call_python`."""
        raise NotImplementedError

    def __reduce__(self) -> Any:
        raise TypeError("a running site cannot be copied or pickled: send its scenario and seed")


def _scalar(word: int, declared: type) -> property:
    view = operator.attrgetter("_floats" if declared is float else "_ints")
    return property(
        lambda self: view(self)[word],
        lambda self, value: operator.setitem(view(self), word, declared(value)),
    )


def _array(word: int, name: str, dtype: np.dtype) -> property:
    def store(self: Struct, array: np.ndarray) -> None:
        if array.dtype != dtype or array.ndim != 1 or not array.flags.c_contiguous:
            raise TypeError(f"{name} must be a contiguous vector of {dtype}")
        setattr(self, f"_{name}", array)
        self._ints[word], self._ints[word + 1] = array.ctypes.data, len(array)

    return property(operator.attrgetter(f"_{name}"), store)


def _nested(word: int, name: str) -> property:
    def store(self: Struct, other: Struct) -> None:
        setattr(self, f"_{name}", other)
        self._ints[word] = other._address

    return property(operator.attrgetter(f"_{name}"), store)


def _list(word: int, name: str) -> property:
    def store(self: Struct, others: list[Struct]) -> None:
        addresses = np.array([len(others), *(other._address for other in others)], np.int64)
        setattr(self, f"_{name}", (tuple(others), addresses))
        self._ints[word] = addresses.ctypes.data

    return property(lambda self: getattr(self, f"_{name}")[0], store)


# The rest teaches numba the type, through its documented extension interface.


class _StructType(types.Type):
    def __init__(self, owner: type[Struct]) -> None:
        self.fields, self.grows = owner._fields, owner.grow is not Struct.grow
        self.settings = owner._settings
        # Cached code is found by the names of its argument types, so a new layout needs a new name.
        layout = hashlib.sha256(repr((self.fields, self.grows, self.settings)).encode()).hexdigest()
        super().__init__(f"{owner.__name__}_{layout[:12]}")


class _StructList(types.Type):
    """The address of a count, which that many addresses of structs follow."""

    def __init__(self, item: _StructType) -> None:
        self.item = item
        super().__init__(f"list({item})")


class _Borrowed(types.Array):
    def __init__(self, dtype: types.Type) -> None:
        super().__init__(dtype, 1, "C", name=f"borrowed({dtype})")


register_model(_StructType)(models.OpaqueModel)
register_model(_StructList)(models.OpaqueModel)
register_model(_Borrowed)(models.ArrayModel)


def _without_wrapping(operation: Any, *more: Any) -> None:
    """Index as if unsigned, which spares each access the test for a negative index."""

    @lower_builtin(operation, _Borrowed, types.Integer, *more)
    def access(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, index, *rest = signature.args
        plain = signature.return_type(array.dtype[::1], types.uintp, *rest)
        place = context.cast(builder, args[1], index, types.intp)
        return context.get_function(operation, plain)(builder, (args[0], place, *args[2:]))


_without_wrapping(operator.getitem)
_without_wrapping(operator.setitem, types.Any)


@unbox(_StructType)
def _unbox(struct: _StructType, instance: Any, c: Any) -> NativeValue:
    """Take a struct, or its address, which is how `jit.Bound` passes one."""
    pointer = cgutils.alloca_once(c.builder, cgutils.voidptr_t)
    kinds = c.pyapi.get_type(instance), c.pyapi.get_c_object("PyLong_Type")
    with c.builder.if_else(c.builder.icmp_unsigned("==", *kinds)) as (is_address, is_struct):
        with is_address:
            c.builder.store(c.pyapi.long_as_voidptr(instance), pointer)
        with is_struct:
            address = c.pyapi.object_getattr_string(instance, "_address")
            c.builder.store(c.pyapi.long_as_voidptr(address), pointer)
            c.pyapi.decref(address)
    return NativeValue(c.builder.load(pointer))


@infer_getattr
class _Fields(AttributeTemplate):
    key = _StructType

    def generic_resolve(self, struct: _StructType, name: str) -> Any:  # type: ignore[override]
        return struct.fields[name][1] if name in struct.fields else None


def _word(builder: Any, pointer: Any, word: int, holding: Any) -> Any:
    words = builder.bitcast(pointer, _WORD.as_pointer())
    return builder.bitcast(builder.gep(words, [_WORD(word)]), holding.as_pointer())


def _fixed(builder: Any, address: Any) -> Any:
    """Load what cannot change during a call. Told so, LLVM need not look again each time."""
    value = builder.load(address)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@type_callable(operator.getitem)
def _type_item(context: Any) -> Any:
    def item(structs: Any, index: Any) -> Any:
        fits = isinstance(structs, _StructList) and isinstance(index, types.Integer)
        return structs.item(structs, types.int64) if fits else None

    return item


@lower_builtin(operator.getitem, _StructList, types.Integer)
def _item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    first = _word(builder, args[0], 1, cgutils.voidptr_t)
    return _fixed(builder, builder.gep(first, [args[1]]))


@type_callable(len)
def _type_length(context: Any) -> Any:
    return lambda structs: types.int64 if isinstance(structs, _StructList) else None


@lower_builtin(len, _StructList)
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _fixed(builder, _word(builder, args[0], 0, _WORD))


@lower_getattr_generic(_StructType)
def _read(context: Any, builder: Any, struct: _StructType, pointer: Any, name: str) -> Any:
    word, kind = struct.fields[name]

    def load(word: int, holding: Any) -> Any:
        address = _word(builder, pointer, word, holding)
        if kind in _SCALARS.values() and name not in struct.settings:
            return builder.load(address)
        moves = struct.grows and isinstance(kind, types.Array)  # only `grow` can move an array
        return builder.load(address) if moves else _fixed(builder, address)

    if not isinstance(kind, types.Array):
        return load(word, context.get_value_type(kind))
    array = context.make_array(kind)(context, builder)
    size = _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
    context.populate_array(
        array,
        data=load(word, array.data.type),
        shape=[load(word + 1, _WORD)],
        strides=[size],
        itemsize=size,
        meminfo=None,
    )
    return array._getvalue()


@lower_setattr_generic(_StructType)
def _write(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    word, kind = signature.args[0].fields[name]
    if kind not in _SCALARS.values() or name in signature.args[0].settings:
        raise TypeError(f"only Python may replace {name}, because Python owns it")
    value = context.cast(builder, args[1], signature.args[1], kind)
    builder.store(value, _word(builder, args[0], word, value.type))


def _python_caller(method: str) -> Any:
    def call(context: Any, builder: Any, signature: Any, args: Any) -> None:
        python = context.get_python_api(builder)  # compiled code here never lets go of the GIL
        owner = builder.load(_word(builder, args[0], 0, python.pyobj))
        number = python.long_from_longlong(args[1])
        result = python.call_method(owner, method, [number])
        python.decref(number)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            context.call_conv.return_exc(builder)
        python.decref(result)

    return intrinsic(lambda context, struct, number: (types.void(struct, types.int64), call))


call_python: Any = _python_caller("call_back")
"""`call_python(struct, number)` calls the struct's `call_back` from compiled code."""

make_room: Any = _python_caller("grow")
"""`make_room(struct, needed)` calls the struct's `grow` from compiled code.

The struct's arrays may move, so a slice or a record taken from them earlier must be taken again.
"""


@intrinsic
def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def hint(context: Any, builder: Any, signature: Any, args: Any) -> None:
        items = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(items, [args[1]]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read; keep it near; data
        shape = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        call = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        size = context.get_abi_sizeof(context.get_data_type(signature.args[0].dtype))
        for offset in range(0, size, 64):
            builder.call(call, [builder.gep(address, [_WORD(offset)]), *flags])

    return types.void(array, types.int64), hint


prefetch: Any = _prefetch
"""`prefetch(array, index)` starts to bring an item into the processor's cache. It has no effect."""
