"""The live prompt of `nextgram type`. It is drawn on standard error, so output can go to a file."""

import sys
from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from nextgram.cli import output
from nextgram.tasks.predictor import Predictor

_TIGHT_MARKS = ".,;:!?"


class _Prompt:
    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._marked = 0
        self._just_taken: str | None = None  # The text as Tab left it.
        keys = KeyBindings()
        keys.add("tab")(self._take)
        keys.add("s-tab")(self._mark_next)
        for mark in _TIGHT_MARKS:
            keys.add(mark)(self._punctuate)
        self.session: PromptSession[str] = PromptSession(
            self._lines, key_bindings=keys, output=create_output(sys.stderr)
        )
        self.session.default_buffer.on_text_changed += self._mark_first

    @property
    def _text(self) -> str:
        return self.session.default_buffer.document.text_before_cursor

    def _words(self) -> list[str]:
        return [word for word, _ in self._predictor.suggest(self._text)]

    def _lines(self) -> StyleAndTextTuples:
        if self.session.app.is_done:
            return [("", "> ")]
        shown: StyleAndTextTuples = []
        for i, word in enumerate(map(output.one_line, self._words())):
            shown += [("", "  "), ("bold", f"[{word}]") if i == self._marked else ("", f" {word} ")]
        return [*shown, ("", " \n> ")]

    def _mark_first(self, _: object) -> None:
        self._marked = 0

    def _mark_next(self, _: KeyPressEvent) -> None:
        self._marked = (self._marked + 1) % max(len(self._words()), 1)

    def _take(self, event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        for word in self._words()[self._marked :][:1]:
            text = self._just_taken = self._predictor.accept(self._text, word)
            buffer.document = Document(text + buffer.document.text_after_cursor, len(text))

    def _punctuate(self, event: KeyPressEvent) -> None:
        """A mark typed right after Tab goes before the space that Tab added."""
        if self._text == self._just_taken and self._text.endswith(" "):
            event.current_buffer.delete_before_cursor()
        event.current_buffer.insert_text(event.data)


def lines_with_suggestions(predictor: Predictor) -> Iterator[str]:
    """Each line that is entered, up to Ctrl-D."""
    session = _Prompt(predictor).session
    with suppress(EOFError):
        while True:
            yield session.prompt().rstrip()
