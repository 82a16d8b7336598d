"""The endpoints that applications call at every key press."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import ValidationError
from pydantic_core import to_json

import nextgram
from nextgram.web.routes.shapes import Answer, K, OnModel, Prediction, Text, TheShelf

router = APIRouter(tags=["Predict"])

_SHORT_TEXT = 2_000


class Predict(OnModel):
    text: Text = ""
    k: K = 5


class Predictions(Answer):
    predictions: list[Prediction]


class _DirectRoute(APIRoute):
    """FastAPI describes the endpoint, but its dependency solver costs more than a prediction."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        async def handle(request: Request) -> Response:
            try:
                ask = Predict.model_validate_json(await request.body())
            except ValidationError as error:
                raise RequestValidationError(error.errors()) from None
            return await predict(ask, request.app.state.shelf)

        return handle


async def predict(ask: Predict, shelf: TheShelf) -> Response:
    """The likeliest tokens after the last sentence of a text."""
    model = shelf.quick.get(ask.model)
    if model is None or ask.order or ask.tokenizer or len(ask.text) > _SHORT_TEXT:
        return _listed(await run_in_threadpool(lambda: shelf.model(ask).predict(ask.text, ask.k)))
    return _listed(model.predict(ask.text, ask.k))  # Quicker than the hand-over to a thread.


router.add_api_route(
    "/api/predict",
    predict,
    methods=["POST"],
    response_model=Predictions,
    route_class_override=_DirectRoute,
)


@router.post("/api/complete", response_model=Predictions)
def complete(ask: Predict, shelf: TheShelf) -> Response:
    """The likeliest whole tokens for a half-typed last word."""
    return _listed(shelf.model(ask).complete(ask.text, ask.k))


def _listed(predictions: list[nextgram.Prediction]) -> Response:
    rows = [{"token": token, "probability": probability} for token, probability in predictions]
    return Response(to_json({"predictions": rows}), media_type="application/json")
