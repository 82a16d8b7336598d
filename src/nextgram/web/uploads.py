"""A visitor's files → Documents, through the same reader as files on disk."""

import base64
import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import replace

from nextgram.errors import InputError, NextgramError
from nextgram.sources import Sources, open_bytes
from nextgram.sources.documents import Documents
from nextgram.web import limits, notes
from nextgram.web.limits import Refusal

_SUFFIX = re.compile(r"(\.[A-Za-z0-9-]{1,8}){1,2}\Z")
_FLAG = re.compile(r"(?<= )--(?=encoding|column)")


def read_files(
    files: Iterable[tuple[str, str]], encoding: str | None, column: str | None
) -> tuple[list[Documents], int]:
    """Names with Base64 contents → their documents, and the bytes that those take."""
    documents: list[Documents] = []
    size = 0
    with tempfile.TemporaryDirectory(prefix="nextgram-") as folder:
        for name, contents in files:
            # Of the visitor's name for a file, only an extension reaches the file system.
            suffix = _SUFFIX.search(name)
            path = os.path.join(folder, "upload" + (suffix[0] if suffix else ""))
            with open(path, "wb") as file:
                file.write(_decoded(name, contents))
            try:
                with notes.collected() as remarks:
                    blocks, taken = _read(path, encoding, column, size)
            except Refusal:
                raise
            except NextgramError as error:
                raise InputError(_FLAG.sub("", str(error).replace(path, name))) from None
            for remark in remarks:
                notes.add(remark.replace(path, name).partition("; --")[0])
            documents += [replace(block, source=name) for block in blocks]
            size = taken
    return documents, size


def check_size(size: int) -> int:
    if size > limits.CORPUS_BYTES:
        most = limits.CORPUS_BYTES // limits.MB
        raise Refusal(413, f"there is more text than the limit, {most} MB")
    return size


def _decoded(name: str, contents: str) -> bytes:
    try:
        return base64.b64decode("".join(contents.split()), validate=True)
    except ValueError:
        raise InputError(f"the contents of {name} are not Base64") from None


def _read(
    path: str, encoding: str | None, column: str | None, before: int
) -> tuple[list[Documents], int]:
    """Sizes are checked as they grow, since a small archive or table can hold a vast text."""
    with open_bytes(path) as stream:
        unpacked = check_size(before + len(stream.read(limits.CORPUS_BYTES + 1)))
    blocks, read = [], before
    for block in Sources([path], None, encoding, column):
        metadata = {name: list(values) for name, values in block.metadata.items()}
        for values in (block.texts, *metadata.values()):
            read = check_size(read + sum(len(value or " ") for value in values))
        blocks.append(replace(block, metadata=metadata))
    return blocks, max(unpacked, read)
