"""A Hugging Face tokenizer: `hf:NAME`."""

import os
import re
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from nextgram.errors import (
    FileError,
    InputError,
    MissingPackageError,
    ModelFileError,
    file_errors,
    require,
)
from nextgram.text.batches import Batch
from nextgram.text.encoded import Encoded, Runs, expand
from nextgram.text.tokenizers.base import chunks_with_gaps
from nextgram.text.tokenizers.subwords import Subwords

_PACKAGES = 'huggingface-hub "tokenizers<1"'
_PROBE = 'One of the 2024 "tests", in the end: it\'s - so to say - (café) 雨 ? !'


class Pretrained(Subwords):
    def _fetch(self, source: str) -> bytes:
        """The tokenizer.json of a model on the hub, in a folder, or at this path."""
        if not source:
            raise InputError("name a model after hf:, as in hf:openai-community/gpt2")
        path = os.path.join(source, "tokenizer.json") if os.path.isdir(source) else source
        if not os.path.isfile(path) and not path.endswith(".json"):
            hub = require("huggingface_hub", f"the tokenizer hf:{source}", _PACKAGES)
            try:
                path = hub.hf_hub_download(source, "tokenizer.json")
            except Exception as error:  # Its HTTP client's errors share no base with its own.
                cause = str(error).strip().partition("\n")[0]
                raise FileError(
                    f"cannot fetch tokenizer.json of {source} from the hub: {cause}"
                ) from error
        with file_errors("read", path), open(path, "rb") as file:
            return file.read()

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
        if getattr(inner.model, "dropout", None):
            inner.model.dropout = None  # Or the same text would get other tokens each time.
        return inner

    def _tokens(self, text: str) -> list[str]:
        return self._spelled(self._inner.encode(text, add_special_tokens=False).ids)

    def _spans(self, text: str) -> list[tuple[int, int]]:
        return list(self._inner.encode(text, add_special_tokens=False).offsets)

    def encode(self, batch: Batch) -> Encoded:
        if self._stops_at_spaces:
            chunks = chunks_with_gaps(batch)
            texts = [self._evened(chunk) for chunk in chunks.vocabulary]
            return Encoded.of(expand(chunks, self._runs(texts)))
        return super().encode(batch)

    @cached_property
    def _stops_at_spaces(self) -> bool:
        """If no token crosses a space, as in most, each distinct chunk is tokenized only once."""
        if self.keep_gaps or self._inner.pre_tokenizer is None:
            return False
        runs = self._runs(re.split("(?= )", self._evened(_PROBE)))
        return [runs.vocabulary[id] for id in runs.ids.tolist()] == self.split(_PROBE)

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

    def _decode(self, lists: list[list[str]]) -> list[str]:
        ids = [[id for id in map(self._inner.token_to_id, one) if id is not None] for one in lists]
        return list(self._inner.decode_batch(ids, skip_special_tokens=False))
