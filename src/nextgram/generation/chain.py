"""`Chain`: a model seen as something to write with. Each part is built on first use."""

import json
from dataclasses import replace
from functools import cached_property

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.contents import Contents
from nextgram.backoff.lexicon import ModelLexicon
from nextgram.backoff.normalize import whole_links
from nextgram.generation.brackets import TOKEN, token_table
from nextgram.generation.novelty import Copies, Spellings
from nextgram.generation.sample import BANNED, NOT_ALONE, running_totals
from nextgram.text.characters import UPPER
from nextgram.text.encoded import Runs
from nextgram.text.spacing import Spacing
from nextgram.text.traits import ENDS_SENTENCE, JOINS, PIECE, WORD, letter_classes
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK, Vocabulary
from nextgram.trie.packed import PackedTrie

_USUAL_TOKENS = 25  # In a sentence, for a model that does not know.
ENDLESS_TOKENS = 2000  # Sentences longer than this, on average, are not worth walking to the end.


class Chain:
    def __init__(self, contents: Contents, lexicon: ModelLexicon) -> None:
        self.trie, self.vocabulary, self.rules = contents.trie, contents.vocabulary, contents.rules
        self._contents, self.lexicon, origin = contents, lexicon, contents.origin
        self.mean_tokens = (
            origin.tokens // origin.sentences + 1 if origin.sentences else _USUAL_TOKENS
        )
        self.endless = not origin.boundaries or self.mean_tokens > ENDLESS_TOKENS
        self.normalised = origin.smoothing != "stupid-backoff"
        self.in_lines = list(origin.documents or [self.rules.split]) == ["lines"]
        self.has_stops = "sentences" in origin.documents and bool(
            (lexicon.traits & ENDS_SENTENCE).any()
        )
        self.is_prose = lexicon.parts_words and self.rules.tokenizer.name != "sequences"
        self.knows_its_text = bool(contents.fingerprints)
        imported = origin.smoothing is None
        self.draws_unknowns = imported or origin.vocabulary_limit is not None
        self.start = BOS if origin.boundaries and not (imported and self._says_nothing()) else EOS
        """What a sentence goes on from: `<s>`, or `</s>` for no context at all."""
        self.bans = np.where(lexicon.length_traits & (WORD | PIECE), 0, NOT_ALONE).astype(np.int32)
        self.bans[[UNK, BOS]] = BANNED
        self.bans[EOS] = NOT_ALONE * (self.trie.order > 1 and not imported)
        self._totals: dict[bool, Array] = {}
        self._backward: dict[int, tuple[PackedTrie, Array]] = {}

    def _says_nothing(self) -> bool:
        """Whether only markers follow `<s>`, as in the flat unigram models that Sphinx writes."""
        if self.trie.order == 1:
            return False
        bigrams = self.trie.columns[1]
        span = bigrams["starts"].integers(BOS, BOS + 2).tolist()
        return bool((bigrams["words"].integers(*span) < len(MARKERS)).all())

    def totals(self, by_count: bool) -> Array:
        """For `sample.draw`."""
        if by_count not in self._totals:
            self._totals[by_count] = self.lexicon.kept(
                "totals" + "-of-counts" * by_count,
                lambda: {"": running_totals(self.trie.levels, by_count)},
            )[""]
        return self._totals[by_count]

    def backward(self, order: int) -> tuple[PackedTrie, Array]:
        """The trie for walking from right to left, and its running totals."""

        def build() -> dict[str, Array]:
            trie = _backward_trie(self.trie, order)
            return {
                **{name: np.asarray(array) for name, array in trie.arrays.items()},
                "totals": running_totals(trie.levels, trie.has_counts),
                "shapes": np.frombuffer(json.dumps(trie.shapes).encode(), np.uint8),
            }

        if order not in self._backward:
            arrays = dict(self.lexicon.kept(f"backward-{order}", build))
            shapes, totals = json.loads(arrays.pop("shapes").tobytes()), arrays.pop("totals")
            self._backward[order] = PackedTrie(shapes, arrays), totals
        return self._backward[order]

    @cached_property
    def spacing(self) -> Spacing:
        return Spacing(self.vocabulary, self._contents.spacing)

    @cached_property
    def _classes(self) -> Array:
        return letter_classes(self.vocabulary.text, self.vocabulary.spans)

    @cached_property
    def tokens(self) -> Array:
        """A `brackets.TOKEN` for each id."""

        def build() -> dict[str, Array]:
            pairs = self.rules.tokenizer.pairs
            return {
                "": token_table(pairs, self.lexicon, self.spacing, self._classes).view(np.uint8)
            }

        return self.lexicon.kept("marks", build)[""].view(TOKEN)

    @cached_property
    def capitals(self) -> Array:
        """For each id, whether it begins with a capital and goes on."""
        spans = self.vocabulary.spans
        capitals: Array = (self._classes & UPPER > 0) & (spans[:, 1] - spans[:, 0] > 1)
        return capitals

    @cached_property
    def copies(self) -> Copies:
        return Copies(Spellings.of(self.vocabulary, self.lexicon.traits), self._contents.filters())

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

    def spell(self, ids: Array, traits: Array, vocabulary: Vocabulary | None = None) -> list[str]:
        """The text of each run of `ids` that ends in `</s>`. `traits` are by position."""
        tokenizer, vocabulary = self.rules.tokenizer, vocabulary or self.vocabulary
        if not self.spacing.has_gaps:
            traits = tokenizer.guess_spacing(vocabulary, ids, traits)
        return tokenizer.spell(vocabulary, ids, traits)

    def detokenize(self, tokens: list[str]) -> str:
        """One sentence's tokens as text. Unlike a draft, it is not mended."""
        if not tokens:
            return ""
        runs = Runs.of([tokens])
        own = np.concatenate([[BOS], runs.ids, [EOS]]).astype(np.int32)
        ids = np.array([BOS, *self.rules.tokenizer.ids(self.vocabulary, tokens), EOS], np.int32)
        traits = np.insert(self.rules.tokenizer.traits_in_order(runs.vocabulary, own[1:]), 0, 0)
        lone = self.spacing.lone_quotes(ids)
        traits = np.where(lone, lone, traits)
        self.spacing.correct(ids, traits)
        return self.spell(own[1:], traits[1:], runs.vocabulary)[0]


def _backward_trie(packed: PackedTrie, order: int) -> PackedTrie:
    """The n-grams from right to left. `<s>` and `</s>` are exchanged, so the same kernel walks it.

    It has only what a chain draws from: counts or, lacking those, each whole n-gram's probability.
    """
    trie = packed.unpacked(["counts" if packed.has_counts else "log10s"], order)
    whole_links(trie)
    ids = np.arange(trie.sizes[0], dtype=np.int32)
    ids[[BOS, EOS]] = EOS, BOS
    for depth, joint in enumerate(trie.log10s):
        if depth:
            joint += trie.from_parents(depth, trie.log10s[depth - 1])
        else:
            joint[BOS] = joint[EOS]
    backward = trie.moved(*trie.reversed(ids))
    unigrams = packed.unpacked(order=1)  # A walk that has no context draws as a forward one does.
    return PackedTrie.of(
        replace(
            backward,
            counts=unigrams.counts + backward.counts[1:],
            log10s=backward.log10s and unigrams.log10s + backward.log10s[1:],
        )
    )
