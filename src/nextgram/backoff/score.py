"""Scores of text: one string at a time, or a stream of documents on threads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, overload

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import add_up, score_tokens
from nextgram.results import html_table
from nextgram.runtime.threads import in_order
from nextgram.text.batches import Batch
from nextgram.text.encoded import encode_batches
from nextgram.text.tokenizers import Tokenizer
from nextgram.text.vocabulary import Vocabulary
from nextgram.trie.packed import PackedTrie

_COLUMNS = 5  # In a row from `add_up`.
BATCH_SIZE = 1 << 19  # Smaller than training's, so that a modest list still uses every core.


def perplexity(log10: float, tokens: float) -> float:
    """10 to the minus mean log probability: infinite if a token is impossible, NaN for none."""
    if not tokens:
        return float("nan")
    return float("inf") if -log10 > 308 * tokens else float(10 ** (-log10 / tokens))


class _Score(NamedTuple):
    log10: float
    tokens: int
    """How many tokens were scored, each `</s>` included."""
    unknown: int
    known_log10: float = 0.0
    """The part of `log10` that comes from known tokens."""


class Score(_Score):
    """As a tuple: `log10`, `tokens` with each `</s>`, `unknown` and `known_log10`."""

    ends = 1
    """How many of `tokens` are a `</s>`."""

    @property
    def unknown_share(self) -> float:
        """Of the text's own tokens, from 0 to 1."""
        return self.unknown / (self.tokens - self.ends) if self.unknown else 0.0

    @property
    def perplexity(self) -> float:
        return perplexity(self.log10, self.tokens)

    @property
    def known_perplexity(self) -> float:
        """The perplexity with the unknown tokens left out."""
        return perplexity(self.known_log10, self.tokens - self.unknown)

    @classmethod
    def of(cls, rows: Array) -> "Score":
        """The sum of rows from `add_up`."""
        log10, tokens, unknown, known_log10, ends = rows.sum(axis=0).tolist()
        score = cls(log10, int(tokens), int(unknown), known_log10)
        score.ends = int(ends)
        return score

    def __repr__(self) -> str:
        values = f"log10={self.log10:.4f}, perplexity={self.perplexity:.2f}"
        remark = ": every word" * (self.unknown_share == 1)
        return f"Score({values}, tokens={self.tokens}, unknown={self.unknown}{remark})"


class Prediction(NamedTuple):
    token: str
    probability: float

    def __repr__(self) -> str:
        return f"Prediction(token={self.token!r}, probability={float(f'{self.probability:.4g}')})"


class TokenScore(NamedTuple):
    token: str
    log10: float
    length: int
    """Of the n-gram that was used."""
    unknown: bool
    start: int
    end: int

    def __repr__(self) -> str:
        values = self._asdict() | {"log10": round(self.log10, 4)}
        return f"TokenScore({', '.join(f'{name}={value!r}' for name, value in values.items())})"


@dataclass(frozen=True, eq=False)
class Scores:
    """A row per text. Index or iterate it for `Score`s, or take a whole column."""

    rows: Array

    @classmethod
    def joined(cls, blocks: Iterable["Scores"]) -> "Scores":
        return cls(np.concatenate([np.zeros((0, _COLUMNS)), *(block.rows for block in blocks)]))

    @property
    def log10(self) -> Array:
        return self.rows[:, 0]

    @property
    def tokens(self) -> Array:
        return self.rows[:, 1].astype(np.int64)

    @property
    def unknown(self) -> Array:
        return self.rows[:, 2].astype(np.int64)

    @property
    def unknown_share(self) -> Array:
        shares: Array = self.rows[:, 2] / np.maximum(self.rows[:, 1] - self.rows[:, 4], 1)
        return shares

    @property
    def perplexities(self) -> Array:
        """Each row's own; NaN for a text with no tokens."""
        with np.errstate(all="ignore"):
            each: Array = 10 ** (-self.log10 / self.rows[:, 1])
        return each

    @property
    def total(self) -> Score:
        return Score.of(self.rows)

    @property
    def perplexity(self) -> float:
        """Of all the texts together."""
        return self.total.perplexity

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Score: ...
    @overload
    def __getitem__(self, index: slice) -> "Scores": ...
    def __getitem__(self, index: int | slice) -> "Score | Scores":
        if isinstance(index, slice):
            return Scores(self.rows[index])
        return Score.of(self.rows[index][np.newaxis])

    def __iter__(self) -> Iterator[Score]:
        return (Score.of(row[np.newaxis]) for row in self.rows)

    def __repr__(self) -> str:
        return f"<Scores of {len(self):,} texts, perplexity {self.perplexity:.2f}>"

    def _repr_html_(self) -> str:
        rows = [(one.log10, one.perplexity, one.tokens, one.unknown) for one in self[:100]]
        return html_table(["log10", "perplexity", "tokens", "unknown"], rows, len(self))


def total(blocks: Iterable[Scores]) -> Score:
    """The sum over a stream of rows."""
    return Score.of(np.array([np.zeros(_COLUMNS), *(block.rows.sum(axis=0) for block in blocks)]))


class Stretch(NamedTuple):
    """One batch in a model's ids."""

    batch: Batch
    ids: Array
    rows: Array
    """The batch's document for each sentence in `ids`."""
    first: int = 0
    """Tokens before this position are only the history of a sentence begun in an earlier batch."""


def stretches(
    batches: Iterable[Batch], tokenizer: Tokenizer, vocabulary: Vocabulary, order: int, threads: int
) -> Iterator[Stretch]:
    """Encode batches, and carry the history across the cuts in a very long sentence."""
    history = np.empty(0, np.int32)
    for batch, encoded in encode_batches(
        partial(tokenizer.encode_as, vocabulary), batches, threads
    ):
        ids = np.concatenate([history, encoded.ids]) if encoded.resumed else encoded.ids
        filled = encoded.lengths > 0
        filled[0] |= encoded.resumed
        yield Stretch(batch, ids, batch.rows[filled], len(history))
        history = ids[-order:] if encoded.open else history[:0]


def document_scores(
    trie: PackedTrie, boundaries: bool, source: Iterable[Stretch], threads: int
) -> Iterator[Scores]:
    """A row per document, in order, each as soon as its document has ended."""
    return join_documents(in_order(partial(score_stretch, trie, boundaries), source, threads))


def join_documents(results: Iterable[tuple[bool, Array]]) -> Iterator[Scores]:
    """Add up the rows, from `score_stretch`, of documents that span several stretches."""
    held = np.zeros((0, _COLUMNS))
    for resumes, rows in results:
        if resumes:
            rows[0] += held[-1]
            held = held[:-1]
        if len(held):
            yield Scores(held)
        held = rows
    if len(held):
        yield Scores(held)


def score_stretch(trie: PackedTrie, boundaries: bool, stretch: Stretch) -> tuple[bool, Array]:
    """Whether the first document began in an earlier stretch, and a row for each document."""
    return stretch_rows(boundaries, stretch, score_tokens(trie.lookup, stretch.ids)[0])


def stretch_rows(boundaries: bool, stretch: Stretch, log10s: Array) -> tuple[bool, Array]:
    """`score_stretch`, given the score at each position of `stretch.ids`."""
    batch, ids, rows, first = stretch
    totals = np.zeros((len(batch.layouts), _COLUMNS))
    if len(rows):
        sentences = add_up(ids, log10s, first, boundaries)
        for column in range(_COLUMNS):
            totals[:, column] = np.bincount(rows, sentences[:, column], len(totals))
    return batch.resumes, totals
