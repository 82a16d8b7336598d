"""A visitor's files → Documents or a model, through the same readers as files on disk."""

import base64
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from nextgram.errors import InputError, NextgramError
from nextgram.model.load import is_model, load, note_counts
from nextgram.model.model import Model
from nextgram.runtime.cancellation import checkpoint
from nextgram.sources import Sources, open_bytes
from nextgram.sources.documents import Documents
from nextgram.storage import kind_of
from nextgram.web import limits, notes, scratch
from nextgram.web.limits import Refusal

_SUFFIX = re.compile(r"(\.[A-Za-z0-9-]{1,8}){1,2}\Z")
_CONVERTED_WORDS = 100_000  # With more, that would take minutes.


class Upload:
    """What one request brings."""

    def __init__(self) -> None:
        self.documents: list[Documents] = []
        self.models: list[Model] = []
        self.size = 0
        """In bytes, once unpacked."""

    def add_text(self, name: str, text: str, keep_licence: bool) -> None:
        self._grow(len(text.encode()))
        for block in Sources(text=text, keep_licence=keep_licence):
            self.documents.append(replace(block, source=name, is_table=False))

    def add_file(self, name: str, contents: str, reading: Mapping[str, Any]) -> None:
        """`contents` is Base64, and `reading` has options of `Sources`.

        Sizes are checked as they grow, since a small archive or table can hold a vast text.
        """
        with _on_disk(name, contents) as path:
            before = self.size
            with open_bytes(path) as stream:
                unpacked = self._grow(len(stream.read(limits.CORPUS_BYTES + 1)))
            if is_model(path):
                self.models.append(_converted(path, reading["encoding"]))
                return
            note_counts(path)
            self.size = before
            for block in Sources([path], **reading):
                checkpoint()
                metadata = {column: list(values) for column, values in block.metadata.items()}
                for values in (block.texts, *metadata.values()):
                    self._grow(sum(len(value or " ") for value in values))
                source = block.source.replace(path, name)
                self.documents.append(replace(block, source=source, metadata=metadata))
            self.size = max(self.size, unpacked)

    def _grow(self, size: int) -> int:
        self.size += size
        if self.size > limits.CORPUS_BYTES:
            most = limits.CORPUS_BYTES // limits.MB
            raise Refusal(413, f"there is more text than the limit, {most} MB")
        return self.size


def _converted(path: str, encoding: str | None) -> Model:
    """Until it is saved as a model file, a KenLM probing file can only score."""
    model = load(path, encoding=encoding, threads=1)
    if kind_of(path) or not model.vocabulary.listed or len(model.vocabulary) > _CONVERTED_WORDS:
        return model
    model.save(copy := f"{path}.ngram")
    return load(copy)


@contextmanager
def _on_disk(name: str, contents: str) -> Iterator[str]:
    """A path for the file. Errors and notes call it by the visitor's name instead."""
    try:
        data = base64.b64decode("".join(contents.split()), validate=True)
    except ValueError:
        raise InputError(f"the contents of {name} are not Base64") from None
    with scratch.folder() as folder, notes.collected() as remarks:
        # Of the visitor's name for a file, only an extension reaches the file system.
        suffix = _SUFFIX.search(name)
        path = os.path.join(folder, "upload" + (suffix[0] if suffix else ""))
        with open(path, "wb") as file:
            file.write(data)
        try:
            yield path
        except Refusal:
            raise
        except NextgramError as error:
            raise InputError(error.message.replace(path, name)) from None
    notes.add(remark.replace(path, name) for remark in remarks)
