"""Text → `Excerpt`: its tokens as words, and which of them may be questioned."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

import numpy as np

from nextgram.arrays import Array
from nextgram.tasks.proofreading import parameters
from nextgram.tasks.proofreading.candidates import AT, Candidates, Word
from nextgram.tasks.proofreading.dictionary import BROAD, STANDARD, UNLISTED
from nextgram.tasks.proofreading.prose import find_prose
from nextgram.text.casefold import fold
from nextgram.text.rules import TextRules
from nextgram.text.vocabulary import BOS, EOS

RULES = TextRules("words")
_PASSAGE_TOKENS = 4000
_LONGEST_SENTENCE = 1000
_OPENING, _CLOSING = Word("", BOS), Word("", EOS)
_PARTS = re.compile(r"[^-‐‑]+")
_HYPHENS, _APOSTROPHES = frozenset("-‐‑"), frozenset("'’")
_EDGES = _HYPHENS | _APOSTROPHES

_Token = tuple[str, int, int]


@dataclass
class Excerpt:
    """Some sentences, each between markers. `words` and `spans` have an item for each position."""

    has_code: bool
    """Whether there is any in the whole text."""
    words: list[Word] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)
    maybe_names: set[int] = field(default_factory=set)
    """The positions of words that may owe their capital to their place."""
    unlisted: list[int] = field(default_factory=list)
    """The positions of the doubted words that are not standard."""
    foreign: list[range] = field(default_factory=list)
    """Runs of positions in another language. Their words are not doubted."""
    doubted: list[int] = field(default_factory=list)
    """The position of each block of candidates."""
    blocks: list[Array] = field(default_factory=list)

    def entries(self) -> Array:
        return np.array([word.entry for word in self.words], np.int32)

    def place(self, run: range) -> tuple[int, int]:
        """The offsets in the text of a run of positions."""
        return self.spans[run[0]][0], self.spans[run[-1]][1]

    def is_strange(self, at: int) -> bool:
        """Whether this is a word that nobody knows, and neither a name nor made of known parts."""
        word = self.words[at]
        is_new = word.listing == UNLISTED and word.log10 < parameters.ATTESTED and not word.is_known
        return (
            is_new and len(word.candidates) > 0 and not (word.is_coined or at in self.maybe_names)
        )

    def candidates(self) -> Array:
        rows = np.concatenate(self.blocks)
        rows[:, AT] = np.repeat(self.doubted, list(map(len, self.blocks)))
        return rows


def read_passages(text: str, candidates: Candidates, accepted: frozenset[str]) -> Iterator[Excerpt]:
    """Only prose is doubted, and of that neither names nor the words that are `accepted`."""
    prose = find_prose(text)
    passage, names, is_abroad = Excerpt(bool(prose.identifiers)), set[str](), False
    for tokens in _sentences(prose.text, candidates, accepted):
        words, is_opening = [], True
        for token, start, end in tokens:
            key = fold(token)
            has_capital = token[0].isupper() or (key != token and not token.islower())
            if has_capital and not is_opening and len(token) > 1:
                names.add(key)
            is_name = has_capital and (key in names or not is_opening or _has_capital(token[1:]))
            word = candidates.trusted(key, has_capital) if is_name else candidates.doubted(key)
            if is_name and token.istitle() and len(key) >= parameters.LONG_NAME:
                word = _as_name(word, candidates)
            before, after = text[start - 1 : start], text[end : end + 1]
            if word.listing == STANDARD:
                is_spared = key in accepted or before in _HYPHENS or after in _HYPHENS
            else:  # It may be a piece of a word: "pre-", "goin'".
                is_piece = (before in _EDGES or after in _EDGES) and len(key) < 5
                is_clipped = after in _APOSTROPHES and key.endswith("in")
                is_spared = is_piece or is_clipped or key in accepted or key in prose.identifiers
            words.append(candidates.trusted(key, has_capital) if is_spared else word)
            is_opening = is_opening and not key[0].isalnum()
        foreign = _foreign_run(words, is_abroad)
        is_whole = len(foreign) == len(words)
        _add_sentence(passage, text, tokens, words, foreign, is_abroad and is_whole, candidates)
        is_abroad = is_whole
        if len(passage.words) > _PASSAGE_TOKENS:
            yield passage
            passage = Excerpt(passage.has_code)
    if passage.words:
        yield passage


def _as_name(word: Word, candidates: Candidates) -> Word:
    """A name is trusted, unless it looks like a slip: "Wendesday". Even then it is not fixed."""
    if word.listing == UNLISTED and (doubted := candidates.doubted(word.key)).is_slip:
        return doubted._replace(is_slip=False, is_deliberate=True)
    return word


def _has_capital(letters: str) -> bool:
    return letters != letters.lower()


def _sentences(
    text: str, candidates: Candidates, accepted: frozenset[str]
) -> Iterator[list[_Token]]:
    """A new compound is judged by its parts, and "teachers'" without its apostrophe."""
    at = 0
    for sentence in RULES.sentences(text):
        tokens = []
        for token, start, end in RULES.tokenizer.locate(sentence):
            if token[-1:] == "'" and len(token) > 1:
                token, end = token[:-1], end - 1
            is_compound = "-" in token and token[0].isalpha() and fold(token) not in accepted
            if is_compound and not candidates.trusted(fold(token), False).is_known:
                for part in _PARTS.finditer(sentence, start, end):
                    tokens.append(
                        (RULES.tokenizer.fold(part[0]), at + part.start(), at + part.end())
                    )
            else:
                tokens.append((token, at + start, at + end))
        tokens = [token for token in tokens if token[0]]
        for first in range(0, len(tokens), _LONGEST_SENTENCE):
            yield tokens[first : first + _LONGEST_SENTENCE]
        at += len(sentence)


def _add_sentence(
    passage: Excerpt,
    text: str,
    tokens: list[_Token],
    words: list[Word],
    foreign: range,
    continues: bool,
    candidates: Candidates,
) -> None:
    """`continues` says that the sentence goes on with a passage in another language."""
    first = len(passage.words) + 1
    for i in foreign:
        words[i] = candidates.trusted(words[i].key, False)
    if continues and passage.foreign:
        passage.foreign[-1] = range(passage.foreign[-1].start, first + foreign.stop)
    elif foreign:
        passage.foreign.append(range(first + foreign.start, first + foreign.stop))
    passage.words += _OPENING, *words, _CLOSING
    spans = [token[1:] for token in tokens]
    passage.spans += (spans[0][0],) * 2, *spans, (spans[-1][1],) * 2
    before, before_end = None, 0
    for at, (word, (start, end)) in enumerate(zip(words, spans, strict=True), first):
        if not len(word.candidates):
            before = None
            continue
        is_next = text[before_end:start] == " "
        if before and is_next and (pair := candidates.for_pair(before, word)) is not None:
            passage.doubted.append(at - 1)
            passage.blocks.append(pair)
        passage.doubted.append(at)
        passage.blocks.append(word.candidates)
        if word.listing != STANDARD:
            passage.unlisted.append(at)
        if text[start].isupper():
            passage.maybe_names.add(at)
        before, before_end = word, end


def _foreign_run(sentence: Sequence[Word], follows_foreign: bool) -> range:
    """The part of a sentence that is in another language: all of it, a phrase, or none."""
    others = [word for word in sentence if word.listing != STANDARD and word.key[0].isalpha()]
    if len(others) < 2 and not follows_foreign:
        return range(0)
    count = sum(word.key[0].isalpha() for word in sentence)
    languages = reduce(or_, (word.languages for word in others), 0)
    runs = [
        _run_in(sentence, 1 << bit) for bit in range(languages.bit_length()) if languages >> bit & 1
    ]
    evidence, run = max(runs, key=lambda one: one[0], default=(0.0, range(0)))
    is_most = 2 * sum(sentence[at].key[0].isalpha() for at in run) > count
    is_shared = all(word.languages or not word.key[0].isalpha() for word in sentence)
    if follows_foreign and (is_most or is_shared or 2 * len(others) >= count):
        return range(len(sentence))
    # A language that no dictionary has is known by words that are not even slips.
    others = [word for word in others if len(word.candidates) or not word.key.isascii()]
    unexplained = sum(not word.is_slip and word.listing != BROAD for word in others)
    if len(others) > sum(map(_is_native, sentence)) and 5 * unexplained > len(others) > 2:
        return range(len(sentence))
    if evidence < min(parameters.FOREIGN_EVIDENCE, count):
        return range(0)
    return range(len(sentence)) if is_most else run


def _is_native(word: Word) -> bool:
    is_telling = word.log10 > parameters.NATIVE.get(min(len(word.key), 4), 0)
    return is_telling and word.listing == STANDARD and word.key[0].isalpha()


def _run_in(sentence: Sequence[Word], language: int) -> tuple[float, range]:
    """The run with the most evidence for one language, by Kadane's algorithm."""
    best, total, first, signs = (0.0, range(0)), 0.0, 0, 0
    for at, word in enumerate(sentence):
        is_common, is_standard = bool(word.languages & language), word.listing == STANDARD
        is_telling = len(word.candidates) and not word.is_slip  # Not a name, nor a misspelling.
        if word.key[0].isalpha() and (is_common or is_standard or is_telling):
            total += parameters.FOREIGN_SIGNS[is_standard, is_common]
            signs += is_common and not is_standard
        if total <= 0:
            total, first, signs = 0.0, at + 1, 0
        elif total > best[0] and signs:
            best = total, range(first, at + 1)
    return best
