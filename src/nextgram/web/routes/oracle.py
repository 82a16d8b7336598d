"""The oracle's game."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from nextgram.tasks.oracle import Oracle
from nextgram.web import limits
from nextgram.web.routes.shapes import Answer, Ask, Id, TheShelf

router = APIRouter(tags=["Play"])

Symbol = Annotated[str, Field(max_length=20)]


class Play(Ask):
    presses: list[Symbol] = Field(
        default=[], max_length=limits.PRESSES, description="The game so far."
    )
    symbols: list[Symbol] = Field(default=["f", "d"], min_length=2, max_length=10)
    session: Id | None = Field(default=None, description="Saves playing earlier rounds again.")


class Round(Answer):
    guess: str
    hit: bool
    hit_rate: float = Field(description="Up to and including this round.")


class Game(Answer):
    rounds: list[Round]
    guess: str = Field(description="For the next press.")


class _LastGame:
    """The last game of a session, which goes on if the next request only adds presses."""

    def __init__(self) -> None:
        self._oracle, self._rounds, self._presses = Oracle("fd"), list[Round](), list[str]()

    def play(self, symbols: list[str], presses: list[str]) -> Game:
        if tuple(symbols) != self._oracle.symbols or presses[: len(self._presses)] != self._presses:
            self._oracle, self._rounds, self._presses = Oracle(symbols), [], []
        oracle = self._oracle
        for press in presses[len(self._presses) :]:
            guess, hit = oracle.guess(), oracle.observe(press)
            self._rounds.append(Round(guess=guess, hit=hit, hit_rate=oracle.hit_rate))
            self._presses.append(press)
        return Game(rounds=self._rounds, guess=oracle.guess())


@router.post("/api/oracle")
def play(ask: Play, shelf: TheShelf) -> Game:
    """What the oracle guessed before each press, knowing only the earlier ones."""
    with shelf.belonging(ask.session, "oracle", _LastGame) as (game, _):
        return game.play(ask.symbols, ask.presses)
