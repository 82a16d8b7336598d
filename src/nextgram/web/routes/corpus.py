"""Questions to the text itself: what it says, where, and in what company."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import Field

from nextgram.errors import InputError, option
from nextgram.web import limits
from nextgram.web.routes.shapes import (
    Answer,
    Id,
    Listed,
    Noted,
    OnModel,
    Order,
    Phrase,
    Rows,
    Span,
    Text,
    TheShelf,
)

router = APIRouter(tags=["Explore"])


Language = Annotated[str | None, Field(pattern="^[a-z]{2}$", description="A language: `en`.")]
Position = Annotated[tuple[int, int], Field(description="What `passage` takes to show it.")]

_LINE_CHARACTERS = 10_000_000  # On either side of all the lines of a concordance.


def _options(ask: OnModel, *without: str) -> dict[str, Any]:
    """The fields of a request that are the library's keywords."""
    return ask.model_dump(exclude={*OnModel.model_fields, *without})


class Counting(OnModel):
    k: Rows = 20
    stop_words: Language = None
    ignore_case: bool = False


class Rank(Counting):
    n: Order = 2
    rank: Literal["frequency", "pmi", "likelihood"] = "frequency"
    punctuation: bool = Field(default=False, description="Keep n-grams that hold punctuation.")


class Counted(Answer):
    ngram: str
    count: int
    score: float


class TopNgrams(Listed):
    ngrams: list[Counted]


@router.post("/api/top")
def top(ask: Rank, shelf: TheShelf) -> TopNgrams:
    """The corpus's commonest n-grams, or its strongest collocations."""
    index = shelf.index(ask, "counting n-grams")
    with shelf.analysing():
        found = index.top(**_options(ask))
    return TopNgrams.model_validate({"ngrams": found, "total": found.total})


class Contrast(Counting):
    reference: Id = Field(description="The id of the text to compare with.")
    n: Order = 1


class Keyword(Counted):
    reference_count: int
    log_ratio: float


class Keywords(Listed):
    keywords: list[Keyword]


@router.post("/api/keywords")
def keywords(ask: Contrast, shelf: TheShelf) -> Keywords:
    """The n-grams that the corpus uses far more than another does, by log-likelihood."""
    index = shelf.index(ask, "finding keywords")
    tokenizer = ask.tokenizer or shelf.subject(ask.model).tokenizer
    other = ask.model_copy(update={"model": ask.reference, "tokenizer": tokenizer})
    reference = shelf.index(other, "finding keywords")
    with shelf.analysing():
        found = index.keywords(reference, **_options(ask, "reference"))
    return Keywords.model_validate({"keywords": found, "total": found.total})


class Near(Counting):
    phrase: Phrase
    window: int = Field(default=5, ge=1, le=50, description="Tokens on either side.")
    rank: Literal["likelihood", "pmi", "logdice"] = "likelihood"


class Collocate(Answer):
    token: str
    count: int
    left: int
    right: int
    frequency: int = Field(description="In the whole corpus.")
    score: float


class Collocates(Listed):
    collocates: list[Collocate]


@router.post("/api/collocates")
def collocates(ask: Near, shelf: TheShelf) -> Collocates:
    """The words that keep a phrase company."""
    index = shelf.index(ask, "finding collocates")
    with shelf.analysing():
        found = index.collocates(ask.phrase, **_options(ask, "phrase"))
    return Collocates.model_validate({"collocates": found, "total": found.total})


class Find(OnModel):
    phrase: Phrase = Field(description="`*` stands for any word or letters, and `a|b` for either.")
    k: Rows = 50
    width: int = Field(default=60, ge=0, le=500)
    ignore_case: bool = False
    sort: Literal["text", "left", "right"] = "text"


class Located(Answer):
    document: str
    line: int


class ConcordanceLine(Located):
    left: str
    match: str
    right: str
    section: int | str | None = Field(description="Its chapter or date.")
    span: Position


class Concordance(Noted):
    lines: list[ConcordanceLine]
    occurrences: int


@router.post("/api/concordance")
def concordance(ask: Find, shelf: TheShelf) -> Concordance:
    """A phrase wherever it occurs, with the text on either side."""
    if ask.k * ask.width > _LINE_CHARACTERS:
        raise InputError(f"{option('k')} times {option('width')} can be {_LINE_CHARACTERS:,}")
    index = shelf.index(ask, "a concordance")
    with shelf.analysing():
        lines = index.concordance(ask.phrase, **_options(ask, "phrase"))
    return Concordance.model_validate({"lines": lines, "occurrences": lines.total})


class Search(OnModel):
    query: Phrase
    k: Rows = 10


class Hit(Located):
    score: float
    snippet: str
    matches: list[tuple[int, int]] = Field(description="Spans of `snippet`, in code points.")
    span: Position


class Hits(Listed):
    hits: list[Hit]


@router.post("/api/search")
def search(ask: Search, shelf: TheShelf) -> Hits:
    """The passages that best match a query."""
    found = shelf.index(ask, "searching").search(ask.query, ask.k)
    return Hits.model_validate({"hits": found, "total": found.total})


class Show(OnModel):
    span: Position
    width: int = Field(default=600, ge=0, le=limits.TEXT)


class Passage(Located):
    before: str
    match: str
    after: str


@router.post("/api/passage")
def passage(ask: Show, shelf: TheShelf) -> Passage:
    """The text around a hit, as it was written."""
    if ask.span[1] - ask.span[0] > limits.BODY_BYTES:
        raise InputError(f"{option('span')} is longer than the limit, {limits.BODY_BYTES:,}")
    index = shelf.index(ask, "showing a passage")
    return Passage.model_validate(index.passage(ask.span, width=ask.width))


class Compare(OnModel):
    text: Text
    min_tokens: int = Field(default=6, ge=1, le=limits.K)


class Overlap(Span, Located):
    tokens: int
    count: int
    span: Position


class Overlaps(Noted):
    overlaps: list[Overlap]


@router.post("/api/overlaps")
def overlaps(ask: Compare, shelf: TheShelf) -> Overlaps:
    """The stretches of a text that are copied from the corpus."""
    found = shelf.index(ask, "finding copies").overlaps(ask.text, ask.min_tokens)
    return Overlaps.model_validate({"overlaps": found})
