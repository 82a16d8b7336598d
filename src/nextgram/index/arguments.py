"""The arguments that name a corpus, as `train` takes them → Collection."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, TypedDict

from nextgram import storage
from nextgram.errors import InputError, InputTypeError
from nextgram.files import PathLike
from nextgram.index.collection import Collection
from nextgram.runtime.progress import Report, reporting
from nextgram.sources import Sources
from nextgram.sources.documents import Documents, from_strings
from nextgram.text.corpus import ready_tokens
from nextgram.text.rules import TextRules

KIND = "index"


class ReadOptions(TypedDict, total=False):
    text: str | Iterable[str]
    sequences: Iterable[Iterable[object]]
    documents: Iterable[Documents]
    tokenizer: str
    split: str
    abbreviations: Iterable[str] | PathLike | None
    lowercase: bool
    encoding: str | None
    column: str | None
    keep_licence: bool
    threads: int | None
    progress: bool | Report


def is_index(path: PathLike) -> bool:
    return storage.kind_of(path) == KIND


def read_collection(paths: Sequence[PathLike], options: ReadOptions) -> Collection:
    unknown = options.keys() - ReadOptions.__annotations__.keys()
    if unknown:
        raise InputTypeError(f"there is no option {min(unknown)!r}")
    get: Callable[..., Any] = options.get
    tokenizer, split = get("tokenizer", "words"), get("split", "auto")
    documents = get("documents", ())
    if "sequences" in options:
        if paths or options.keys() & {"text", "documents"}:
            raise InputError("sequences= holds ready tokens, so it cannot go with files or text=")
        tokenizer, split = "sequences", "none"
        documents = from_strings(_as_lines(options["sequences"]), "sequences")
    elif paths or "text" in options or "documents" not in options:
        reading = get("encoding"), get("column"), get("keep_licence", False)
        documents = chain(Sources(paths, get("text"), *reading), documents)
    rules = TextRules(tokenizer, get("lowercase", False), split, abbreviations=get("abbreviations"))
    with reporting(get("progress", False)) as report:
        collection = Collection.read(documents, rules, get("threads"), report)
    if not len(collection.ids):
        raise InputError("there is no text to work on: the input is empty or has no tokens")
    return collection


def _as_lines(sequences: Iterable[Iterable[object]]) -> Iterator[str]:
    for tokens in ready_tokens(sequences):
        line = " ".join(tokens)
        if line.split() != tokens:
            raise InputError(
                f"a token to index cannot be empty or hold a space: see {tokens!r:.60}"
            )
        yield line
