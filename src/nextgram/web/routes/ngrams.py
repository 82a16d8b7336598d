"""A text's n-grams, and the chain that they make."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from nextgram.analysis.graph import chain_graph
from nextgram.model.model import Model
from nextgram.text.plain import ngrams
from nextgram.text.vocabulary import EOS, MARKERS
from nextgram.web import limits
from nextgram.web.routes.shapes import (
    Answer,
    Chart,
    Listed,
    Noted,
    OnModel,
    Order,
    Phrase,
    Prediction,
    Rows,
    TheShelf,
    Token,
)

router = APIRouter(tags=["Explore"])

Count = Annotated[int | None, Field(description="Null if the model has no counts.")]


class Window(OnModel):
    text: Phrase
    n: Order = 2


class Ngram(Answer):
    tokens: list[str]
    count: int | None = Field(description="In the corpus; null for a saved model.")


class Ngrams(Noted):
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


class Around(OnModel):
    state: Phrase | Annotated[list[Token], Field(max_length=limits.K)] = Field(
        default="", description="A word or a few, or tokens; by default, a sentence's start."
    )
    k: int = Field(default=4, ge=1, le=12)
    depth: int = Field(default=2, ge=1, le=4)
    before: int = Field(default=3, ge=0, le=50, description="How many states that lead to it.")


class Transition(Answer):
    source: str
    target: str
    probability: float
    count: Count


class Graph(Chart):
    state: str
    transitions: list[Transition]
    tokens: dict[str, list[str]] = Field(description="Of each state.")


@router.post("/api/graph")
def graph(ask: Around, shelf: TheShelf) -> Graph:
    """The likeliest steps into and out of a state."""
    found = chain_graph(shelf.model(ask), ask.state, k=ask.k, depth=ask.depth, before=ask.before)
    about = {"state": next(iter(found.layers)), "tokens": found.tokens, "spec": found.spec()}
    return Graph.model_validate({"transitions": found, **about})


class After(OnModel):
    tokens: list[Token] = Field(max_length=limits.K)
    k: Rows = 20


class Follower(Prediction):
    count: Count


class Followers(Listed):
    followers: list[Follower]


@router.post("/api/followers")
def followers(ask: After, shelf: TheShelf) -> Followers:
    """What came after exactly these tokens, from the commonest down."""
    rows = _followers(shelf.model(ask), ask.tokens)
    listed = [Follower(token=one, probability=p, count=count) for one, p, count in rows[: ask.k]]
    return Followers(followers=listed, total=len(rows))


def _followers(model: Model, tokens: list[str]) -> list[tuple[str, float, int | None]]:
    if model.info.has_counts:
        counts = model.followers(tokens)
        total = sum(counts.values())
        return [(token, count / total, count) for token, count in counts.items()]
    step = model.step(tokens)
    is_seen = step.context == len(tokens) and MARKERS[EOS] not in tokens
    return [(*choice, None) for choice in step.choices if is_seen]
