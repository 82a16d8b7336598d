"""Compiling kernels and building indexes in the background, before a class has to wait for them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from nextgram.errors import NextgramError
from nextgram.runtime.cancellation import Cancelled, cancelled_when, checkpoint
from nextgram.tasks.chat import Chat
from nextgram.tasks.predictor import Predictor
from nextgram.web import notes
from nextgram.web.routes import corpus, generation, keyboard, ngrams, page, scores, trends
from nextgram.web.routes.shapes import OnModel
from nextgram.web.shelf import Shelf

_SMALL_MODEL = 5_000_000  # N-grams. For a larger one, memory goes only to what is asked for.
_TEXT = "It was a brigt day, and the the door was open.\nShe said so. "


class Warmer:
    """Prediction comes first. The views follow if there is text, or once the page is opened."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._stopped = shelf, False
        self._wanted = threading.Event()
        self._thread = threading.Thread(target=self._run, name="warming", daemon=True)
        if any(subject.documents for subject in shelf.served.values()):
            self.want_views()

    def want_views(self) -> None:
        self._wanted.set()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped = True
        self._wanted.set()

    def _run(self) -> None:
        with suppress(Cancelled), notes.collected(), cancelled_when(lambda: self._stopped):
            for step in self._steps():
                checkpoint()
                with suppress(NextgramError):  # Not every model can do everything.
                    step()

    def _steps(self) -> Iterator[Callable[[], object]]:
        served = self._shelf.served
        for id in served:
            yield partial(self._quicken, id)
        self._wanted.wait()
        for id, subject in served.items():
            if subject.model and sum(subject.model.info.ngrams) <= _SMALL_MODEL:
                yield from _views(self._shelf, id)
        yield page.vega

    def _quicken(self, id: str) -> None:
        model = self._shelf.model(OnModel(model=id))
        for text in ("", "a b", _TEXT):
            model.predict(text)
        self._shelf.quick[id] = model
        if len(self._shelf.served) == 1:
            self._shelf.quick[None] = model


def _views(shelf: Shelf, id: str) -> Iterator[Callable[[], object]]:
    """A request from each view, in the order of the page."""
    yield partial(generation.generate, generation.Generate(model=id, prompt="The"), shelf)
    yield partial(ngrams.slide, ngrams.Window(model=id, text=_TEXT), shelf)
    yield partial(corpus.top, corpus.Rank(model=id), shelf)
    yield partial(generation.step, generation.TakeStep(model=id, prompt="The"), shelf)
    yield partial(corpus.overlaps, corpus.Compare(model=id, text=_TEXT, min_tokens=2), shelf)
    yield lambda: Predictor(shelf.model(OnModel(model=id))).warm_up()
    yield partial(keyboard.fill_blanks, keyboard.Fill(model=id, text="The ___ was ___."), shelf)
    yield lambda: Chat(shelf.model(OnModel(model=id))).warm_up()
    yield partial(scores.explain, scores.OneText(model=id, text=_TEXT), shelf)
    yield partial(scores.check, scores.OneText(model=id, text=_TEXT), shelf)
    yield partial(ngrams.graph, ngrams.Around(model=id), shelf)
    yield partial(corpus.concordance, corpus.Find(model=id, phrase="the *"), shelf)
    yield partial(corpus.search, corpus.Search(model=id, query=_TEXT), shelf)
    yield partial(trends.trends, trends.Follow(model=id, phrases=["the"]), shelf)
    yield partial(trends.sentiment, trends.Divide(model=id), shelf)
    yield partial(scores.score, scores.ManyTexts(model=id, texts=[_TEXT]), shelf)
