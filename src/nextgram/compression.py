"""Compressing an output as its name asks, in pieces that threads can make apart."""

import importlib
import os
import sys
from types import ModuleType
from typing import Any

_COMPRESSORS: dict[str, tuple[str, dict[str, int]]] = {
    ".gz": ("gzip", {"compresslevel": 4, "mtime": 0}),
    ".bz2": ("bz2", {}),
    ".xz": ("lzma", {"preset": 2}),
    ".zst": ("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd", {}),
}


def split_name(path: str | os.PathLike[str]) -> tuple[str, str]:
    """The name in small letters, and apart from it the suffix of its compression, if any.

    >>> split_name("Lm.ARPA.gz")
    ('lm.arpa', '.gz')
    """
    name = os.fspath(path).lower()
    stem, suffix = os.path.splitext(name)
    return (stem, suffix) if suffix in _COMPRESSORS else (name, "")


def first_bytes(path: str | os.PathLike[str], size: int) -> bytes:
    """How an output of this name begins once it is decompressed; empty if that cannot be done."""
    suffix = split_name(path)[1]
    module = importlib.import_module(_COMPRESSORS[suffix][0] if suffix else "io")
    try:
        with module.open(path, "rb") as file:
            return bytes(file.read(size))
    except Exception:  # Each decompressor has errors of its own.
        return b""


def codec_of(suffix: str) -> ModuleType:
    return importlib.import_module(_COMPRESSORS[suffix][0])


def compress(piece: Any, suffix: str) -> memoryview:
    """In each of these formats, pieces put end to end make one valid file."""
    if not suffix:
        return memoryview(piece)
    return memoryview(codec_of(suffix).compress(memoryview(piece), **_COMPRESSORS[suffix][1]))
