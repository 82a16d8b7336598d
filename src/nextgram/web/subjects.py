"""`Subject`: a saved model, or a text from which models of any order can be trained."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

import nextgram
from nextgram.errors import InputError
from nextgram.model.model import Model
from nextgram.sources.documents import Documents
from nextgram.sources.streams import is_url
from nextgram.web import notes


@dataclass(eq=False)
class Subject:
    id: str
    name: str
    documents: Sequence[Documents] = ()
    """Empty for a saved model."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Those of `nextgram.train` that hold unless a request says otherwise."""
    model: Model | None = None
    """A saved one, or the one that the server started with. Others are in `VisitorMemory`."""
    date: str | None = None
    """The column that dates its documents."""
    notes: list[str] = field(default_factory=list)
    """What reading it had to say."""
    training_notes: dict[tuple[int, str], list[str]] = field(default_factory=dict)
    """By order and tokenizer."""

    @classmethod
    def saved(cls, name: str, model: Model) -> "Subject":
        options = {"order": model.order, "tokenizer": model.rules.tokenizer.name}
        return cls(name, name, (), options, model)

    @classmethod
    def trained(cls, name: str, documents: Iterable[Documents], **options: Any) -> "Subject":
        """Notes on reading name the server's files, so only those on training reach visitors."""
        subject = cls(name, name, _without_folders(list(documents)), options)
        with notes.collected() as remarks:
            subject.model = subject.train()
        subject.options = {**options, "order": subject.model.order}
        subject.training_notes[subject.order, subject.tokenizer] = remarks
        notes.add(remarks)
        return subject

    @property
    def order(self) -> int:
        return int(self.options["order"])

    @property
    def tokenizer(self) -> str:
        return str(self.options.get("tokenizer", "words"))

    @cached_property
    def characters(self) -> int:
        return sum(sum(map(len, block.texts)) for block in self.documents)

    @cached_property
    def columns(self) -> list[str]:
        """Those of its tables, besides the text."""
        return list(dict.fromkeys(name for block in self.documents for name in block.metadata))

    def train(self, **changes: Any) -> Model:
        options = {**self.options, **changes}
        if options.get("prune"):
            options["prune"] = options["prune"][: options.get("order")]
        return nextgram.train(documents=self.documents, **options)

    def need_text(self, purpose: str) -> None:
        if not self.documents:
            raise InputError(
                f"{purpose} needs the text itself, and {self.name} is a saved model without it"
            )


def _without_folders(documents: list[Documents]) -> list[Documents]:
    """Visitors see the sources' names, so those keep only the steps that tell them apart."""
    steps = {one.source: steps_of(one.source) for one in documents}
    levels = zip(*(path[:-1] for path in steps.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [replace(one, source="/".join(steps[one.source][shared:])) for one in documents]


def steps_of(source: str) -> tuple[str, ...]:
    """Of a URL only the path, since the rest may hold a password or a key."""
    return PurePath(urlsplit(source).path if is_url(source) else source).parts or ("text",)
