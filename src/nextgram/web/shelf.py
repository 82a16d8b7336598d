"""`Shelf`: finds the model, index or session that a request names, and builds it if need be.

What the server started with is open to all. What a visitor adds has an id that cannot be guessed
and is listed nowhere, so only that visitor can name it.
"""

import secrets
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np

from nextgram.errors import InputError
from nextgram.index.index import Index
from nextgram.model.model import Model
from nextgram.runtime.threads import thread_count
from nextgram.sources.documents import Documents
from nextgram.tasks.proofreading import Proofreader
from nextgram.web import limits, weights
from nextgram.web.limits import MB, Refusal
from nextgram.web.store import Store
from nextgram.web.subjects import Subject

Tool = TypeVar("Tool")


class Choice(Protocol):
    """The part of a request that names a model."""

    model: str | None
    order: int | None

    @property
    def tokenizer(self) -> str | None: ...


@dataclass
class Session:
    """One visitor's conversation and learned words."""

    learned: list[str] = field(default_factory=list)
    characters: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def allow(self, text: str) -> None:
        if self.characters + len(text) + 20 > limits.LEARNED:
            raise Refusal(
                413, f"a session learns at most {limits.LEARNED:,} characters; start a new one"
            )
        self.characters += len(text) + 20


class Shelf:
    def __init__(self, subjects: Sequence[Subject], memory: int = limits.MEMORY) -> None:
        self.served = {subject.id: subject for subject in subjects}
        self.store = Store(memory)
        self.quick: dict[str | None, Model] = {}
        """The served models whose ranking is built and compiled, by the id that asks for them."""
        self._threads = max(thread_count(None) - 1, 1)  # One core is left to answer requests.

    # Texts

    def subject(self, id: str | None) -> Subject:
        if id is None:
            if len(self.served) != 1:
                raise InputError(f"model must be one of {', '.join(self.served)}")
            return next(iter(self.served.values()))
        subject: Subject | None = self.served.get(id) or self.store.get(("text", id))
        if subject is None:
            raise Refusal(
                404, "there is no such model; one that lies idle for two hours is dropped"
            )
        return subject

    def add(self, name: str, documents: list[Documents], size: int, **options: Any) -> Subject:
        """Keep a visitor's text of `size` bytes, if a model can be trained on it."""
        subject = Subject(secrets.token_urlsafe(16), name, documents, options)
        self.store.keep(("text", subject.id), subject, weights.of_text(documents, size))
        try:
            self.trained(subject, subject.order, subject.tokenizer)
        except BaseException:
            self.store.drop(("text", subject.id))
            raise
        return subject

    def remove(self, id: str) -> None:
        if self.subject(id).model is not None:
            raise Refusal(403, "a model that the server started with cannot be removed")
        self.store.drop(("text", id))

    # What is built from them

    def model(self, choice: Choice) -> Model:
        return self.trained(*self._resolve(choice))

    def trained(self, subject: Subject, order: int, tokenizer: str) -> Model:
        if subject.model and (order, tokenizer) == (subject.order, subject.tokenizer):
            return subject.model

        def train() -> tuple[Model, int]:
            subject.need_text("another order or tokenizer")
            if weights.of_training(subject, order, tokenizer) > self.store.budget // 2:
                raise Refusal(
                    413,
                    f"a model of order {order} of so much text is too large for this server; "
                    "take a lower order, or see --visitor-memory",
                )
            with self.store.turn("building"):
                model = subject.train(
                    order=order,
                    tokenizer=tokenizer,
                    threads=self._threads,
                    memory=max(self.store.budget, 512 * MB),
                    progress=False,
                )
            if np.diff(model.vocabulary.spans).max() > limits.TOKEN_BYTES:
                raise InputError(
                    f"the text has a word of over {limits.TOKEN_BYTES:,} letters; "
                    "take characters as the tokens"
                )
            return model, weights.of_model(model)

        return self.store.cached((subject.id, order, tokenizer), train, [("text", subject.id)])

    def index(self, choice: Choice, purpose: str) -> Index:
        subject, _, tokenizer = self._resolve(choice)
        subject.need_text(purpose)
        rules = {
            name: subject.options[name] for name in subject.options.keys() & {"split", "lowercase"}
        }

        def build() -> tuple[Index, int]:
            is_own = subject.model is not None and tokenizer == subject.tokenizer
            if not is_own and subject.characters > limits.CORPUS_BYTES:
                raise Refusal(413, f"so much text is indexed only as {subject.tokenizer} tokens")
            with self.store.turn("building"):
                index = Index.build(
                    documents=subject.documents, tokenizer=tokenizer, threads=self._threads, **rules
                )
            return index, 0 if is_own else weights.of_index(index)

        return self.store.cached((subject.id, tokenizer), build, [("text", subject.id)])

    def proofreader(self, choice: Choice) -> Proofreader:
        model, key = self.model(choice), self._key(choice)
        is_own = model is self.subject(choice.model).model

        def build() -> tuple[Proofreader, int]:
            with self.store.turn("analysing"):
                return Proofreader(model), 0 if is_own else weights.of_proofreader(model)

        return self.store.cached((key, "proofreader"), build, [key])

    # Sessions

    def open_session(self) -> str:
        id = secrets.token_urlsafe(16)
        self.store.keep(("session", id), Session(), weights.SESSION)
        return id

    def session(self, id: str) -> Session:
        session: Session | None = self.store.get(("session", id))
        if session is None:
            raise Refusal(404, "there is no such session; one that lies idle for two hours ends")
        return session

    def close_session(self, id: str) -> None:
        self.session(id)
        self.store.drop(("session", id))

    def own_tool(
        self, choice: Choice, id: str | None, make: Callable[[Model], Tool]
    ) -> AbstractContextManager[tuple[Tool, Session]]:
        """`make(model)`, as a session's `belonging`."""
        model, key = self.model(choice), self._key(choice)
        return self.belonging(id, (key, make), lambda: make(model), [key])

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
        with session.lock:
            size = weights.LEARNER if session.characters else weights.BELONGING
            yield self.store.cached((key, name), lambda: (make(), size), [key, *needs]), session
            if session.characters:
                self.store.grow((key, name), weights.LEARNER)

    def _resolve(self, choice: Choice) -> tuple[Subject, int, str]:
        subject = self.subject(choice.model)
        return subject, choice.order or subject.order, choice.tokenizer or subject.tokenizer

    def _key(self, choice: Choice) -> Hashable:
        subject, order, tokenizer = self._resolve(choice)
        return subject.id, order, tokenizer
