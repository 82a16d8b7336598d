"""A binary file of another toolkit → a model."""

import os
from typing import BinaryIO

import numpy as np

from nextgram import storage
from nextgram.arrays import Array
from nextgram.backoff.contents import Contents
from nextgram.backoff.probing import ProbingTables
from nextgram.errors import file_errors, warn
from nextgram.files import PathLike
from nextgram.formats.binary import header, kenlm, sphinx
from nextgram.sources.streams import check_encoding, name_of


def is_binary(head: bytes) -> bool:
    return head.startswith((header.MAGIC, sphinx.MAGIC))


def read_binary(path: PathLike, stream: BinaryIO, encoding: str | None) -> Contents:
    """`stream` is `path`, opened. Each kind of repair gives one warning."""
    check_encoding(encoding)
    name, repairs = name_of(str(path)), list[str]()
    data = _bytes(path, stream)
    with storage.checking(name):
        read = kenlm.read_kenlm if data[0] == header.MAGIC[0] else sphinx.read_sphinx
        contents = read(data, encoding, repairs)
    if isinstance(contents.trie, ProbingTables) and os.path.isfile(path):
        contents.trie.path = os.path.abspath(path)
    for repair in repairs:
        warn(f"{name}: {repair}")
    return contents


def _bytes(path: PathLike, stream: BinaryIO) -> Array:
    """Only a plain file can be mapped; what is compressed, piped or fetched is read."""
    if os.path.isfile(path):
        with file_errors("read", path), open(path, "rb") as file:
            if is_binary(file.read(64)):
                return storage.bytes_of(file)
    return np.frombuffer(stream.read(), np.uint8)
