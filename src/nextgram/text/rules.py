"""`TextRules`: how text becomes sentences of tokens. A model keeps the rules it was trained by."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError, flag, one_of, option
from nextgram.sources.documents import BLOCK_SIZE, Documents
from nextgram.text.batches import Batch, make_batches, padded, utf8
from nextgram.text.layout import split_documents
from nextgram.text.sentences import LAYOUTS, Abbreviations, Splitter
from nextgram.text.tokenizers import Token, expect_definition, make_tokenizer

_WITHOUT_STOPS = ("lines", "none")


class TextRules:
    def __init__(
        self,
        tokenizer: str = "words",
        lowercase: bool = False,
        split: str = "auto",
        definition: bytes = b"",
        abbreviations: Abbreviations | Splitter = None,
    ) -> None:
        one_of("split", split, tuple(LAYOUTS))
        self.split, self.splitter = split, Splitter.of(abbreviations)
        if self.splitter.abbreviations and split in _WITHOUT_STOPS:
            raise InputError(
                f"{option('abbreviations')} cannot apply, since no stop ends a sentence with "
                f"{option('split', split)}"
            )
        self.tokenizer = make_tokenizer(tokenizer, flag("lowercase", lowercase), split, definition)

    @property
    def settings(self) -> dict[str, Any]:
        tokenizer = self.tokenizer
        return {"tokenizer": tokenizer.name, "lowercase": tokenizer.lowercase, "split": self.split}

    @property
    def arrays(self) -> dict[str, Array]:
        """What a file stores beside `settings`. Version 1 had no list of abbreviations."""
        stored = {"tokenizer": definition} if (definition := self.tokenizer.definition()) else {}
        if self.splitter.version > 1:
            stored["abbreviations"] = " ".join(self.splitter.abbreviations).encode()
        return {name: np.frombuffer(data, np.uint8) for name, data in stored.items()}

    @classmethod
    def from_file(cls, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> "TextRules":
        definition = arrays["tokenizer"].tobytes() if "tokenizer" in arrays else b""
        splitter = Splitter(version=1)
        tokenizer, lowercase, split = (settings[key] for key in ("tokenizer", "lowercase", "split"))
        expect_definition(tokenizer, definition)
        if split in _WITHOUT_STOPS:
            splitter = Splitter()
        elif "abbreviations" in arrays:
            splitter = Splitter.of(arrays["abbreviations"].tobytes().decode().split())
        return cls(tokenizer, lowercase, split, definition, splitter)

    def batches(self, documents: Iterable[Documents], size: int = BLOCK_SIZE) -> Iterator[Batch]:
        """The way in for bulk text; `tokenizer.encode` then takes each batch, on any thread."""
        return make_batches(map(self.texts_of, documents), LAYOUTS[self.split], self.splitter, size)

    def texts_of(self, block: Documents) -> Documents:
        """Whitespace tokens are taken as they are written, with any `&amp;` in them."""
        return block.as_written() if self.tokenizer.name == "whitespace" else block

    def sentences(self, text: str) -> list[str]:
        """`text` cut into sentences that join up to it again. Some may be only white space."""
        if not isinstance(text, str):
            raise InputTypeError(f"text must be a string, not {type(text).__name__}")
        data = utf8(text)
        found = split_documents(
            padded(data),
            np.array([len(data)]),
            np.array([LAYOUTS[self.split]]),
            self.splitter,
        )
        if len(found) == 1:
            return [text]
        return [data[start:stop].decode() for start, stop in pairwise([0, *found[:, 0].tolist()])]

    def tokens(self, text: str) -> list[list[str]]:
        """The tokens of each sentence that has any."""
        return list(filter(None, map(self.tokenizer.split, self.sentences(text))))

    def locate(self, text: str) -> list[list[Token]]:
        """`tokens`, each with its place in `text`."""
        sentences = self.sentences(text)
        located = (
            [Token(token, at + start, at + end) for token, start, end in self.tokenizer.locate(one)]
            for one, at in zip(sentences, accumulate(map(len, sentences), initial=0), strict=False)
        )
        return list(filter(None, located))

    def open_sentence(self, text: str) -> list[str]:
        """The tokens of the sentence that the next word would belong to.

        That is the last one, or none if a stop and a space, or a line break, have ended it.
        """
        if isinstance(text, str) and text[-1:].isspace():
            return self.tokenizer.split_beginning(self.sentences(text + "X")[-1][:-1])
        return self.tokenizer.split_beginning(self.sentences(text)[-1])

    def half_typed(self, text: str) -> tuple[list[str], str]:
        """`open_sentence`, with the word being typed apart. After a space, that word is empty."""
        if isinstance(text, str) and text[-1:].isspace():
            return self.open_sentence(text), ""
        return self.tokenizer.split_half_typed(self.sentences(text)[-1])
