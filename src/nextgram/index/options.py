"""The options that name a corpus, as `train` takes them, and the `Collection` that they give."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Literal, TypeAlias, Unpack

from nextgram.arguments import with_keywords
from nextgram.errors import InputError, option
from nextgram.files import PathLike
from nextgram.index.collection import Collection
from nextgram.runtime.progress import Report, reporting
from nextgram.sources import Reading, Sources
from nextgram.sources.documents import Documents, from_strings
from nextgram.text.corpus import ready_tokens
from nextgram.text.rules import TextRules
from nextgram.text.sentences import Abbreviations

Split: TypeAlias = Literal["auto", "sentences", "lines", "none"]


class CorpusOptions(Reading, total=False):
    """The keywords of `read_collection`, for functions that pass them on."""

    text: str | Iterable[str] | None
    sequences: Iterable[Iterable[object]] | None
    documents: Iterable[Documents] | None
    tokenizer: str
    split: Split
    abbreviations: Abbreviations
    lowercase: bool
    threads: int | None
    progress: bool | Report


@with_keywords(Sources)
def read_collection(
    paths: Sequence[PathLike],
    *,
    text: str | Iterable[str] | None = None,
    sequences: Iterable[Iterable[object]] | None = None,
    documents: Iterable[Documents] | None = None,
    tokenizer: str = "words",
    split: Split = "auto",
    abbreviations: Abbreviations = None,
    lowercase: bool = False,
    threads: int | None = None,
    progress: bool | Report = False,
    **reading: Unpack[Reading],
) -> Collection:
    if sequences is not None:
        if paths or text is not None or documents is not None:
            raise InputError("sequences= holds ready tokens, so it cannot go with files or text=")
        if (tokenizer, split) != ("words", "auto"):
            raise InputError(
                f"sequences= holds ready tokens, so {option('tokenizer')} and {option('split')} "
                "cannot apply"
            )
        tokenizer, split = "sequences", "none"
        documents = from_strings(_as_lines(sequences), "sequences")
    elif paths or text is not None or documents is None:
        documents = chain(Sources(paths, text, **reading), documents or ())
    rules = TextRules(tokenizer, lowercase, split, abbreviations=abbreviations)
    with reporting(progress) as report:
        collection = Collection.read(documents, rules, threads, report)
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
