"""Text → `Passage`: its tokens as entries, and which of them may be questioned."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from nextgram.arrays import Array
from nextgram.tasks.proofreading.candidates import AT, Proposals, Word
from nextgram.text.casefold import fold
from nextgram.text.rules import TextRules
from nextgram.text.vocabulary import BOS, EOS

RULES = TextRules("words")
_PASSAGE_TOKENS = 4000
_LONGEST_SENTENCE = 1000
_MARKERS = Word("", BOS, 0.0, True), Word("", EOS, 0.0, True)
_TECHNICAL = re.compile(
    r"""^[ ]*```(?s:.*?)(?:```|\Z) | `[^`\n]{1,200}`(?!\w) | </?\w[^<>\n]{0,200}>   # Code and tags,
      | (?<!\S)(?=\S*?(?:[/\\=@]|\.[a-z]{2}|&\w{2,8};))\S+ | (?<!\S)--?\w\S*      # paths, options.
    """,
    re.VERBOSE | re.MULTILINE,
)
_PARTS = re.compile(r"[^-‐‑]+")


@dataclass
class Passage:
    """Some sentences, each between markers. The lists have an item for each position."""

    words: list[Word] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)
    maybe_names: set[int] = field(default_factory=set)
    """The positions of words that may owe their capital to their place."""
    doubted: list[int] = field(default_factory=list)
    """The position of each block of proposals."""
    blocks: list[Array] = field(default_factory=list)

    def entries(self) -> Array:
        return np.array([word.entry for word in self.words], np.int32)

    def is_strange(self, at: int) -> bool:
        """Whether this is a word that is neither known, nor a name, nor made of known parts."""
        word = self.words[at]
        is_excused = word.is_known or word.is_coined or at in self.maybe_names
        return not is_excused and len(word.proposals) > 0

    def proposals(self) -> Array:
        rows = np.concatenate(self.blocks)
        rows[:, AT] = np.repeat(self.doubted, list(map(len, self.blocks)))
        return rows


class Reader:
    def __init__(self, proposals: Proposals, accepted: frozenset[str]) -> None:
        self._proposals, self._accepted = proposals, accepted

    def passages(self, text: str) -> Iterator[Passage]:
        technical = bytearray(len(text))
        for match in _TECHNICAL.finditer(text):
            technical[match.start() : match.end()] = b"\1" * len(match[0])
        sentences = self._sentences(text)
        passage, names = Passage(), set[str]()
        for tokens in sentences:
            self._add(passage, text, tokens, technical, names)
            if len(passage.words) > _PASSAGE_TOKENS:
                yield passage
                passage = Passage()
        if passage.words:
            yield passage

    def _sentences(self, text: str) -> Iterator[list[tuple[str, int, int]]]:
        at = 0
        for sentence in RULES.sentences(text):
            tokens = []
            for token, start, end in RULES.tokenizer.locate(sentence):
                if "-" in token and token[0].isalpha() and self._is_new(fold(token)):
                    for part in _PARTS.finditer(sentence, start, end):
                        folded = RULES.tokenizer.fold(part[0])
                        tokens.append((folded, at + part.start(), at + part.end()))
                else:
                    tokens.append((token, at + start, at + end))
            for first in range(0, len(tokens), _LONGEST_SENTENCE):
                yield tokens[first : first + _LONGEST_SENTENCE]
            at += len(sentence)

    def _is_new(self, small: str) -> bool:
        return small not in self._accepted and not self._proposals.trusted(small, False).is_known

    def _add(
        self,
        passage: Passage,
        text: str,
        tokens: list[tuple[str, int, int]],
        technical: bytearray,
        names: set[str],
    ) -> None:
        """Add a sentence. `names` gathers the words seen with a capital in mid-sentence."""
        proposals, words, spans = self._proposals, passage.words, passage.spans
        words.append(_MARKERS[0])
        spans.append((tokens[0][1], tokens[0][1]))
        is_opening = True
        for token, start, end in tokens:
            small, has_capital = fold(token), token.lower() != token
            if has_capital and not is_opening and len(token) > 1:
                names.add(small)
            is_name = has_capital and (
                small in names or token[1:] != token[1:].lower() or not is_opening
            )
            if is_name or technical[start] or small in self._accepted:
                word = proposals.trusted(small, has_capital)
            else:
                word = proposals.doubted(small)
                is_part = "-" in (text[start - 1 : start], text[end : end + 1])
                if is_part and (word.is_known or len(small) < 5):
                    word = proposals.trusted(small, has_capital)
            if len(word.proposals):
                at = len(words)
                if len(words[-1].proposals) and text[spans[-1][1] : start] == " ":
                    joined = proposals.for_pair(words[-1], word)
                    if joined is not None:
                        passage.doubted.append(at - 1)
                        passage.blocks.append(joined)
                passage.doubted.append(at)
                passage.blocks.append(word.proposals)
                if has_capital:
                    passage.maybe_names.add(at)
            words.append(word)
            spans.append((start, end))
            is_opening = is_opening and not small[0].isalnum()
        words.append(_MARKERS[1])
        spans.append((tokens[-1][2], tokens[-1][2]))
