"""Paths and strings → Documents."""

import codecs
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from nextgram.errors import InputError, file_errors
from nextgram.files import PathLike
from nextgram.text.documents import BLOCK_SIZE, Documents, from_strings


@dataclass
class Sources:
    """Everything that one call reads. Making it finds the files; iterating reads them."""

    paths: Sequence[PathLike] = ()
    text: str | Iterable[str] | None = None
    encoding: str | None = None
    column: str | None = None
    keep_licence: bool = False
    files: list[str] = field(init=False)
    skipped: list[str] = field(init=False, default_factory=list)
    """What was left out, each with the reason. It is complete once the sources are read."""

    def __post_init__(self) -> None:
        self.files = [os.fspath(path) for path in self.paths]
        if not self.files and self.text is None:
            raise InputError("there is no text: give a file, or text=")

    @property
    def size(self) -> int | None:
        """About how many bytes of text there are, if that is known before reading."""
        if self.text is not None or not all(map(os.path.isfile, self.files)):
            return None
        return sum(map(os.path.getsize, self.files))

    def __iter__(self) -> Iterator[Documents]:
        for path in self.files:
            yield from self._read(path)
        if self.text is not None:
            yield from from_strings(self.text)

    def _read(self, path: str) -> Iterator[Documents]:
        decoder = codecs.getincrementaldecoder(self.encoding or "utf-8-sig")()
        with (
            file_errors("read", path),
            nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file,
        ):
            data = file.read(BLOCK_SIZE)
            while True:
                following = file.read(BLOCK_SIZE)
                text = decoder.decode(data, final=not following)
                yield Documents(path, [text], continues=bool(following))
                if not following:
                    return
                data = following
