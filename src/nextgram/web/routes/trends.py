"""Charts that run along the corpus: trends and the sentiment arc."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter
from pydantic import Field

from nextgram.analysis.sentiment import sentiment_arc
from nextgram.errors import InputError
from nextgram.index.dates import PERIODS
from nextgram.web import limits
from nextgram.web.routes.shapes import Answer, Chart, OnModel, Phrase, TheShelf
from nextgram.web.shelf import Shelf

router = APIRouter(tags=["Explore"])


class Divide(OnModel):
    by: Phrase | None = Field(
        default=None, description="decade, year, month, day, document, chapter, window or a column."
    )
    date: Phrase | None = Field(default=None, description="The column of the dates.")
    date_format: Phrase | None = Field(default=None, description="As for `strptime`.")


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
    with shelf.analysing():
        found = index.trends(
            ask.phrases, smooth=ask.smooth, ignore_case=ask.ignore_case, **_division(ask, shelf)
        )
    return Trends.model_validate(_sectioned(found, index.columns))


@router.post("/api/sentiment")
def sentiment(ask: Divide, shelf: TheShelf) -> Arc:
    """The rise and fall of sentiment along an English text."""
    index = shelf.index(ask, "a sentiment arc")
    with shelf.analysing():
        found = sentiment_arc(index, **_division(ask, shelf))
    return Arc.model_validate(_sectioned(found, index.columns))


def _division(ask: Divide, shelf: Shelf) -> dict[str, Any]:
    own = shelf.subject(ask.model).date if ask.by is None or ask.by in PERIODS else None
    return {"by": ask.by, "date": ask.date or own, "date_format": ask.date_format}


def _sectioned(points: Any, columns: Sequence[str]) -> dict[str, Any]:
    if len(points) > limits.POINTS:
        raise InputError(f"that is more than {limits.POINTS:,} points; take larger sections")
    return {"points": points, "by": points.by, "columns": columns, "spec": points.spec()}
