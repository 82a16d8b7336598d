"""How kernels are compiled and cached, and the few machine operations that Numba lacks.

Kernels take arrays and numbers, release the GIL and check no bounds. Python owns the threads.
"""

from collections.abc import Callable
from functools import cached_property
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

from nextgram.arrays import Array
from nextgram.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

LANES = 16
CHECK_BOUNDS = bool(numba.config.BOUNDSCHECK)
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Linked(JITCodeLibrary):  # type: ignore[misc]
    """Code that only kernels call. Each of them optimises it and makes its own machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _LinkedCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: FunctionType) -> Any:
        self.state.library = _Linked(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    @cached_property
    def _numba_type_(self) -> Any:
        """What other kernels call: the same function, without Python's wrapper."""
        self._callee = _callee(self.py_func, forceinline=False, _nrt=True)
        return self._callee._numba_type_


def kernel(function: Function) -> Function:
    """Compile `function` on its first call from Python, and keep the machine code on disk."""
    options = {"nopython": True, "forceinline": False, "_nrt": True, **_OPTIONS}
    dispatcher = _Kernel(function, targetoptions=options)
    dispatcher._cache = KernelCache(cast("FunctionType", function))
    return cast("Function", dispatcher)


def inline(function: Function) -> Function:
    """A small step that only kernels call; it is compiled into each of them.

    It cannot make arrays. In return it counts no references, which would cost more than the step.
    """
    return cast("Function", _callee(function, forceinline=True, _nrt=False))


def subroutine(function: Function) -> Function:
    """Like `inline`, for a step that is too long or too rare to be worth a copy at every call."""
    return cast("Function", _callee(function, forceinline=False, _nrt=False))


def _callee(function: Callable[..., Any], **options: object) -> Any:
    options |= {"no_cpython_wrapper": True, **_OPTIONS}
    return numba.njit(pipeline_class=_LinkedCompiler, **options)(function)


def bound(function: Function, *example: object) -> Function:
    """The kernel's machine code for arguments like `example`, without the type check per call."""
    signature = tuple(numba.typeof(argument) for argument in example)
    return cast("Function", cast("Any", function).compile(signature))


def _machine_operation(result: Any, emit: Callable[[Any, Any], Any]) -> Callable[[int], Any]:
    def typer(_context: Any, value: Any) -> Any:
        return result(types.int64), lambda _c, builder, _s, arguments: emit(builder, arguments[0])

    return cast("Callable[[int], Any]", intrinsic(typer))


def _emit_load(builder: Any, address: Any) -> Any:
    word = ir.IntType(64)
    return builder.load(builder.inttoptr(address, word.as_pointer()), align=1, typ=word)


def _emit_store(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
    address, value = arguments
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=1)


def _emit_prefetch(builder: Any, address: Any) -> None:
    pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [builder.inttoptr(address, pointer), number(0), number(3), number(1)])


def _emit_float(builder: Any, bits: Any) -> Any:
    return builder.bitcast(builder.trunc(bits, ir.IntType(32)), ir.FloatType())


def _emit_choice(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    choice = builder.select(*arguments)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


def _emit_above(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
    number = ir.IntType(32)
    vector = ir.VectorType(number, LANES)
    values = builder.load(builder.inttoptr(arguments[0], vector.as_pointer()), align=4, typ=vector)
    zeros = ir.Constant(vector, None)
    limit = builder.insert_element(zeros, builder.trunc(arguments[1], number), number(0))
    above = builder.icmp_signed(">", values, builder.shuffle_vector(limit, limit, zeros))
    return builder.zext(builder.bitcast(above, ir.IntType(LANES)), ir.IntType(64))


signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""A plain 64-bit integer. Numba would compile a callee anew for each literal or narrower type."""

unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]
"""An index that Numba need not check for being negative."""

load: Callable[[int], int] = _machine_operation(types.int64, _emit_load)
"""The eight bytes at an address, aligned or not, as a little-endian integer."""

store: Callable[[int, int], None] = intrinsic(
    lambda _context, address, value: (types.void(types.int64, types.int64), _emit_store)
)
"""Write eight bytes at an address, aligned or not."""

prefetch: Callable[[int], None] = _machine_operation(types.void, _emit_prefetch)
"""Start fetching an address into the cache. Any address is safe."""

popcount: Callable[[int], int] = _machine_operation(
    types.int64, lambda code, bits: code.ctpop(bits)
)
"""How many bits of an integer are set."""

trailing_zeros: Callable[[int], int] = _machine_operation(
    types.int64, lambda code, bits: code.cttz(bits, cgutils.true_bit)
)
leading_zeros: Callable[[int], int] = _machine_operation(
    types.int64, lambda code, bits: code.ctlz(bits, cgutils.true_bit)
)
"""Of a 64-bit integer, which must not be 0."""

choose: Callable[[bool, int, int], int] = intrinsic(
    lambda _context, test, yes, no: (
        types.int64(types.boolean, types.int64, types.int64),
        _emit_choice,
    )
)
"""`yes if test else no`, for a test that a branch would guess wrong half of the time."""

lanes_above: Callable[[int, int], int] = intrinsic(
    lambda _context, address, limit: (types.int64(types.int64, types.int64), _emit_above)
)
"""A bit for each of the `LANES` int32 at an address, set if it is above a limit."""

as_float: Callable[[int], float] = _machine_operation(types.float32, _emit_float)
"""The low 32 bits of an integer, read as a float."""


@inline
def address_of(array: Array) -> int:
    return signed(array.ctypes.data)


@inline
def scramble(value: int) -> int:
    """Spread every bit of `value` over a non-negative 63-bit result (SplitMix64's finaliser)."""
    bits: Any = np.uint64(value)  # The compiler may assume that signed products do not overflow.
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return signed(bits ^ bits >> np.uint64(31)) & 0x7FFFFFFFFFFFFFFF
