"""`Shelf`: finds the model, index or session that a request names, and builds it if need be.

What the server started with is open to all. What a visitor adds has an id that cannot be guessed
and is listed nowhere, so only that visitor can name it.
"""

import secrets
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol, TypeVar

import numpy as np

from nextgram.errors import InputError, option
from nextgram.index.index import Index
from nextgram.model.builtin import ENGLISH, has_english, load_builtin
from nextgram.model.model import Model
from nextgram.runtime.cancellation import checkpoint
from nextgram.runtime.threads import thread_count
from nextgram.tasks.proofreading import Proofreader
from nextgram.web import jobs, limits, notes, scratch, weights
from nextgram.web.jobs import Lane
from nextgram.web.limits import MB, Refusal
from nextgram.web.memory import VisitorMemory
from nextgram.web.sessions import Session
from nextgram.web.subjects import Subject

Tool = TypeVar("Tool")
_RULES = {"split", "lowercase", "abbreviations"}
_GONE = "it was removed, lay idle or had to make room, or the server was restarted"


class Choice(Protocol):
    """The part of a request that names a model."""

    model: str | None
    order: int | None

    @property
    def tokenizer(self) -> str | None: ...


class Shelf:
    def __init__(self, subjects: Sequence[Subject], memory: int = limits.MEMORY) -> None:
        self.served = {subject.id: subject for subject in subjects}
        self.memory = VisitorMemory(memory)
        self.quick: dict[str | None, Model] = {}
        """The served models whose ranking is built and compiled, by the id that asks for them."""
        self._threads = max(thread_count(None) - 1, 1)  # One core is left to answer requests.
        self._builders, self._analysts = Lane(), Lane()

    @contextmanager
    def building(self) -> Iterator[None]:
        with jobs.building(), self._builders.turn():
            yield

    def analysing(self) -> AbstractContextManager[None]:
        return self._analysts.turn()

    # Texts

    def subject(self, id: str | None) -> Subject:
        if id is None:
            if len(self.served) != 1:
                raise InputError(f"model must be one of {', '.join(self.served)}")
            return next(iter(self.served.values()))
        if id == ENGLISH and id not in self.served and has_english():
            return self.memory.cached(id, self._english)
        subject: Subject | None = self.served.get(id) or self.memory.get(("text", id))
        if subject is None:
            raise Refusal(404, f"there is no such model; {_GONE}")
        return subject

    def _english(self) -> tuple[Subject, int]:
        with self.building(), notes.collected():  # Its notes are about the server's own files.
            return Subject.saved(ENGLISH, load_builtin(ENGLISH)), 0

    def add(self, subject: Subject, size: int) -> Subject:
        """Keep a visitor's saved model, or text of `size` bytes if a model can be trained on it."""
        subject.id = secrets.token_urlsafe(16)
        weight = weights.of_text(subject.documents, size)
        weight += weights.of_model(subject.model) if subject.model else 0
        self.memory.keep(("text", subject.id), subject, weight)
        try:
            self.trained(subject, subject.order, subject.tokenizer)
            checkpoint()  # A visitor who has gone will never learn its id.
        except BaseException:
            self.memory.drop(("text", subject.id))
            raise
        return subject

    def remove(self, id: str) -> None:
        if self.memory.get(("text", self.subject(id).id)) is None:
            raise Refusal(403, "a model that the server started with cannot be removed")
        self.memory.drop(("text", id))

    # What is built from them

    def model(self, choice: Choice) -> Model:
        return self.trained(*self._resolve(choice))

    def trained(self, subject: Subject, order: int, tokenizer: str) -> Model:
        if subject.model and (order, tokenizer) == (subject.order, subject.tokenizer):
            return subject.model

        def train() -> tuple[Model, int]:
            subject.need_text("another order or tokenizer")
            if weights.of_training(subject, order, tokenizer) > self.memory.budget // 2:
                raise Refusal(
                    413,
                    f"a model of order {order} of so much text is too large for this server; "
                    f"take a lower {option('order')}",
                )
            with self.building(), scratch.folder() as folder, notes.collected() as remarks:
                model = subject.train(
                    order=order,
                    tokenizer=tokenizer,
                    threads=self._threads,
                    memory=max(self.memory.budget, 512 * MB),
                    temp_dir=subject.options.get("temp_dir", folder),
                    progress=False,
                )
            if np.diff(model.vocabulary.spans).max() > limits.TOKEN_BYTES:
                raise InputError(
                    f"the text has a token of over {limits.TOKEN_BYTES:,} bytes"
                    + "; take characters as the tokens" * (tokenizer != "chars")
                )
            subject.training_notes[order, tokenizer] = remarks
            return model, weights.of_model(model)

        return self.memory.cached((subject.id, order, tokenizer), train, [("text", subject.id)])

    def index(self, choice: Choice, purpose: str) -> Index:
        subject, _, tokenizer = self._resolve(choice)
        subject.need_text(purpose)
        rules = {name: subject.options[name] for name in subject.options.keys() & _RULES}

        def build() -> tuple[Index, int]:
            is_own = subject.model is not None and tokenizer == subject.tokenizer
            if not is_own and subject.characters > limits.CORPUS_BYTES:
                raise Refusal(413, f"so much text is indexed only as {subject.tokenizer} tokens")
            with self.building():
                index = Index.build(
                    documents=subject.documents, tokenizer=tokenizer, threads=self._threads, **rules
                )
            return index, 0 if is_own else weights.of_index(index)

        return self.memory.cached((subject.id, tokenizer), build, [("text", subject.id)])

    def proofreader(self, choice: Choice) -> Proofreader:
        model, needs = self.model(choice), self._needs(choice)
        is_own = model is self.subject(choice.model).model and not self.memory.get(needs[1])

        def build() -> tuple[tuple[Proofreader, list[str]], int]:
            with self.building(), notes.collected() as remarks:
                reader = Proofreader(model)
            return (reader, remarks), 0 if is_own else weights.of_proofreader(model)

        reader, remarks = self.memory.cached((needs, "proofreader"), build, needs)
        notes.add(remarks)
        return reader

    # Sessions

    def open_session(self) -> str:
        id, session = secrets.token_urlsafe(16), Session()
        self.memory.keep(("session", id), session, weights.SESSION, session.is_blank)
        return id

    def session(self, id: str) -> Session:
        session: Session | None = self.memory.get(("session", id))
        if session is None:
            raise Refusal(404, f"there is no such session; {_GONE}")
        return session

    def close_session(self, id: str) -> None:
        self.session(id)
        self.memory.drop(("session", id))

    def own_tool(
        self, choice: Choice, id: str | None, make: Callable[[Model], Tool]
    ) -> AbstractContextManager[tuple[Tool, Session]]:
        """`make(model)`, as a session's `belonging`."""
        model, needs = self.model(choice), self._needs(choice)
        return self.belonging(id, (needs, make), lambda: make(model), needs)

    @contextmanager
    def belonging(
        self,
        id: str | None,
        name: Hashable,
        make: Callable[[], Tool],
        needs: Sequence[Hashable] = (),
    ) -> Iterator[tuple[Tool, Session]]:
        """`make()` for one session, one thread at a time. With no session, it is not kept."""
        if id is None:
            yield make(), Session()
            return
        session, key = self.session(id), ("session", id)
        while not session.lock.acquire(timeout=limits.POLL_SECONDS):
            checkpoint()
        try:
            size = weights.LEARNER if session.characters else weights.BELONGING
            yield self.memory.cached((key, name), lambda: (make(), size), [key, *needs]), session
            if session.characters:
                self.memory.grow((key, name), weights.LEARNER)
        finally:
            session.lock.release()

    def _resolve(self, choice: Choice) -> tuple[Subject, int, str]:
        subject = self.subject(choice.model)
        return subject, choice.order or subject.order, choice.tokenizer or subject.tokenizer

    def _needs(self, choice: Choice) -> tuple[Hashable, Hashable]:
        """The keys of a model and of its text."""
        subject, order, tokenizer = self._resolve(choice)
        return (subject.id, order, tokenizer), ("text", subject.id)
