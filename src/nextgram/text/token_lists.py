"""Bulk text as lists of tokens."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise

import numpy as np

from nextgram.sources.documents import Documents
from nextgram.text.encoded import encode_batches
from nextgram.text.rules import TextRules
from nextgram.text.vocabulary import BOS, EOS


def token_lists(
    documents: Iterable[Documents], rules: TextRules, show: Callable[[str], str] = str
) -> Iterator[list[list[str]]]:
    """The sentences of each batch. `show` is applied once to each distinct token of a batch."""
    carried: list[str] = []
    for _, encoded in encode_batches(rules.tokenizer.encode, rules.batches(documents)):
        shown = np.array([show(token) for token in encoded.vocabulary], object)
        tokens = shown[encoded.ids[(encoded.ids != BOS) & (encoded.ids != EOS)]].tolist()
        bounds = accumulate(encoded.lengths.tolist(), initial=0)
        sentences = [tokens[start:stop] for start, stop in pairwise(bounds)]
        carried += sentences[0]
        sentences[0] = carried
        carried = sentences.pop() if encoded.open else []
        yield list(filter(None, sentences))
