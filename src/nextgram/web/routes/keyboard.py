"""Suggestions as a person types, and words for blanks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from nextgram.model.model import Model
from nextgram.runtime.cancellation import checkpoint
from nextgram.tasks.fill import fill, filled
from nextgram.tasks.predictor import Predictor
from nextgram.web.routes.shapes import Id, Noted, OnModel, Phrase, Prediction, Text, TheShelf
from nextgram.web.sessions import Session
from nextgram.web.shelf import Shelf

router = APIRouter(tags=["Type"])

Few = Annotated[int, Field(ge=1, le=20)]


class Suggest(OnModel):
    text: Text = ""
    k: Few = 3
    session: Id | None = Field(default=None, description="Whose learned words to use.")


class Learn(OnModel):
    text: Text
    session: Id


class Fill(OnModel):
    text: Phrase = Field(description="With ___ for each blank.")
    k: Few = 5


class Suggestion(Prediction):
    text: str = Field(description="The whole text, once this is accepted.")


class Suggestions(Noted):
    suggestions: list[Suggestion]


@router.post("/api/suggest")
def suggest(ask: Suggest, shelf: TheShelf) -> Suggestions:
    """What a phone's keyboard would offer: next words after a space, else completions."""
    with _keyboard(ask, shelf) as (keyboard, _):
        found = [
            Suggestion(**one._asdict(), text=keyboard.accept(ask.text, one.token))
            for one in keyboard.suggest(ask.text, ask.k)
        ]
    return Suggestions(suggestions=found)


@router.post("/api/learn", status_code=204)
def learn(ask: Learn, shelf: TheShelf) -> None:
    """Teach a session's keyboard the words and phrases of finished text."""
    with _keyboard(ask, shelf) as (_, session):
        session.allow(ask.text)
        session.learned.append(ask.text)


@router.post("/api/fill")
def fill_blanks(ask: Fill, shelf: TheShelf) -> Suggestions:
    """The likeliest words for the blanks, from the words on both sides."""
    found = fill(shelf.model(ask), ask.text, ask.k)
    return Suggestions(
        suggestions=[Suggestion(**one._asdict(), text=filled(ask.text, one)) for one in found]
    )


@dataclass
class _Keyboard:
    predictor: Predictor
    known: int = 0
    """How many of the session's texts it has learned; they follow it from model to model."""


@contextmanager
def _keyboard(ask: Suggest | Learn, shelf: Shelf) -> Iterator[tuple[Predictor, Session]]:
    with shelf.own_tool(ask, ask.session, _new_keyboard) as (keyboard, session):
        for text in session.learned[keyboard.known :]:
            checkpoint()
            keyboard.predictor.learn(text)
            keyboard.known += 1
        yield keyboard.predictor, session


def _new_keyboard(model: Model) -> _Keyboard:
    return _Keyboard(Predictor(model))
