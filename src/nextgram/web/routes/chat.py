"""Chat, and the sessions in which it and the keyboard remember."""

from dataclasses import dataclass, field
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from nextgram.model.model import Model
from nextgram.runtime.cancellation import checkpoint
from nextgram.tasks.chat import Chat
from nextgram.web import limits
from nextgram.web.routes.shapes import Answer, Ask, Id, Noted, OnModel, Phrase, TheShelf
from nextgram.web.sessions import Exchange, Session

router = APIRouter(tags=["Chat"])


class Opened(Answer):
    session: str


class Said(Ask):
    message: Phrase
    reply: Annotated[str, Field(max_length=limits.TEXT)]
    learn: bool = False


class Say(OnModel):
    message: Phrase
    session: Id | None = Field(default=None, description="Without one, nothing is remembered.")
    learn: bool = Field(default=False, description="Pick up words and phrases from this message.")
    history: list[Said] | None = Field(
        default=None,
        max_length=limits.TURNS,
        description="The conversation so far, in place of what the session remembers of it.",
    )


class Reply(Noted):
    reply: str
    topic: str | None
    unknown: list[str] = Field(description="Names in the message that the text does not have.")


@router.post("/api/sessions", status_code=201)
def open_session(shelf: TheShelf) -> Opened:
    """Start one person's conversation and learned words. Only its id leads to them."""
    return Opened(session=shelf.open_session())


@router.delete("/api/sessions/{id}", status_code=204)
def close_session(id: Id, shelf: TheShelf) -> None:
    """Forget all that a session said and learned."""
    shelf.close_session(id)


@router.post("/api/chat")
def chat(ask: Say, shelf: TheShelf) -> Reply:
    """One new sentence that takes up the message."""
    with shelf.own_tool(ask, ask.session, _Talker) as (talker, session):
        if ask.history is not None:
            told = Session(session.learned, [Exchange(**dict(one)) for one in ask.history])
            if any(one.learn for one in ask.history):
                told.allow("")
            session.exchanges = told.exchanges
        if ask.learn:
            session.allow(ask.message)
        bot = talker.after(session.exchanges)
        bot.learns = ask.learn
        exchange = Exchange(ask.message, bot.reply(ask.message), ask.learn)
        talker.heard.append(exchange)
        session.record(exchange)
        return Reply(reply=exchange.reply, topic=bot.topic, unknown=list(bot.unknown))


@dataclass
class _Talker:
    model: Model
    bot: Chat | None = None
    heard: list[Exchange] = field(default_factory=list)

    def after(self, exchanges: list[Exchange]) -> Chat:
        """A chat that has had exactly this conversation."""
        if self.bot is None or exchanges[: len(self.heard)] != self.heard:
            self.bot, self.heard = Chat(self.model), []
        for exchange in exchanges[len(self.heard) :]:
            checkpoint()
            self.bot.learns = exchange.learn
            self.bot.recall(exchange.message, exchange.reply)
            self.heard.append(exchange)
        return self.bot
