"""`Chain`: a model seen as something to write with. It turns walks into finished drafts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.contents import Contents
from nextgram.backoff.lexicon import ModelLexicon
from nextgram.generation.backward import backward_trie
from nextgram.generation.brackets import STOPS, TIDY, Marks, pair_up
from nextgram.generation.novelty import Spellings, find_copies
from nextgram.generation.sample import BANNED, NOT_ALONE, running_totals
from nextgram.text.traits import ENDS_SENTENCE, JOINS, JOINS_LEFT, PIECE, WORD
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK
from nextgram.trie.packed import PackedTrie

_USUAL_TOKENS = 25  # In a sentence, for a model that does not know.
ENDLESS_TOKENS = 2000  # Sentences longer than this, on average, are not worth walking to the end.


@dataclass(frozen=True, eq=False)
class Opening:
    """What a draft goes on from."""

    history: Array
    """The ids of the sentence so far."""
    still_open: Array
    """The quotes and brackets that the draft must close."""
    last_traits: int = 0
    after_space: bool = False
    phrases: tuple[tuple[int, ...], ...] = ()
    """Runs of ids that the draft must have."""

    @property
    def fresh(self) -> bool:
        return len(self.history) == 0 or int(self.history[-1]) == BOS


@dataclass(frozen=True)
class Drafts:
    texts: list[str]
    words: Array
    copied: Array
    tidy: Array
    stopped: Array


class Chain:
    def __init__(self, contents: Contents, lexicon: ModelLexicon) -> None:
        self.trie, self.vocabulary, self.rules = contents.trie, contents.vocabulary, contents.rules
        self._contents, origin = contents, contents.origin
        self.lexicon = lexicon
        self.mean_tokens = (
            origin.tokens // origin.sentences + 1 if origin.sentences else _USUAL_TOKENS
        )
        self.endless = not origin.boundaries or self.mean_tokens > ENDLESS_TOKENS
        self.normalised = origin.smoothing != "stupid-backoff"
        self.in_lines = list(origin.documents or [self.rules.split]) == ["lines"]
        self.has_stops = "sentences" in origin.documents and bool(
            (self.lexicon.traits & ENDS_SENTENCE).any()
        )
        self.fresh = Opening(np.array([BOS] * origin.boundaries, np.int32), np.empty(0, np.int32))
        self._totals: dict[bool, Array] = {}

        self.bans = np.where(self.lexicon.length_traits & (WORD | PIECE), 0, NOT_ALONE).astype(
            np.int32
        )
        self.bans[[UNK, BOS]] = BANNED
        self.bans[EOS] = NOT_ALONE * (self.trie.order > 1 and origin.smoothing is not None)

    @cached_property
    def marks(self) -> Marks:
        pairs, habits = self.rules.tokenizer.pairs, self._contents.quote_habits
        return Marks.of(pairs, self.vocabulary, habits, self.lexicon.frequencies)

    @cached_property
    def backward(self) -> tuple[PackedTrie, Array]:
        """The trie for walking from right to left, and its running totals."""
        trie = backward_trie(self.trie)
        return trie, running_totals(trie.levels, self.trie.has_counts)

    @cached_property
    def _memory(self) -> tuple[Spellings, list[Array]]:
        return Spellings.of(self.vocabulary, self.lexicon.traits), self._contents.filters()

    @property
    def knows_its_text(self) -> bool:
        return bool(self._contents.fingerprints)

    @cached_property
    def separator(self) -> str:
        """What stands between two sentences."""
        if self.in_lines:
            return "\n"
        common = self.lexicon.traits[len(MARKERS) : 100]
        return (
            ""
            if 2 * np.count_nonzero(common & (WORD | JOINS) == WORD | JOINS) > len(common)
            else " "
        )

    @cached_property
    def gap(self) -> list[str]:
        """The token between spelled-out words, if there is one: a space, or the "|" of phonemes."""
        first = self.mid_sentence("a")[:1] if self.lexicon.spells_words else []
        return [token for token in first if token in self.vocabulary and token in " |"]

    def mid_sentence(self, text: str) -> list[str]:
        """The tokens of `text` when a word comes before it, with whatever parts the two."""
        split = self.rules.tokenizer.split
        if not (self.lexicon.spells_words and self.lexicon.parts_words):
            return split(text)
        tokens = split(f"a {text}")[len(split("a")) :]
        return tokens[1:] if tokens[:1] == [" "] and " " not in self.vocabulary else tokens

    def totals(self, by_count: bool) -> Array:
        if by_count not in self._totals:
            self._totals[by_count] = running_totals(self.trie.levels, by_count)
        return self._totals[by_count]

    def finish(self, ids: Array, words: Array, opening: Opening, check_copies: bool) -> Drafts:
        """Pair up, check and spell one or more walks from `opening`."""
        copied = np.zeros(len(words), np.bool_)
        if check_copies:
            copied = find_copies(
                _prefixed(ids, ids, opening.history[opening.fresh :]), *self._memory
            )
        previous = BOS if opening.fresh else int(opening.history[-1])
        marks = self.marks
        ids, traits, verdicts = pair_up(
            ids, self.lexicon.traits, marks.roles, marks.odds, previous, opening.still_open
        )
        tidy = verdicts & TIDY > 0
        if opening.fresh:
            texts = self.rules.tokenizer.spell(self.vocabulary, ids, traits)
        else:
            if opening.after_space and not self.lexicon.spells_words:
                tidy &= traits[_starts(ids)] & JOINS != JOINS_LEFT
            texts = self._continuations(ids, traits, previous, opening)
        return Drafts(texts, words, copied, tidy, verdicts & STOPS > 0)

    def _continuations(
        self, ids: Array, traits: Array, previous: int, opening: Opening
    ) -> list[str]:
        """Spell each after the prompt's last token, to learn whether a space comes first."""
        last, last_traits = (
            np.array([previous, EOS], np.int32),
            np.array([opening.last_traits, 0], np.int32),
        )
        all_ids = np.concatenate([last, _prefixed(ids, ids, last[:1])])
        all_traits = np.concatenate([last_traits, _prefixed(traits, ids, last_traits[:1])])
        alone, *texts = self.rules.tokenizer.spell(self.vocabulary, all_ids, all_traits)
        texts = [text[len(alone) :] for text in texts]
        return [text.removeprefix(" ") for text in texts] if opening.after_space else texts


def _starts(ids: Array) -> Array:
    return np.concatenate([[0], np.flatnonzero(ids[:-1] == EOS) + 1])


def _prefixed(values: Array, ids: Array, prefix: Array) -> Array:
    """`values`, with `prefix` put in wherever a walk in `ids` begins."""
    if not len(prefix):
        return values
    starts = _starts(ids)
    return np.insert(values, np.repeat(starts, len(prefix)), np.tile(prefix, len(starts)))
