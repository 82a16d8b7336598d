"""Opening a saved model: one of our files, ARPA, or a binary of KenLM's or Sphinx's."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from nextgram import storage
from nextgram.backoff.contents import Contents
from nextgram.errors import FileError, InputError, InputTypeError, flag, warn
from nextgram.files import PathLike
from nextgram.formats.counts import looks_like_counts
from nextgram.formats.save import kind_for
from nextgram.model.builtin import is_builtin, load_builtin
from nextgram.model.model import Model
from nextgram.sources.streams import STDIN, name_of, open_bytes
from nextgram.text.rules import TextRules


def load(
    path: PathLike,
    *,
    tokenizer: str | None = None,
    lowercase: bool | None = None,
    split: str | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> Model:
    """Open a model file, ARPA, or a binary of KenLM's or Sphinx's. Each is known by its content.

    path: or "builtin:english", with the `english` extra.
    tokenizer, lowercase, split: how text is read for ARPA or a binary. By default it is
    "whitespace" tokens as they are, a sentence a line, unless nextgram wrote the file.
    encoding: of the words in such a file, if it is not UTF-8.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"a model's path must name a file, not {path!r:.40}")
    options = {"tokenizer": tokenizer, "lowercase": lowercase, "split": split}
    if lowercase is not None:
        flag("lowercase", lowercase)
    given = {name: value for name, value in options.items() if value is not None}
    if not is_builtin(path) and storage.kind_of(path) is None:
        return Model(_load_foreign(path, given, encoding, threads))
    model = load_builtin(str(path)) if is_builtin(path) else Model.open(path)
    for name, value in given.items():
        if value != model.rules.settings[name]:
            raise InputError(
                f"{path} keeps the {name} that it was made with, {model.rules.settings[name]}; "
                "only ARPA and binary files take another"
            )
    return model


def as_model(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else load(model)


def _load_foreign(
    path: PathLike, rules: dict[str, Any], encoding: str | None, threads: int | None
) -> Contents:
    from nextgram.formats.arpa.reader import read_arpa
    from nextgram.formats.binary.reader import is_binary, read_binary

    asked = TextRules(**rules)  # A wrong option should not wait for a long read.
    with open_bytes(path) as stream:
        if is_binary(stream.peek()):
            contents = read_binary(path, stream, encoding)
        else:
            contents = read_arpa(stream, name_of(str(path)), encoding, threads)
    own = contents.rules
    settings = own.settings | rules
    arrays = own.arrays
    if settings["tokenizer"] != own.tokenizer.name:
        arrays["tokenizer"] = np.frombuffer(asked.tokenizer.definition(), np.uint8)
    return replace(contents, rules=TextRules.from_file(settings, arrays))


def is_model(path: str) -> bool:
    """Whether a command should load this rather than train on it."""
    if is_builtin(path):
        return True
    if (
        path.lower().endswith((".ngram", ".klm"))
        or kind_for(path) == "ARPA"
        or storage.kind_of(path) is not None
    ):
        return True
    from nextgram.formats.signatures import is_language_model

    return is_language_model(first_bytes(path))


def note_counts(path: str) -> None:
    """For a file that is about to be read as text, though training would take its counts."""
    if kind_for(path) == "counts" or looks_like_counts(path):
        warn(f"{path} is read as text, so each line counts once, whatever number it has")


def first_bytes(path: str) -> bytes:
    """How a file or standard input begins. Empty for a URL, or a pipe that looking would drain."""
    if path == STDIN and not sys.stdin.isatty():
        return bytes(getattr(sys.stdin.buffer, "peek", bytes)())
    if os.path.isfile(path):
        with suppress(FileError), open_bytes(path) as stream:  # Reading it will name the cause.
            return stream.peek()
    return b""
