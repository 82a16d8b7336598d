"""What the user named → the files to read, in an order that is the same everywhere."""

import glob
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from nextgram.errors import InputError, InputTypeError, MissingFileError, file_errors
from nextgram.sources.formats import SUFFIXES, objection, suffix_of
from nextgram.sources.streams import STDIN, is_url, open_bytes


class Found(NamedTuple):
    path: str
    skipped: str | None = None
    """Why it is not to be read."""


def find(named: object, encoding: str | None) -> list[Found]:
    """A file that is named is always read. Of a folder or a pattern, only the text files are."""
    path = os.fspath(named) if isinstance(named, os.PathLike) else named
    if not isinstance(path, str):
        hint = "; pass several paths as *paths, and strings as text=" * isinstance(path, list)
        raise InputTypeError(f"a source must be a path or a URL, not {type(path).__name__}{hint}")
    if path == STDIN or is_url(path):
        return [Found(path)]
    if "\0" in path or not path:
        raise _missing(path)
    path = path if os.path.exists(path) else os.path.expanduser(path)
    if os.path.isdir(path):
        found = list(_in_folder(path, encoding, frozenset()))
    elif os.path.exists(path):
        return [Found(path)]
    elif not (found := list(_matching(path, encoding))):
        raise _missing(path)
    if all(one.skipped for one in found):
        example = f": it has {found[0].path} ({found[0].skipped})" if found else ""
        raise InputError(f"{path} has no text files{example}; name the files to read")
    return found


def _in_folder(folder: str, encoding: str | None, above: frozenset[str]) -> Iterator[Found]:
    above |= {os.path.realpath(folder)}
    with file_errors("read", folder), os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: _natural(entry.name))
    for entry in entries:
        suffix = suffix_of(entry.name)
        if entry.name.startswith((".", "~$", "__MACOSX")):
            yield Found(entry.path, "hidden")
        elif entry.is_dir() and os.path.realpath(entry.path) in above:
            yield Found(entry.path, "a link back to a folder above")
        elif entry.is_dir():
            yield from _in_folder(entry.path, encoding, above)
        elif suffix in SUFFIXES or not suffix.strip(".0123456789"):
            yield _examined(entry.path, encoding)
        else:
            yield Found(entry.path, "another kind of file")


def _matching(pattern: str, encoding: str | None) -> Iterator[Found]:
    matches = [] if "\n" in pattern else sorted(glob.glob(pattern, recursive=True), key=_natural)
    for path in matches:
        if not os.path.isdir(path):
            yield _examined(path, encoding)
        elif os.path.basename(pattern) != "**" and not pattern.endswith(("**/*", "**\\*")):
            yield from _in_folder(path, encoding, frozenset())  # With **, its files match too.


def _examined(path: str, encoding: str | None) -> Found:
    """A file that its name calls text is kept, so that a fault in it is an error."""
    if not os.path.isfile(path):
        return Found(path, "not a regular file")
    if suffix_of(path) in SUFFIXES:
        return Found(path)
    with open_bytes(path) as stream:
        what = objection(path, stream.peek(), encoding)
    return Found(path, what.partition(";")[0] if what and "encoding" not in what else None)


def _natural(name: str) -> tuple[list[str], str]:
    """Chapter 2 comes before chapter 10."""
    parts = re.split(r"[\\/]", re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name))
    return parts, name


def _missing(path: str) -> MissingFileError:
    is_like_a_path = len(path) < 260 and re.search(r"[\\/]|\.\w+$", path)
    if "\n" in path or (" " in path and not is_like_a_path):
        shown = path if len(path) <= 40 else path[:40] + "..."
        return MissingFileError(
            f"there is no file {shown!r}; if it is the text, pipe it to - (in Python, text=)"
        )
    if re.match(r"\w{2,}://", path):
        return MissingFileError(f"cannot read {path}: only http and https URLs are fetched")
    if re.search(r"[*?]", path):
        return MissingFileError(f"no file matches {path}")
    return MissingFileError(f"cannot read {path or repr(path)}: there is no such file or folder")
