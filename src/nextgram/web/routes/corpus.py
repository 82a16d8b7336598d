"""N-grams, the chain, and questions to the text itself."""

from collections.abc import Sequence
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import Field

from nextgram.analysis.graph import chain_graph
from nextgram.analysis.sentiment import sentiment_arc
from nextgram.charts import Spec
from nextgram.errors import InputError
from nextgram.text.plain import ngrams
from nextgram.web import limits
from nextgram.web.routes.shapes import Answer, K, OnModel, Order, Phrase, Span, Text, TheShelf

router = APIRouter(tags=["Explore"])


class Window(OnModel):
    text: Phrase
    n: Order = 2


class Ngram(Answer):
    tokens: list[str]
    count: int | None = Field(description="In the corpus; null for a saved model.")


class Ngrams(Answer):
    tokens: list[str]
    ngrams: list[Ngram]


@router.post("/api/ngrams")
def slide(ask: Window, shelf: TheShelf) -> Ngrams:
    """The tokens of a text, and every run of `n` of them."""
    tokens = [token for one in shelf.model(ask).rules.tokens(ask.text) for token in one]
    index = shelf.index(ask, "counting") if shelf.subject(ask.model).documents else None
    runs = map(list, ngrams(tokens, ask.n))
    return Ngrams(
        tokens=tokens,
        ngrams=[Ngram(tokens=run, count=index.count(run) if index else None) for run in runs],
    )


class Top(OnModel):
    n: Order = 2
    k: K = 20
    rank: Literal["frequency", "pmi", "likelihood"] = "frequency"
    stop_words: str | None = Field(
        default=None, pattern="^[a-z]{2}$", description="A language: `en`."
    )
    ignore_case: bool = False


class Counted(Answer):
    ngram: str
    count: int
    score: float


class TopNgrams(Answer):
    ngrams: list[Counted]


@router.post("/api/top")
def top(ask: Top, shelf: TheShelf) -> TopNgrams:
    """The corpus's commonest n-grams, or its strongest collocations."""
    index = shelf.index(ask, "counting n-grams")
    with shelf.store.turn("analysing"):
        found = index.top(**ask.model_dump(exclude=set(OnModel.model_fields)))
    return TopNgrams.model_validate({"ngrams": found})


class Around(OnModel):
    state: Phrase = Field(
        default="", description="A word or a few; by default, a sentence's start."
    )
    k: int = Field(default=4, ge=1, le=12)
    depth: int = Field(default=2, ge=1, le=4)


class Transition(Answer):
    source: str
    target: str
    probability: float


class Chart(Answer):
    spec: Spec = Field(description="The chart as Vega-Lite, with its data.")


class Graph(Chart):
    state: str
    transitions: list[Transition]


@router.post("/api/graph")
def graph(ask: Around, shelf: TheShelf) -> Graph:
    """The likeliest steps into and out of a state."""
    found = chain_graph(shelf.model(ask), ask.state, k=ask.k, depth=ask.depth)
    centre = next(iter(found.layers))
    return Graph.model_validate({"state": centre, "transitions": found, "spec": found.spec()})


class Find(OnModel):
    phrase: Phrase = Field(description="`*` stands for any word, or any letters within one.")
    k: K = 50
    width: int = Field(default=60, ge=0, le=500)
    ignore_case: bool = False


class Place(Answer):
    document: str
    line: int


class Line(Place):
    left: str
    match: str
    right: str


class Concordance(Answer):
    lines: list[Line]
    occurrences: int


@router.post("/api/concordance")
def concordance(ask: Find, shelf: TheShelf) -> Concordance:
    """A phrase wherever it occurs, with the text on either side."""
    index = shelf.index(ask, "a concordance")
    lines = index.concordance(ask.phrase, ask.k, width=ask.width, ignore_case=ask.ignore_case)
    occurrences = index.occurrences(ask.phrase, ignore_case=ask.ignore_case)
    return Concordance.model_validate({"lines": lines, "occurrences": occurrences})


class Search(OnModel):
    query: Phrase
    k: int = Field(default=10, ge=1, le=100)


class Hit(Place):
    score: float
    snippet: str
    matches: list[tuple[int, int]] = Field(description="Spans of `snippet`, in code points.")


class Hits(Answer):
    hits: list[Hit]


@router.post("/api/search")
def search(ask: Search, shelf: TheShelf) -> Hits:
    """The passages that best match a query."""
    return Hits.model_validate({"hits": shelf.index(ask, "searching").search(ask.query, ask.k)})


class Compare(OnModel):
    text: Text
    min_tokens: int = Field(default=6, ge=1, le=limits.K)


class Overlap(Span, Place):
    tokens: int
    count: int


class Overlaps(Answer):
    overlaps: list[Overlap]


@router.post("/api/overlaps")
def overlaps(ask: Compare, shelf: TheShelf) -> Overlaps:
    """The stretches of a text that are copied from the corpus."""
    found = shelf.index(ask, "finding copies").overlaps(ask.text, ask.min_tokens)
    return Overlaps.model_validate({"overlaps": found})


class Divide(OnModel):
    by: Phrase | None = Field(
        default=None, description="year, document, chapter, window or a column."
    )


class Follow(Divide):
    phrases: list[Phrase] = Field(min_length=1, max_length=10)
    smooth: int = Field(default=0, ge=0, le=100)
    ignore_case: bool = False


class Sectioned(Chart):
    by: str
    columns: list[str] = Field(description="The metadata that `by` can name.")


class TrendPoint(Answer):
    phrase: str
    section: int | str
    count: int
    per_million: float


class Trends(Sectioned):
    points: list[TrendPoint]


class ArcPoint(Answer):
    section: int | str
    score: float
    smoothed: float
    lifted_by: str
    lowered_by: str


class Arc(Sectioned):
    points: list[ArcPoint]


@router.post("/api/trends")
def trends(ask: Follow, shelf: TheShelf) -> Trends:
    """How often phrases occur in each section of the corpus."""
    index = shelf.index(ask, "a trend")
    with shelf.store.turn("analysing"):
        found = index.trends(ask.phrases, ask.by, smooth=ask.smooth, ignore_case=ask.ignore_case)
    return Trends.model_validate(_sectioned(found, index.columns))


@router.post("/api/sentiment")
def sentiment(ask: Divide, shelf: TheShelf) -> Arc:
    """The rise and fall of sentiment along an English text."""
    index = shelf.index(ask, "a sentiment arc")
    with shelf.store.turn("analysing"):
        found = sentiment_arc(index, by=ask.by)
    return Arc.model_validate(_sectioned(found, index.columns))


def _sectioned(points: Any, columns: Sequence[str]) -> dict[str, Any]:
    if len(points) > limits.POINTS:
        raise InputError(f"that is more than {limits.POINTS:,} points; take larger sections")
    return {"points": points, "by": points.by, "columns": columns, "spec": points.spec()}
