"""The endpoints that applications call at every key press."""

from dataclasses import dataclass

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.types import ASGIApp, Receive, Scope, Send

import nextgram
from nextgram.errors import NextgramError
from nextgram.web.problems import in_plain_words, problem
from nextgram.web.routes.shapes import Answer, K, OnModel, Prediction, Text, TheShelf
from nextgram.web.shelf import Shelf

router = APIRouter(tags=["Predict"])

_SHORT_TEXT = 2_000


class Predict(OnModel):
    text: Text = ""
    k: K = 5


class Predictions(Answer):
    predictions: list[Prediction]


@dataclass
class Shortcut:
    """Middleware that answers `/api/predict`, since FastAPI's routing costs more than that does."""

    app: ASGIApp
    shelf: Shelf

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != "/api/predict" or scope["method"] != "POST":
            return await self.app(scope, receive, send)
        try:
            ask = Predict.model_validate_json((await receive())["body"])  # `Traffic` has joined it.
            response = await predict(ask, self.shelf)
        except ValidationError as error:
            response = problem(in_plain_words(RequestValidationError(error.errors())))
        except NextgramError as error:
            response = problem(error)
        return await response(scope, receive, send)


@router.post("/api/predict", response_model=Predictions)
async def predict(ask: Predict, shelf: TheShelf) -> Response:
    """The likeliest tokens after the last sentence of a text."""
    model = shelf.quick.get(ask.model)
    if model is None or ask.order or ask.tokenizer or len(ask.text) > _SHORT_TEXT:
        return _listed(await run_in_threadpool(lambda: shelf.model(ask).predict(ask.text, ask.k)))
    return _listed(model.predict(ask.text, ask.k))  # Quicker than the hand-over to a thread.


@router.post("/api/complete", response_model=Predictions)
def complete(ask: Predict, shelf: TheShelf) -> Response:
    """The likeliest whole tokens for a half-typed last word."""
    return _listed(shelf.model(ask).complete(ask.text, ask.k))


def _listed(predictions: list[nextgram.Prediction]) -> Response:
    rows = [{"token": token, "probability": probability} for token, probability in predictions]
    return Response(to_json({"predictions": rows}), media_type="application/json")
