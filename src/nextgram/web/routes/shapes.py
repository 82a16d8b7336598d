"""The types that requests and answers share."""

import math
from typing import Annotated, Literal

from fastapi import Depends, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from nextgram.charts import Spec
from nextgram.web import limits, notes
from nextgram.web.shelf import Shelf

Tokenizer = Literal["words", "whitespace", "chars", "phonemes"]
Id = Annotated[str, Field(max_length=300)]
Order = Annotated[int, Field(ge=1, le=limits.ORDER)]
K = Annotated[int, Field(ge=1, le=limits.K, description="How many results to give at most.")]
Rows = Annotated[int, Field(ge=1, le=limits.ROWS, description="How many rows to give at most.")]
Token = Annotated[str, Field(pattern=r"^[^\x00]+$", max_length=limits.TOKEN_BYTES)]
Text = Annotated[str, Field(max_length=limits.TEXT)]
Phrase = Annotated[str, Field(max_length=limits.PHRASE)]
Seed = Annotated[int, Field(ge=0, lt=2**53, description="The same seed gives the same result.")]
Finite = Annotated[
    float | None,
    AfterValidator(lambda value: value if value is not None and math.isfinite(value) else None),
    Field(description="Null where the probability is 0, or nothing was scored."),
]


async def _shelf(request: Request) -> Shelf:
    shelf: Shelf = request.app.state.shelf
    return shelf


TheShelf = Annotated[Shelf, Depends(_shelf)]


class Ask(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class OnModel(Ask):
    model: Id | None = Field(
        default=None, description="Its id; not needed if the server has only one."
    )
    order: Order | None = Field(default=None, description="Train its text anew with this order.")
    tokenizer: Tokenizer | None = Field(
        default=None, description="Train its text anew with these tokens."
    )


class Answer(BaseModel):
    """Its fields can be read from the library's records."""

    model_config = ConfigDict(from_attributes=True)


class Noted(Answer):
    notes: list[str] = Field(
        default_factory=notes.so_far, description="Repairs, fallbacks and what was left out."
    )


class Listed(Noted):
    total: int = Field(description="How many rows there are, with those beyond `k`.")


class Chart(Noted):
    spec: Spec = Field(description="The chart as Vega-Lite, with its data.")


class Problem(Answer):
    detail: str
    options: list[str] = Field(default=[], description="The fields that are at fault, or help.")


class Prediction(Answer):
    token: str
    probability: float


class Span(Answer):
    start: int = Field(description="In Unicode code points.")
    end: int
