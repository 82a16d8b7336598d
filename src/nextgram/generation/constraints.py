"""`avoid` and `include`: from words as a person types them to the model's ids."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import regex

from nextgram.arrays import Array
from nextgram.errors import GenerationError, InputError
from nextgram.generation.chain import Chain
from nextgram.generation.options import Request
from nextgram.generation.sample import BANNED
from nextgram.text.casefold import fold, key_of
from nextgram.text.traits import PIECE, WORD
from nextgram.text.vocabulary import UNK

KIND_SHIFT = 2
"""In `Bans.flags`, a token's kind is above its flags. A banned phrase is a row of kinds."""
LAST, GAP, SKIPPED = 0, 1, 2  # Kinds: in no phrase; parts spelled-out words; may stand anywhere.
_NO_PHRASES = np.zeros((0, 1), np.int32)
_PARTS = regex.compile(r"\w+|[^\w\s]")
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"  # One that can lengthen a word.


@dataclass(frozen=True, eq=False)
class Bans:
    flags: Array
    """For each token, the flags of `sample`, and its kind."""
    phrases: Array = field(default_factory=lambda: _NO_PHRASES)
    turned_phrases: Array = field(default_factory=lambda: _NO_PHRASES)
    pattern: "regex.Pattern[str] | None" = None
    """Finds what a walk can miss: a word put together from unusual pieces, a phrase at a seam."""

    @classmethod
    def of(cls, chain: Chain, avoided: Sequence[str]) -> "Bans":
        if not avoided:
            return cls(chain.bans)
        flags, phrases, long_ones = chain.bans.copy(), set(), []
        for text in avoided:
            for keys in _spellings(chain, text):
                if len(keys) > 1:
                    phrases.add(keys)
                    long_ones.append(text)
                else:
                    flags[chain.lexicon.forms.containing(keys[0])] |= BANNED
        if not phrases and not chain.lexicon.spells_words:
            return cls(flags)
        pattern = _pattern(
            avoided if chain.lexicon.spells_words else long_ones, chain.lexicon.parts_words
        )
        rows = _number(chain, sorted(phrases), flags)
        return cls(flags, _table([row[::-1] for row in rows]), _table(rows), pattern)

    def found_in(self, text: str) -> bool:
        return self.pattern is not None and self.pattern.search(fold(text)) is not None


def _spellings(chain: Chain, text: str) -> set[tuple[str, ...]]:
    """Each way to spell `text` as the keys of tokens. Where words are spelled out, "" is a gap."""
    forms = {text, text.lower(), text.capitalize()}
    spellings = [*map(chain.rules.tokenizer.split, forms)]
    spellings += [] if chain.gap else map(chain.mid_sentence, forms)
    found = {tuple(map(key_of, tokens)) for tokens in spellings}
    if not all(found):
        raise InputError(f"avoid has {text!r}, in which there is no token")
    if not chain.lexicon.spells_words:
        return {tuple(key for key in keys if _has_letters(key)) or keys for keys in found}
    if not chain.gap or not _has_letters(text):
        return found
    spelled = (["", *(key if _has_letters(key) else "" for key in keys), ""] for keys in found)
    return {
        tuple(b for a, b in zip(["x", *keys], keys, strict=False) if a or b) for keys in spelled
    }


def _has_letters(text: str) -> bool:
    return any(map(str.isalnum, text))


def _number(chain: Chain, phrases: list[tuple[str, ...]], flags: Array) -> list[list[int]]:
    """The phrases as kinds, which are added to the `flags` of their tokens."""
    kinds = np.zeros(len(flags), np.int32)
    if any("" in phrase for phrase in phrases) or not chain.lexicon.spells_words:
        kinds[chain.lexicon.traits & (WORD | PIECE) == 0] = (
            GAP if chain.lexicon.spells_words else SKIPPED
        )
        kinds[1:3] = GAP  # <s> and </s>
    numbers = {"": GAP}
    for key in (key for phrase in phrases for key in phrase):
        if key not in numbers:
            numbers[key] = kinds[chain.lexicon.forms.ids(key)] = SKIPPED + len(numbers)
    flags |= kinds << KIND_SHIFT
    return [[numbers[key] for key in phrase] for phrase in phrases]


def _table(rows: list[list[int]]) -> Array:
    table = np.full((len(rows), max(map(len, rows), default=0) + 1), LAST, np.int32)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table


def _pattern(texts: Sequence[str], whole_words: bool) -> "regex.Pattern[str]":
    phrases = (r"\W*".join(map(regex.escape, _PARTS.findall(fold(text)))) for text in set(texts))
    edge = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))" * whole_words
    return regex.compile(rf"(?V1){edge}(?:{'|'.join(phrases)}){edge}")


def phrases_to_include(chain: Chain, request: Request, prompt: str) -> dict[str, tuple[int, ...]]:
    """The ids of each phrase of `include` that neither the prompt nor a longer one has already."""
    phrases, there = {}, [_keys(chain, prompt)]
    for text in sorted(request.include, key=len, reverse=True):
        tokens, keys = (
            chain.rules.tokenizer.written_out(text) or chain.mid_sentence(text),
            _keys(chain, text),
        )
        if not tokens:
            raise InputError(f"include has {text!r}, in which there is no token")
        if any(keys in longer for longer in there):
            continue
        tokens += chain.gap  # It keeps a spelled-out word from growing into a longer one.
        ids = chain.lexicon.likeliest_forms(tokens)
        if UNK in ids:
            raise GenerationError(
                f"cannot include {text!r}: the model has never seen {tokens[ids.index(UNK)]!r}"
            )
        phrases[text] = tuple(ids)
        there.append(keys)
    return phrases


def _keys(chain: Chain, text: str) -> str:
    """A form in which one run of tokens is a substring of another that holds it."""
    if chain.lexicon.spells_words and chain.lexicon.parts_words:
        return "\0".join(["", *map(key_of, text.split()), ""])
    return "\0".join(["", *map(key_of, chain.rules.tokenizer.split(text)), ""])
