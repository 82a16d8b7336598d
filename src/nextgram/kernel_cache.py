"""Compiled kernels on disk: a file for each, named by a hash of all that went into its code.

The name covers the kernel's bytecode, every function and constant that it reaches, its argument
types, the processor and the compiler; and no path or time. So a folder can be moved, read-only, or
shared by machines and writers, and a file is never out of date, only unused.
"""

import os
import pickle
import secrets
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
import xxhash
from numba.core import compiler, serialize, sigutils
from numba.core.caching import NullCache
from numba.core.runtime import rtsys

from nextgram.errors import FileError, file_errors, warn
from nextgram.files import user_cache

STALE_SECONDS = 30 * 24 * 3600
_CHECKSUM_BYTES = 16


class KernelCache(NullCache):  # type: ignore[misc]
    """Stands in for Numba's cache, which watches one source file and trusts what it reads."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        name = self._name(signature, context.codegen())
        for folder in folders():
            try:
                data = (folder / name).read_bytes()
            except OSError:
                continue
            checksum, payload = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
            if checksum == xxhash.xxh3_128_digest(payload):  # A damaged file is made again.
                with suppress(OSError):
                    os.utime(folder / name)
                rtsys.initialize(context)
                return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:
            raise AssertionError(f"{self._function.__qualname__} holds an address of this process")
        name, payload = self._name(signature, result.codegen), serialize.dumps(result._reduce())
        try:
            folder = writable_folder()
            draft = folder / f"{secrets.token_hex(8)}.tmp"
            with file_errors("keep compiled code in", folder):
                draft.write_bytes(xxhash.xxh3_128_digest(payload) + payload)
                draft.replace(folder / name)
        except FileError as error:
            _warn_uncached(str(error))
        else:
            _remove_stale(folder)

    def _name(self, signature: Any, codegen: Any) -> str:
        types = [_type_key(one) for one in sigutils.normalize_signature(signature)[0]]
        key = repr([_code_key(self._function), types, codegen.magic_tuple(), _compiler_key()])
        return f"{self._function.__name__}.{xxhash.xxh3_128_hexdigest(key.encode())}.kernel"


def folders() -> list[Path]:
    """All are read, and the first that allows it is written to."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "nextgram-kernels"), user_cache() / "kernels"]
    return [Path(__file__).with_name("__pycache__") / "kernels", user_cache() / "kernels"]


@cache
def _remove_stale(folder: Path) -> None:
    """Loading a file renews its time, so an old one belongs to code that is no longer run."""
    for path in sorted(folder.rglob("*"), reverse=True):
        with suppress(OSError):
            if path.is_dir():
                path.rmdir()
            elif path.stat().st_mtime < time.time() - STALE_SECONDS:
                path.unlink()


def writable_folder() -> Path:
    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    raise FileError(
        f"cannot keep compiled code in {' or '.join(map(str, folders()))}; "
        "set NUMBA_CACHE_DIR to a folder that can be written to"
    )


@cache
def _warn_uncached(cause: str) -> None:
    warn(f"each run compiles anew: {cause}")


@cache
def _compiler_key() -> str:
    """`jit` has the compiler's options, and the machine operations."""
    source = sys.modules["nextgram.jit"].__loader__.get_source("nextgram.jit")  # type: ignore[union-attr]
    versions = numba.__version__, llvmlite.__version__, np.__version__, sys.version_info[:2]
    return repr([versions, numba.config.BOUNDSCHECK, numba.config.OPT, source])


@cache
def _code_key(function: FunctionType) -> str:
    codes = list(_nested(function.__code__))
    names = sorted({name for code in codes for name in code.co_names})
    parts = [
        function.__module__,
        function.__qualname__,
        [(code.co_code, code.co_names, code.co_argcount) for code in codes],
        [_value_key(code.co_consts, names) for code in codes],
        _value_key(function.__defaults__, names),
        [_value_key(cell.cell_contents, names) for cell in function.__closure__ or ()],
        [_value_key(function.__globals__.get(name), names, function) for name in names],
    ]
    return xxhash.xxh3_128_hexdigest(repr(parts).encode())


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _value_key(value: Any, names: list[str], user: object = None) -> object:
    """What a kernel takes from a constant. Of a module it can take only what it `names`."""
    value = getattr(value, "py_func", value)
    if isinstance(value, ModuleType) and value.__name__.startswith("nextgram"):
        own = (vars(value).get(name) for name in names)
        return [_value_key(one, names, user) for one in own if not isinstance(one, ModuleType)]
    if isinstance(value, FunctionType) and value is not user:
        return _code_key(value) if value.__module__.startswith("nextgram") else value.__qualname__
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, xxhash.xxh3_128_hexdigest(value.tobytes())
    if isinstance(value, tuple):
        return getattr(value, "_fields", ()), [_value_key(one, names) for one in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, type):
        return value.__module__, value.__qualname__, getattr(value, "_fields", ())
    if isinstance(value, int | float | str | bytes | np.generic | np.dtype | None):
        return value
    return getattr(value, "__name__", type(value).__name__)


def _type_key(numba_type: Any) -> object:
    """A type's name leaves out a named tuple's fields."""
    members = [_type_key(one) for one in getattr(numba_type, "types", ())]
    return str(numba_type), _value_key(getattr(numba_type, "instance_class", None), []), members
