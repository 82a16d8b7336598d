"""Two more ways to call a kernel: by the kind of its first argument, and with nothing to convert.

Numba spends about 35 ns on each array or number that Python hands to a kernel, and more on a
string. That is as long as it takes to score a word.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeAlias, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model, typeof_impl

from nextgram.arrays import Array
from nextgram.jit import Function, kernel


def either(test: Callable[[Any], bool], passed: Function, failed: Function) -> Function:
    """One name for two kernels, or two `inline` steps. Only the one that is used is compiled.

    `test` gets the first argument in Python, and its type when a kernel is compiled.
    """

    def call(first: Any, *rest: Any) -> Any:
        return (passed if test(first) else failed)(first, *rest)

    def compiled(first, *rest):  # type: ignore[no-untyped-def]
        chosen = passed if test(first) else failed
        return lambda first, *rest: chosen(first, *rest)

    options = cast("Any", failed).targetoptions | {"forceinline": True}
    overload(call, jit_options={k: v for k, v in options.items() if k != "nopython"})(compiled)
    return cast("Function", call)


def _operation(definition: Callable[..., Any]) -> Any:
    operation = intrinsic(definition)
    operation.py_func = definition  # The kernel cache follows this, and so sees any change.
    return operation


class _PinnedType(types.Object):  # type: ignore[misc]
    def __init__(self, contents: Any) -> None:
        self.cls, self.contents = bytes, contents
        types.Dummy.__init__(self, f"Pinned({contents})")

    @property
    def key(self) -> Any:
        return self.contents


register_model(_PinnedType)(models.OpaqueModel)


class Pinned(bytes):
    """Arrays and numbers, in nested tuples, laid out once as a kernel holds them.

    A `bound` kernel takes it as one argument and calls `unpinned`.
    """

    values: tuple[Any, ...]

    def __new__(cls, *values: Any) -> "Pinned":
        pinned = super().__new__(cls, _laid_out(values))
        pinned.values = values  # The addresses are good for as long as these live.
        return pinned


typeof_impl.register(Pinned, lambda pinned, _: _PinnedType(numba.typeof(pinned.values)))


def _laid_out(value: Any) -> bytes:
    if isinstance(value, tuple):
        return b"".join(map(_laid_out, value))
    if isinstance(value, np.ndarray):  # The two zeros: it has no owner to count references for.
        fields = 0, 0, value.size, value.itemsize, value.ctypes.data, *value.shape, *value.strides
        return np.array(fields, np.int64).tobytes()
    return np.array(value, {int: np.int64, float: np.float64}[type(value)]).tobytes()


def _unpinned(_context: Any, pinned: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.get_python_api(builder).bytes_as_string(arguments[0])
        layout = context.get_data_type(pinned.contents).as_pointer()
        return context.unpack_value(builder, pinned.contents, builder.bitcast(data, layout))

    return pinned.contents(pinned), emit


unpinned: Callable[[Pinned], Any] = _operation(_unpinned)
"""In a kernel: the tuple of values that were pinned."""

Object: TypeAlias = Any
_OBJECT = types.Object(object)
OBJECT = SimpleNamespace(_numba_type_=_OBJECT)
"""As an example for `bound`: a Python object, handed over as it is."""


def object_kernel(function: Function) -> Function:
    """A `kernel` that keeps the GIL, so that it may look into an `OBJECT`."""
    dispatcher = kernel(function)
    cast("Any", dispatcher).targetoptions["nogil"] = False
    return dispatcher


def _view(context: Any, builder: Any, kind: Any, data: Any, length: Any) -> Any:
    array = context.make_array(kind)(context, builder)
    size = context.get_constant(types.intp, kind.dtype.bitwidth // 8)
    data = builder.bitcast(data, array.data.type)
    context.populate_array(
        array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None
    )
    return array._getvalue()


def _utf8_of(_context: Any, text: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        is_text, data, length = python.string_as_string_and_size(arguments[0])
        with cgutils.if_unlikely(builder, builder.not_(is_text)):
            python.err_clear()
        return _view(context, builder, signature.return_type, data, length)

    return types.uint8[::1](text), emit


utf8_of: Callable[[Object], Array] = _operation(_utf8_of)
"""A view of a string's UTF-8. For any other object, its address is 0."""


def _integers_in(_context: Any, data: Any, _count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(cgutils.voidptr_t, [arguments[0].type])
        start = cgutils.get_or_insert_function(builder.module, kind, "PyByteArray_AsString")
        address = builder.call(start, arguments[:1])
        return _view(context, builder, signature.return_type, address, arguments[1])

    return types.int64[::1](data, types.int64), emit


integers_in: Callable[[Object, int], Array] = _operation(_integers_in)
"""A view of the first so many int64 in a bytearray, which must have them."""
