"""The words that a decoder knows, as a hash table of every beginning of each.

A hypothesis keeps the hash of the word that it is spelling, so one probe tells whether that can
still become a known word, and which word it is so far.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import product

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import score_words
from nextgram.errors import InputError, option
from nextgram.jit import inline, kernel, scramble, signed
from nextgram.model.model import Model
from nextgram.tasks.ctc.alphabet import Alphabet
from nextgram.text.vocabulary import MARKERS, Vocabulary

ABSENT, UNFINISHED = -1, 0
"""Besides a word's own value, which is above 0, what `find_prefix` can return."""
_VALUE_BITS = 28
_VALUE = (1 << _VALUE_BITS) - 1
_LEAST_SPELLED = 0.5  # Of the model's words, by probability. Apt labels spell over 0.9.

Fold = Callable[[str], str]


def small_letters(text: str) -> str:
    return text.replace("İ", "i").lower().replace("ς", "σ").replace("’", "'")


def _without_sharp_s(text: str) -> str:
    return small_letters(text).replace("ß", "ss")


def choose_fold(model: Model | None, alphabet: Alphabet) -> Fold:
    """What labels and words go through to be compared. Case counts only if both sides have it."""
    if model is None:
        return small_letters
    if model.vocabulary.listed:
        letters = "".join(model.vocabulary.tokens[len(MARKERS) :])
        is_cased = letters != letters.lower() and letters != letters.upper()
        if is_cased and alphabet.has_both_cases:
            return str
        return small_letters if "ß" in "".join(alphabet.texts).lower() else _without_sharp_s
    # The file has only hashes, so see which spelling of the shortest words it knows.
    letters = "".join(dict.fromkeys("".join(alphabet.texts)))[:100]
    short = [*alphabet.texts, *map("".join, product(letters, repeat=2))]
    folds: list[Fold] = [str.lower, str.upper, str]
    known = [len(set(model.vocabulary.ids(map(fold, short))) - {0}) for fold in folds]
    if not max(known):
        raise InputError("the labels cannot spell the model's words: it knows none of their pairs")
    return folds[int(np.argmax(known))]


def known_words(
    model: Model, alphabet: Alphabet, fold: Fold, unigrams: Iterable[str] | None
) -> dict[str, int]:
    """The id of each folded word that the labels can spell: that of its likeliest spelling."""
    vocabulary, can_spell = model.vocabulary, alphabet.speller(fold)
    wanted = None if unigrams is None else set(map(fold, unigrams))
    words = vocabulary.tokens if vocabulary.listed else list(wanted or ())
    ids = np.arange(len(words)) if vocabulary.listed else vocabulary.find(Vocabulary.of(words))
    chances = 10 ** score_words(model.lookup, np.empty(0, np.int32), ids.astype(np.int32))
    rows = sorted(zip(chances.tolist(), ids.tolist(), words, strict=True))
    known: dict[str, int] = {}
    spelled, total, example = 0.0, 0.0, ""
    for chance, id, token in rows:
        word = fold(token)
        if id < len(MARKERS) or not word:
            continue
        if can_spell(word):
            known[word] = id
            spelled, total = spelled + chance, total + chance
        elif any(map(str.isalpha, word)):  # Nobody speaks punctuation.
            total, example = total + chance, token
    if spelled < _LEAST_SPELLED * total:
        raise InputError(
            f"the labels can spell only {spelled / total:.0%} of the model's words, and not "
            f"{example!r}; train it on text that is written as the transcripts are"
            + '; the labels have no " ", "|" or "▁" to end a word with'
            * alphabet.has_words
        )
    known = known if wanted is None else {word: known[word] for word in wanted & known.keys()}
    if not known:
        raise InputError(f"the model has none of the words in {option('unigrams')}")
    return known


def prefix_table(words: Mapping[str, int]) -> Array:
    """A table for `find_prefix`, from words and their values."""
    spellings = Vocabulary.of(words)
    table = np.zeros(1 << (len(spellings.text) * 5 // 4).bit_length(), np.int64)
    if words:
        _fill(table, spellings.text, spellings.spans, np.fromiter(words.values(), np.int64))
    return table


@inline
def extend_hash(prefix: int, byte: int) -> int:
    """The hash of a prefix with one more byte. That of no bytes is 0."""
    return scramble(prefix + byte + 1)


@inline
def _slot_of(table: Array, prefix: int) -> int:
    """Where the prefix is, or the empty slot for it. An entry is the hash's top, then a value."""
    slot = prefix & len(table) - 1
    while table[slot] and (table[slot] ^ prefix) >> _VALUE_BITS:
        slot = slot + 1 & len(table) - 1
    return slot


@kernel
def _fill(table: Array, text: Array, spans: Array, values: Array) -> None:
    """Enter each word with its value, and its beginnings as `UNFINISHED`."""
    for word in range(len(spans)):
        prefix = slot = signed(0)
        for at in range(spans[word, 0], spans[word, 1]):
            prefix = extend_hash(prefix, signed(text[at]))
            slot = _slot_of(table, prefix)
            table[slot] |= prefix & ~_VALUE
        table[slot] |= values[word]


@inline
def find_prefix(table: Array, prefix: int) -> int:
    """The value of the word with this hash, `UNFINISHED` if it only begins one, or `ABSENT`."""
    entry = signed(table[_slot_of(table, prefix)])
    return entry & _VALUE if entry else ABSENT
