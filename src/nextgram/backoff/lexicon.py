"""`ModelLexicon`: what a model knows of its single tokens. Each part is built on first use.

An *entry* is a word with all its forms taken together: "the", "The" and "THE". The markers come
first, and then the entries in the order of their commonest forms.
"""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from nextgram import model_cache
from nextgram.arrays import Array
from nextgram.backoff.contents import Contents
from nextgram.backoff.frequencies import with_counts
from nextgram.backoff.lookup import score_words
from nextgram.backoff.word_classes import DAMPING, WordClasses, find_classes
from nextgram.languages.english import MARK_WORDS
from nextgram.languages.english.hunspell import hunspell_words
from nextgram.text.casefold import bare, fold, is_spelled, key_of
from nextgram.text.forms import CAPITAL, Forms
from nextgram.text.prefixes import Prefixes, TokenRange
from nextgram.text.traits import PIECE, WORD
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK
from nextgram.trie.trie import Trie

_FEWEST_BIGRAMS, _FEWEST_WORDS = 20_000, 640
_COMMON_WORDS = 3000
_NAME_SHARE = 0.95  # Of a word's uses, those with a capital.
_BEAM = 3
_AS_TYPED = 1.5  # Another form must be this many powers of ten likelier than the one typed.
_IMPOSSIBLE = -12.0


class ModelLexicon:
    def __init__(self, contents: Contents, cache_key: str | None = None) -> None:
        """`cache_key` comes from `model_cache.key_of`, if what is derived may be kept."""
        self._contents, self.vocabulary, self._key = contents, contents.vocabulary, cache_key
        tokenizer = contents.rules.tokenizer
        self.traits = self.kept("traits", lambda: {"": tokenizer.traits(self.vocabulary)})[
            ""
        ].copy()
        """The flags of `text.traits` for each id."""
        kinds = self.traits[len(MARKERS) :] & (WORD | PIECE)
        self.spells_words = bool((kinds == PIECE).any())
        # In text with no spaces (DNA, names, Morse code), lengths count tokens.
        self.parts_words = bool(kinds.any()) and not (kinds == PIECE).all()
        self.length_traits = self.traits | np.uint8(WORD * (not self.parts_words))
        self.length_traits[[BOS, EOS]] = 0

    def kept(self, name: str, build: model_cache.Build) -> dict[str, Array]:
        """Read-only arrays that depend on the model alone.

        For a large model from a file, `build` runs once, and later processes read what it gave.
        """
        return model_cache.kept(self._key, name, build)

    # By id

    @cached_property
    def token_counts(self) -> Array:
        """How often each token is in the training text, as nearly as the model can tell."""
        return self.kept("counts", lambda: {"": self._trie(1).counts[0].astype(np.float64)})[""]

    @cached_property
    def frequencies(self) -> Array:
        """Each token's share of the training text."""
        shares: Array = self.token_counts / self.token_counts.sum()
        return shares

    @cached_property
    def capitalises(self) -> bool:
        """Whether its sentences mostly begin with a capital."""
        if self._contents.rules.tokenizer.truecases:
            return True
        if self._contents.trie.order == 1 or not self._contents.origin.boundaries:
            return False
        bigrams = self._contents.trie.columns[1]
        span = bigrams["starts"].integers(BOS, BOS + 2).tolist()
        likeliest = bigrams["words"].integers(*span)[
            np.argsort(bigrams["log10s"].reals(*span))[-20:]
        ]
        initials = [self.vocabulary[id][0] for id in likeliest.tolist()]
        return sum(map(str.isupper, initials)) > 4 * sum(map(str.islower, initials))

    @cached_property
    def forms(self) -> Forms:
        is_word = self.length_traits & WORD > 0
        self.vocabulary.keep_slots(partial(self.kept, "slots"))
        return Forms(self.kept("forms", lambda: Forms.arrays(self.vocabulary)), is_word, self.kept)

    @cached_property
    def prefixes(self) -> Prefixes:
        """Of the tokens as they are spelled; `forms.prefixes` ignores letter case."""
        return Prefixes(self.kept("prefixes", lambda: Prefixes.arrays(self.vocabulary)))

    def starting(self, prefix: str) -> TokenRange:
        """The tokens that begin so; in any letter case, if the model has each word in only one."""
        prefixes = self.prefixes
        if self._contents.rules.tokenizer.truecases:
            prefixes, prefix = self.forms.prefixes, fold(prefix)
        return TokenRange(prefixes.order, prefixes.places, *prefixes.range(prefix))

    def likeliest_forms(self, tokens: Sequence[str], history: Sequence[int] = ()) -> list[int]:
        """The ids of `tokens` after `history`, each in the letter case that the model expects."""
        forms, levels = self.forms, self._contents.trie.levels
        beam = [(0.0, [*history])]
        for token, typed in zip(tokens, self.vocabulary.ids(tokens), strict=True):
            options = forms.ids(key_of(token)) or [UNK]
            if len(options) == len(beam) == 1:
                beam[0][1].append(options[0])
                continue
            words = np.array(options, np.int32)
            grown = [
                (total + max(log10, _IMPOSSIBLE) + _AS_TYPED * (id == typed), ids, id)
                for total, ids in beam
                for id, log10 in zip(
                    options,
                    score_words(levels, np.array(ids[-len(levels) :], np.int32), words).tolist(),
                    strict=True,
                )
            ]
            grown.sort(key=lambda row: -row[0])
            beam = [
                (total, [*ids, id]) for total, ids, id in grown[:_BEAM] if total > grown[0][0] - 2
            ]
        return beam[0][1][len(history) :]

    # By entry

    def __len__(self) -> int:
        return len(self.forms.words)

    @property
    def words(self) -> list[str]:
        """Each entry as `key_of` spells it."""
        return self.forms.words.tokens

    @cached_property
    def entries(self) -> dict[str, int]:
        """The inverse of `words`, without the markers. For a few words, `forms.entry` is enough."""
        return dict(zip(self.words[len(MARKERS) :], range(len(MARKERS), len(self)), strict=True))

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.forms.entry_of, np.maximum(self.token_counts, 0.5))

    @cached_property
    def log10s(self) -> Array:
        """The chance of each entry in new text, where this corpus's stock phrases are rarer."""

        def build() -> dict[str, Array]:
            trie, spread = self._trie(2), self.counts**DAMPING
            if trie.order > 1:
                entries, weights = self.forms.entry_of[trie.words[1]], trie.counts[1] ** DAMPING
                spread = np.maximum(spread, np.bincount(entries, weights, len(self)))
            return {"": np.log10(spread / spread.sum())}

        return self.kept("log10s", build)[""]

    @cached_property
    def ids(self) -> Array:
        """For each entry, the id of its commonest form."""
        return self._commonest(np.arange(len(self.vocabulary)))

    @cached_property
    def opening_ids(self) -> Array:
        """The same, at the start of a sentence."""
        ids = self._commonest(np.flatnonzero(self.forms.looks & CAPITAL))
        return np.where(ids, ids, self.ids)

    @cached_property
    def is_name(self) -> Array:
        """Whether an entry has a capital wherever it stands."""
        counts = np.maximum(self.token_counts, 0.5) * (self.forms.looks & CAPITAL > 0)
        return np.bincount(self.forms.entry_of, counts) > _NAME_SHARE * self.counts

    @cached_property
    def spelled(self) -> Array:
        """The entries that are words of letters."""
        return self.kept("spelled", lambda: {"": np.flatnonzero([*map(is_spelled, self.words)])})[
            ""
        ]

    @cached_property
    def is_english(self) -> bool:
        commonest = map(self.forms.words.__getitem__, range(min(len(self), 100)))
        return len(MARK_WORDS.intersection(commonest)) >= 5

    @cached_property
    def unwanted(self) -> frozenset[int]:
        """What the built-in model took from the web and nobody should be offered unasked.

        That is offensive words, and "dont" or "thats". A model of the user's own text has none.
        """

        def build() -> dict[str, Array]:
            listed = {fold(form): is_offensive for form, is_offensive in hunspell_words()}
            bad = {word for word, is_offensive in listed.items() if is_offensive}
            common = (word for word in self.words[:_COMMON_WORDS] if "'" in word)
            bad |= {word.replace("'", "") for word in common} - listed.keys()
            return {"": np.array(self.forms.words.ids(sorted(bad)), np.int32)}

        is_builtin = self._contents.rules.tokenizer.truecases
        return frozenset(self.kept("unwanted", build)[""].tolist() if is_builtin else ())

    def spelling(self, entry: int) -> str:
        """As it is written within a sentence: "London", but "the"."""
        token = self.vocabulary[self.ids[entry]]
        if self._contents.rules.tokenizer.name in ("whitespace", "sequences"):
            token = bare(token).replace("’", "'")
        is_name = self.is_name[entry] and (
            self.counts[entry] > 2 or not self._contents.trie.has_counts
        )
        return token if is_name or entry < len(MARKERS) else token.lower()

    @cached_property
    def classes(self) -> WordClasses:
        return WordClasses(
            self.kept(
                "classes",
                lambda: find_classes(self._trie(3), self.forms.entry_of, self.words, self.is_name),
            )
        )

    @cached_property
    def is_ample(self) -> bool:
        """Whether the model has seen enough for its `classes` to say much."""
        bigrams = sum(self._contents.trie.sizes[1:2])
        return bigrams >= _FEWEST_BIGRAMS and len(self) > _FEWEST_WORDS and not self.spells_words

    def _commonest(self, ids: Array) -> Array:
        """For each entry, the commonest of these forms; 0 if it has none."""
        rising = ids[::-1][np.argsort(self.token_counts[ids[::-1]], kind="stable")]
        commonest = np.zeros(len(self), np.int32)
        commonest[self.forms.entry_of[rising]] = rising
        return commonest

    def _trie(self, order: int) -> Trie:
        """At least so many levels, if the model has them, with real or estimated counts."""
        packed = self._contents.trie
        return packed.unpacked(["counts"], order) if packed.has_counts else self._estimated

    @cached_property
    def _estimated(self) -> Trie:
        trie = with_counts(self._contents.trie.unpacked(order=3))
        return Trie(trie.starts, trie.words, trie.counts)
