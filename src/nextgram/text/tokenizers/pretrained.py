"""A Hugging Face tokenizer. The model file holds all of it, so it loads with no network."""

import os
import re
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import (
    FileError,
    InputError,
    MissingPackageError,
    ModelFileError,
    file_errors,
    require,
)
from nextgram.text.batches import Batch
from nextgram.text.characters import ASCII_SPACES, CLASSES, STOPS, UNSPACED
from nextgram.text.encoded import Encoded, Runs, expand
from nextgram.text.tokenizers.base import Token, Tokenizer, chunks_with_gaps
from nextgram.text.traits import ENDS_SENTENCE, PIECE, WORD
from nextgram.text.vocabulary import EOS, MARKERS, Vocabulary

PREFIX = "hf:"
_GAP = re.compile(f"[{ASCII_SPACES}]+")
_CHUNK = re.compile(f"[^{ASCII_SPACES}]+")
_PACKAGES = 'huggingface-hub "tokenizers<1"'
_PROBE = 'One of the 2024 "tests", in the end: it\'s - so to say - (café) 雨 ? !'


class Pretrained(Tokenizer):
    """Tokens are spelled as in its vocabulary ("Ġthe", "##ing"); none of its own are added."""

    def __init__(self, name: str, lowercase: bool, keep_gaps: bool, definition: bytes) -> None:
        """A run of white space is one space, unless `keep_gaps` keeps it as it is."""
        super().__init__(lowercase)
        self.name, self.keep_gaps = name, keep_gaps
        self._definition = definition or _fetch(name.removeprefix(PREFIX))
        if not definition:
            self.split("")  # So that a file that is no tokenizer is refused before any work.

    def __reduce__(self) -> tuple[Any, ...]:
        return Pretrained, (self.name, self.lowercase, self.keep_gaps, self._definition)

    def definition(self) -> bytes:
        return self._definition

    @cached_property
    def _inner(self) -> Any:
        tokenizers = require("tokenizers", f"the tokenizer {self.name}", _PACKAGES)
        if not tokenizers.__version__.startswith("0."):
            raise MissingPackageError(
                f"{self.name} needs an earlier tokenizers: pip install {_PACKAGES}"
            )
        try:
            inner = tokenizers.Tokenizer.from_str(self._definition.decode())
        except Exception as error:  # The library raises nothing more specific.
            raise ModelFileError(f"{self.name} is not a usable tokenizer.json: {error}") from None
        inner.no_truncation()
        inner.no_padding()
        return inner

    def fold(self, text: str) -> str:
        return text  # Small letters are made before tokenizing: "Ġ" is not a capital.

    def locate(self, sentence: str) -> list[Token]:
        places = self._places(sentence)
        found = self._inner.encode(self._prepared(sentence), add_special_tokens=False)
        return [
            Token(token, places[min(start, end - 1)], places[end - 1] + 1)
            for token, (start, end) in zip(self._spelled(found.ids), found.offsets, strict=True)
            if token not in MARKERS[1:]
        ]

    def split(self, sentence: str) -> list[str]:
        ids = self._inner.encode(self._prepared(sentence), add_special_tokens=False).ids
        return [token for token in self._spelled(ids) if token not in MARKERS[1:]]

    def encode(self, batch: Batch) -> Encoded:
        if self._stops_at_spaces:
            chunks = chunks_with_gaps(batch)
            texts = [self._evened(chunk) for chunk in chunks.vocabulary]
            return Encoded.of(expand(chunks, self._runs(texts)))
        data, bounds = batch.text.tobytes(), pairwise([0, *batch.ends.tolist()])
        texts = [self._prepared(data[start:stop].decode()) for start, stop in bounds]
        return Encoded.of(self._runs(texts))

    def traits(self, vocabulary: Vocabulary) -> Array:
        anchor = self._inner.encode("a", add_special_tokens=False).ids
        after_anchor = self._decode([anchor + self._ids([token]) for token in vocabulary])
        length = len(self._decode([anchor])[0])
        return np.array([_traits(text[length:]) for text in after_anchor], np.uint8)

    def spell(self, vocabulary: Vocabulary, ids: Array, traits: Array) -> list[str]:
        tokens = vocabulary.tokens
        runs = np.split(ids, np.flatnonzero(ids == EOS) + 1)[:-1]
        texts = self._decode([self._ids([tokens[id] for id in run[:-1].tolist()]) for run in runs])
        return [text.removeprefix(" ") for text in texts]

    @cached_property
    def _stops_at_spaces(self) -> bool:
        """If no token crosses a space, as in most, each distinct chunk is tokenized only once."""
        if self.keep_gaps or self._inner.pre_tokenizer is None:
            return False
        runs = self._runs(re.split("(?= )", self._evened(_PROBE)))
        return [runs.vocabulary[id] for id in runs.ids.tolist()] == self.split(_PROBE)

    def _evened(self, text: str) -> str:
        text = text.lower() if self.lowercase else text
        if self.keep_gaps:
            return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
        return _GAP.sub(" ", text)

    def _prepared(self, sentence: str) -> str:
        return self._evened(sentence.strip(ASCII_SPACES))

    def _places(self, sentence: str) -> list[int]:
        """For each character of the prepared sentence, where it came from."""
        places: list[int] = []
        chunks = list(_CHUNK.finditer(sentence))
        for chunk, following in pairwise([*chunks, None]):
            start, end = chunk.span() if chunk else (0, 0)
            places += (at for at in range(start, end) for _ in self._evened(sentence[at]))
            gap = sentence[end : following.start()] if following else ""
            places += range(end, end + len(self._evened(gap)))
        return places

    def _runs(self, texts: list[str]) -> Runs:
        lists = [one.ids for one in self._inner.encode_batch_fast(texts, add_special_tokens=False)]
        theirs = np.fromiter(chain.from_iterable(lists), np.int64)
        used = theirs[np.sort(np.unique(theirs, return_index=True)[1])]  # As they first appear.
        tokens = Runs.of([self._spelled(used.tolist())])
        ours = np.zeros(used.max(initial=0) + 1, np.int32)
        ours[used] = tokens.ids
        return Runs(tokens.vocabulary, ours[theirs], np.fromiter(map(len, lists), np.int64))

    def _spelled(self, ids: list[int]) -> list[str]:
        return list(map(self._inner.id_to_token, ids))

    def _ids(self, tokens: list[str]) -> list[int]:
        return [id for id in map(self._inner.token_to_id, tokens) if id is not None]

    def _decode(self, lists: list[list[int]]) -> list[str]:
        texts: list[str] = self._inner.decode_batch(lists, skip_special_tokens=False)
        return texts


def _traits(text: str) -> int:
    """Of a token that reads as `text` after a letter."""
    letter = next(filter(str.isalnum, text), None)
    if letter is None:
        return ENDS_SENTENCE * any(stop in text for stop in STOPS)
    return WORD if text[0].isspace() or CLASSES[min(ord(letter), 0xFFFF)] & UNSPACED else PIECE


def _fetch(name: str) -> bytes:
    """The tokenizer.json of a model on the hub, in a folder, or at this path."""
    if not name:
        raise InputError("name a model after hf:, as in hf:openai-community/gpt2")
    path = os.path.join(name, "tokenizer.json") if os.path.isdir(name) else name
    if not os.path.isfile(path) and not path.endswith(".json"):
        hub = require("huggingface_hub", f"the tokenizer hf:{name}", _PACKAGES)
        try:
            path = hub.hf_hub_download(name, "tokenizer.json")
        except Exception as error:  # Its HTTP client's errors share no base with its own.
            cause = str(error).strip().partition("\n")[0]
            raise FileError(
                f"cannot fetch tokenizer.json of {name} from the hub: {cause}"
            ) from error
    with file_errors("read", path), open(path, "rb") as file:
        return file.read()
