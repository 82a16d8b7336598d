"""Saving a model in the format that the file's name asks for."""

import os

from nextgram.errors import InputError
from nextgram.files import PathLike
from nextgram.model.contents import Contents

_ARPA = (".arpa", ".lm")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def names_arpa(path: PathLike) -> bool:
    """Whether the name ends in .arpa or .lm, perhaps with a compression's suffix after it."""
    return _split_name(path)[0].endswith(_ARPA)


def save_contents(contents: Contents, path: PathLike, threads: int | None = None) -> None:
    """Write ARPA if `names_arpa`, which takes the whole table into memory; else a model file."""
    compression = _split_name(path)[1]
    if names_arpa(path):
        from nextgram.model.arpa.writing import write_arpa

        write_arpa(contents, path, compression, threads)
    elif compression:
        raise InputError(
            f"a model file is mapped, so it cannot be compressed as {path}; "
            f"end the name in .ngram or .arpa{compression}"
        )
    else:
        contents.save(path)


def _split_name(path: PathLike) -> tuple[str, str]:
    name = os.fspath(path).lower()
    stem, suffix = os.path.splitext(name)
    return (stem, suffix) if suffix in _COMPRESSED else (name, "")
