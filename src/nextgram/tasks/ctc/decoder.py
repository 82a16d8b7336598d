"""`CTCDecoder`: from an acoustic model's logits to text."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from math import inf
from typing import Any, NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import find_contexts
from nextgram.errors import (
    InputError,
    InputTypeError,
    flag,
    items_of,
    option,
    real_number,
    warn,
    whole_number,
)
from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.results import Rows
from nextgram.runtime.threads import in_order, thread_count
from nextgram.sources import read_words
from nextgram.tasks.ctc.alphabet import Alphabet
from nextgram.tasks.ctc.prefixes import choose_fold, known_words, prefix_table
from nextgram.tasks.ctc.search import BeamWeights, Tables, beam_search, trace
from nextgram.tasks.words import need_words
from nextgram.text.vocabulary import BOS

MAX_BEAM_WIDTH = 100_000


class TimedWord(NamedTuple):
    """A word, heard in the frames from `start` up to but not including `end`."""

    text: str
    start: int
    end: int


class Transcript(NamedTuple):
    text: str
    score: float
    """What it is ranked by: `acoustic`, plus the weighted language model and the bonuses."""
    acoustic: float
    """The natural logarithm of its probability by the logits alone."""
    log10: float
    """Of its probability by the language model alone."""
    words: list[TimedWord]


class CTCDecoder:
    """A beam search over the logits of a CTC model, guided by a model of words.

    labels: the name of each column, as a list or a tokenizer's `get_vocab()`: characters with " "
    or "|" between words, or pieces marked with "▁" or "##", in either letter case.
    model: None decodes by the logits alone.
    alpha, beta: the weight of the model's natural logarithms, and the bonus for each word.
    unk_score_offset: added to the log10 of a word that the model, or `unigrams`, lacks.
    score_boundary: whether an utterance begins with `<s>` and ends with `</s>`.
    blank: the blank's column; by default, that of "", "<pad>", "<blank>" or "_", or one more.
    token_min_logp: less likely labels are not tried.
    beam_prune_logp: hypotheses this far below the best are dropped.

    The weights and the two thresholds are attributes, and may be changed to tune them.
    """

    def __init__(
        self,
        labels: Iterable[str] | Mapping[str, int],
        model: Model | PathLike | None = None,
        *,
        alpha: float = 0.5,
        beta: float = 1.5,
        unigrams: Iterable[str] | PathLike | None = None,
        unk_score_offset: float = -10.0,
        score_boundary: bool = True,
        blank: int | None = None,
        token_min_logp: float = -5.0,
        beam_prune_logp: float = -10.0,
    ) -> None:
        self.alpha, self.beta = alpha, beta
        self.unk_score_offset, self.score_boundary = unk_score_offset, score_boundary
        self.token_min_logp, self.beam_prune_logp = token_min_logp, beam_prune_logp
        self.alphabet = alphabet = Alphabet(labels, blank)
        others = ("chars", "phonemes") * alphabet.has_words
        self.model = None if model is None else need_words(model, "decoding", *others)
        self._weights(0.0)
        if isinstance(unigrams, str | os.PathLike):
            unigrams = read_words(unigrams)
        self.unigrams = None if unigrams is None else _words("unigrams", unigrams)
        self._fold = choose_fold(self.model, alphabet)
        self._is_hashed = not (self.model is None or self.model.vocabulary.listed or self.unigrams)
        known = {}
        if self.model is None and unigrams is not None:
            raise InputError(f"{option('unigrams')} are words of a model, so it needs one")
        if self.model is not None and not self._is_hashed:
            known = known_words(self.model, alphabet, self._fold, self.unigrams)
        self._fixed = *alphabet.arrays(self._fold), prefix_table(known)
        self._no_hotwords = prefix_table({})

    def decode(
        self,
        logits: Any,
        *,
        beam_width: int = 100,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = 10.0,
    ) -> str:
        """The likeliest text.

        logits: a row for each frame, from NumPy or torch; or log probabilities, or probabilities.
        hotwords: words to favour, such as names. Each gets `hotword_weight` added to its score.
        """
        return self._searcher(1, beam_width, hotwords, hotword_weight)(logits)[0].text

    def decode_many(
        self,
        batch: Iterable[Any],
        *,
        lengths: Sequence[int] | None = None,
        beam_width: int = 100,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = 10.0,
        threads: int | None = None,
    ) -> list[str]:
        """`decode` for each utterance, on threads. `lengths` are their frames without padding."""
        if not isinstance(batch, Iterable):
            raise InputTypeError(f"the batch must be a list of logits, not {type(batch).__name__}")
        if lengths is not None:
            batch = _unpadded(list(batch), lengths)
        search = self._searcher(1, beam_width, hotwords, hotword_weight)
        return [found[0].text for found in in_order(search, batch, thread_count(threads))]

    def nbest(
        self,
        logits: Any,
        k: int = 5,
        *,
        beam_width: int = 100,
        hotwords: Iterable[str] | None = None,
        hotword_weight: float = 10.0,
    ) -> Rows[Transcript]:
        """The `k` likeliest texts, or all that outlast the pruning, with scores and frames."""
        return self._searcher(whole_number("k", k, 1), beam_width, hotwords, hotword_weight)(logits)

    def __repr__(self) -> str:
        return (
            f"<CTCDecoder of {len(self.alphabet.labels):,} labels, with {self.model or 'no model'}>"
        )

    def _searcher(
        self, k: int, width: int, hotwords: Iterable[str] | None, weight: float
    ) -> "partial[Rows[Transcript]]":
        model, start = self.model, np.zeros(1, np.int64)
        weights = self._weights(real_number("hotword_weight", weight, -inf))
        if model is not None:
            start = find_contexts(model.lookup, np.array([BOS] * int(weights.boundary), np.int32))
        tables = Tables(*self._fixed, self._hotword_table(hotwords), start)
        width = whole_number("beam_width", width, 1, MAX_BEAM_WIDTH)
        return partial(self._search, k, width, tables, weights)

    def _search(
        self, k: int, width: int, tables: Tables, weights: BeamWeights, logits: Any
    ) -> Rows[Transcript]:
        lookup = None if self.model is None else self.model.lookup
        hashed = self.model.vocabulary.table if self.model and self._is_hashed else None
        log_probs = _log_probabilities(logits, len(self.alphabet.labels))
        beam, trail = beam_search(log_probs, width, tables, weights, lookup, hashed)
        scores = beam["acoustic"] + beam["language"]
        found: Rows[Transcript] = Rows()
        for at in np.argsort(-scores, kind="stable")[:k].tolist():
            one = beam[at]
            words = self._timed_words(trace(trail, int(one["trail"])))
            text = self.alphabet.space.join([word.text for word in words])
            figures = float(scores[at]), float(one["acoustic"]), float(one["log10"])
            found.append(Transcript(text, *figures, words))
        return found

    def _timed_words(self, path: Array) -> list[TimedWord]:
        texts, opens = self.alphabet.texts, self.alphabet.opens
        words, word, start = [], "", 0
        for _, column, frame, heard in path.tolist():
            is_last = column == len(texts)
            if word and (is_last or opens[column]):
                words.append(TimedWord(word, start, heard))
                word = ""
            if not is_last:
                word, start = word + texts[column], start if word else frame
        return words

    def _weights(self, hotword: float) -> BeamWeights:
        has_model = self.model is not None
        has_markers = self.model is not None and self.model.boundaries
        return BeamWeights(
            real_number("alpha", self.alpha, 0, 1000),
            real_number("beta", self.beta, -1000, 1000),
            real_number("unk_score_offset", self.unk_score_offset, -1e6, 1000) * has_model,
            hotword,
            float(flag("score_boundary", self.score_boundary) and has_markers),
            _threshold("token_min_logp", self.token_min_logp),
            -_threshold("beam_prune_logp", self.beam_prune_logp),
        )

    def _hotword_table(self, hotwords: Iterable[str] | None) -> Array:
        if hotwords is None:
            return self._no_hotwords
        phrases = _words("hotwords", hotwords)
        words = {self._fold(word): word for phrase in phrases for word in phrase.split()}
        if self.alphabet.has_words and not self.alphabet.space:
            words = {letter: letter for letter in "".join(words)}
        can_spell = self.alphabet.speller(self._fold)
        if lost := [word for folded, word in words.items() if not can_spell(folded)]:
            warn(f"the labels cannot spell these hotwords, so they have no effect: {lost!r:.200}")
        return prefix_table(dict.fromkeys(words, 1))


def _threshold(name: str, value: float) -> float:
    return -inf if value == -inf else real_number(name, value, -inf, 0)


def _words(name: str, words: Iterable[str]) -> list[str]:
    listed = list(items_of(option(name), words, "a list of strings"))
    if not all(isinstance(word, str) for word in listed):
        raise InputTypeError(f"{option(name)} must be a list of strings, not {words!r:.40}")
    return listed


def _unpadded(batch: list[Any], lengths: Sequence[int]) -> list[Any]:
    frames = _as_array(lengths).tolist()
    if np.ndim(frames) != 1 or len(frames) != len(batch):
        raise InputError(f"{option('lengths')} needs a number for each of {len(batch)} utterances")
    pairs = zip(batch, frames, strict=True)
    return [one[: whole_number("lengths", length, 0, len(one))] for one, length in pairs]


def _as_array(values: Any) -> Array:
    if hasattr(values, "detach"):  # A tensor may be on a GPU, or of a type that NumPy lacks.
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() else values
    try:
        return np.asarray(values)
    except ValueError as error:
        raise InputTypeError(f"the logits must be an array of numbers: {error}") from None


def _log_probabilities(logits: Any, columns: int) -> Array:
    """A matrix of float32 whose rows add up to 1, from any form that an acoustic model gives."""
    values = _as_array(logits)
    if values.dtype.kind not in "fiu":
        raise InputTypeError(f"the logits must be an array of numbers, not {logits!r:.40}")
    values = values[0] if values.ndim == 3 and len(values) == 1 else values
    if values.ndim != 2 or values.shape[1] != columns:
        advice = "; for a batch, use decode_many" * (values.ndim == 3)
        raise InputError(
            f"the logits must have a row for each frame and {columns} columns, for the labels and "
            f"the blank, but their shape is {values.shape}{advice}"
        )
    values = np.ascontiguousarray(values, np.float32)
    # Padding: transformers fills a short utterance with -100, and torch's `pad_sequence` with 0.
    while len(values) and (values[-1] == values[-1, 0]).all():
        values = values[:-1]
    if len(values) and values.min() >= 0 and np.allclose(values.sum(axis=1), 1, atol=0.02):
        with np.errstate(divide="ignore"):
            values = np.log(values)
    best = values.max(axis=1, keepdims=True)
    if not np.isfinite(best).all():
        raise InputError(f"the logits have NaN or infinity in frame {np.isfinite(best).argmin()}")
    shifted: Array = values - best
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted
