"""Words of any script, with punctuation apart."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import regex

from nextgram.arrays import Array
from nextgram.languages import spanish
from nextgram.languages.sentence_words import DOTTED_TITLES
from nextgram.text import quotes, spacing
from nextgram.text.batches import Batch, padded
from nextgram.text.characters import BRACKETS, CLASSES, QUOTES, STOPS, UNSPACED, UNSPACED_RANGES
from nextgram.text.chunks import cut_sentences
from nextgram.text.encoded import Encoded, Runs, expand
from nextgram.text.tokenizers.base import Token, Tokenizer, intern_chunks, interned
from nextgram.text.tokenizers.plain_words import plain_word_ends
from nextgram.text.traits import (
    CLOSES,
    ENDS_SENTENCE,
    JOINS,
    JOINS_LEFT,
    JOINS_RIGHT,
    WORD,
    joined,
    letter_classes,
)
from nextgram.text.unicode import GRAPHEME, normalize
from nextgram.text.vocabulary import EOS, MARKERS, Vocabulary

_UNSPACED = "".join(f"{chr(first)}-{chr(last)}" for first, last in UNSPACED_RANGES)
_FIRST = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_RUN = rf"{_FIRST}[[\p{{L}}\p{{N}}\p{{M}}\u200c\u200d\xad]--[{_UNSPACED}]]*+"
_EMOTICON = r"(?:[:;]-?[()DdPp]|<3)(?![\p{L}\p{N}])"
_TOKEN = regex.compile(
    rf"""(?V1x)
      [A-Za-z]++(?=[\s,;!?")]|$) | [\n,"„”()]      # Most tokens: no other rule could apply.
    | \x1b\[[0-9;?]*+[A-Za-z](*SKIP)(*FAIL)         # A terminal's colour code is no token.
    | {_EMOTICON}
    | (?<![\p{{L}}\p{{N}}])['’‘‚](?:[Tt](?:is|was|were|will|would)|em|til)(?![\p{{L}}\p{{N}}'’-])
    | (?:https?://|www\.)[!-~]*[A-Za-z0-9/=]        # An address,
    | (?:{"|".join(DOTTED_TITLES.split())})\.              # a title,
    | (?:[\p{{Lu}}\p{{Ll}}]\p{{Ll}}?\.){{2,8}}(?![\p{{L}}\p{{N}}])    # Ph.D., e.g.
    | (?:(?<![\p{{L}}\p{{N}}])[\#@])?{_RUN}         # A word, which goes on across
      (?: ['’‘\-‐‑_&@·]{_RUN}                       #   an apostrophe or a hyphen,
        | (?<=\d)[.,:/–](?=\d){_RUN}                #   the marks within a number,
        | \.(?=[a-z]{{2}}){_RUN}                    #   and the dots of example.org;
      )*+
      (?:(?<=s)(?<!['‘’‚]\w+)['’](?![\w"”]))?        #   the boys' books.
    | [เ-ไ]?(?=[ก-ฮ])\X[ะาๅๆ]{{0,2}}                   # A Thai consonant with its vowels.
    | \.{{2,}} | -{{2,}} | —+ | _{{2,}}
    | (?![\s\p{{Cc}}\p{{Cf}}_]){GRAPHEME}           # Any other character. _Emphasis_ is dropped.
    """
)
_FOLDS = {
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‘’‚‛", "'"),
    **dict.fromkeys("‐‑‒–", "-"),
    **dict.fromkeys("—―", "--"),
    "…": "...",
    "\xad": "",
}
_FOLDED = re.compile(f"[{''.join(_FOLDS)}]")

_OPENERS = "".join(pair[0] for pair in BRACKETS + QUOTES) + "¿¡$£€¥#"
_CLOSERS = "".join(pair[1] for pair in BRACKETS + QUOTES)


class Words(Tokenizer):
    name = "words"
    pairs = (*BRACKETS, *QUOTES, '""', "''", "¿?", "¡!")

    def locate(self, sentence: str) -> list[Token]:
        matches = _TOKEN.finditer(sentence)
        return [Token(self.fold(match[0]), *match.span()) for match in matches if match[0] != "\n"]

    def split(self, sentence: str) -> list[str]:
        return self.fold(" ".join(_TOKEN.findall(sentence))).split()

    def split_half_typed(self, beginning: str) -> tuple[list[str], str]:
        *tokens, last = self.split(beginning + "x")  # So that "won'" and "well-" stay one token.
        return tokens, last[:-1]

    def encode(self, batch: Batch) -> Encoded:
        sentences = intern_chunks(batch.text, batch.ends)
        return Encoded.of(expand(sentences, self.cut_chunks(sentences.vocabulary)[0]))

    def encode_with_spacing(self, batch: Batch) -> Encoded:
        text = batch.text
        spans, lengths = cut_sentences(text, batch.ends)
        sentences = interned(text, spans, lengths)
        if wide_spaces := set(_WIDE_SPACE.findall(sentences.vocabulary.text.data)):
            data = text.tobytes()
            for space in wide_spaces:  # They too must part chunks, or their gaps would seem joined.
                data = data.replace(space, b" " * len(space))
            return self.encode_with_spacing(replace(batch, text=np.frombuffer(data, np.uint8)))
        chunks, raw = self.cut_chunks(sentences.vocabulary)
        flagged = chunks.ids | _JOINED
        flagged[(np.cumsum(chunks.lengths) - chunks.lengths)[chunks.lengths > 0]] ^= _JOINED
        tokens = expand(sentences, replace(chunks, ids=flagged))
        if len(spans) > 1:
            wraps = np.flatnonzero(text[spans[1:, 0] - 1] == 10)
            places = np.cumsum(chunks.lengths.take(sentences.ids))[wraps]
            tokens.ids[places[places < len(tokens.ids)]] |= _WRAPPED
        encoded = Encoded.of(tokens)
        ids = encoded.ids & _WRAPPED - 1
        return replace(
            encoded, ids=ids, spacing=self._notes(chunks.vocabulary, raw, ids, encoded.ids)
        )

    def _notes(self, vocabulary: Vocabulary, raw: Vocabulary, ids: Array, flagged: Array) -> Array:
        """For `text.spacing`. `raw` is the vocabulary before folding, with its quotes marked."""
        codes, traits, forms = (
            spacing.codes_of(vocabulary),
            self.traits(vocabulary),
            _QUOTE_FORMS.find(raw),
        )
        traits[forms > 0] = np.where(
            forms[forms > 0] <= len(quotes.OPENING), JOINS_RIGHT, JOINS_LEFT
        )
        traits[forms > 0] |= _IS_QUOTE
        placed = traits.take(ids)
        is_joined = flagged[1:] >= _JOINED
        at = np.flatnonzero(is_joined != joined(placed))
        # A line break may stand for a space or for none.
        at = at[(ids[at] > EOS) & (ids[at + 1] > EOS) & (flagged[at + 1] & _WRAPPED == 0)]
        notes = [
            spacing.gap_notes(
                codes, ids, at, np.where(is_joined[at], spacing.JOINED, spacing.SPACED)
            )
        ]
        marks, classes = np.flatnonzero(placed >= _IS_QUOTE), letter_classes(raw.text, raw.spans)
        classes[: len(MARKERS)] = 0
        for is_single in (False, True):
            at = marks[forms[ids[marks]] % 2 != is_single]
            if len(at):
                opens = placed[at] & JOINS_RIGHT > 0
                alone = quotes.stand_alone(ids, classes, at, opens, is_single)
                kinds = np.where(opens, spacing.LONE_OPENER, spacing.LONE_CLOSER)
                notes.append(spacing.gap_notes(codes, ids, (at - ~opens)[alone], kinds[alone]))
                notes.append(spacing.quote_notes(codes, ids, at[~alone], opens[~alone]))
        return spacing.summed(notes)

    def cut_chunks(self, chunks: Vocabulary) -> tuple[Runs, Vocabulary]:
        """The tokens of each chunk, and their vocabulary as it was before folding."""
        starts, stops = chunks.spans.T
        cuts = plain_word_ends(chunks.text, chunks.spans)
        rests = interned(chunks.text, np.column_stack([cuts, stops]), np.ones_like(cuts))
        # One search over all distinct rests, a line each. Freeing the GIL at each match is slow.
        lines = quotes.mark_openings(rests.vocabulary.to_bytes(separator=10).decode())
        text = padded(" ".join(_TOKEN.findall(lines, concurrent=False)).encode())
        spans, lengths = cut_sentences(text, np.flatnonzero(text == 10))
        found = expand(rests, Runs(chunks, np.arange(len(spans), dtype=np.int32), lengths))

        has_word = cuts > starts
        firsts = (np.cumsum(found.lengths) - found.lengths)[has_word]
        edges = [
            np.insert(spans[found.ids, side] + len(chunks.text), firsts, words[has_word])
            for side, words in enumerate((starts, cuts))
        ]
        both = np.concatenate([chunks.text, text])
        tokens = interned(both, np.column_stack(edges), found.lengths + has_word)
        folded = Vocabulary.from_bytes(self.fold(tokens.vocabulary.to_bytes().decode()).encode())
        return replace(tokens, vocabulary=folded), tokens.vocabulary

    def guess_spacing(self, vocabulary: Vocabulary, ids: Array, traits: Array) -> Array:
        if spanish.MARK not in vocabulary or spanish.DASH not in vocabulary:
            return traits
        traits, ends = traits.copy(), np.flatnonzero(ids == EOS).tolist()
        for before, end in pairwise([-1, *ends]):
            for at, opens in spanish.opening_dashes(
                [vocabulary[id] for id in ids[before + 1 : end]]
            ):
                traits[before + 1 + at] = JOINS_RIGHT if opens else JOINS_LEFT
        return traits

    def traits(self, vocabulary: Vocabulary) -> Array:
        classes = letter_classes(vocabulary.text, vocabulary.spans)
        traits = np.where(classes & UNSPACED, WORD | JOINS, WORD).astype(np.uint8)
        for id in np.flatnonzero(classes == 0).tolist():
            traits[id] = _punctuation_traits(vocabulary[id])
        return traits

    def traits_in_order(self, vocabulary: Vocabulary, ids: Array) -> Array:
        """Quotes of a kind open and close in turn."""
        traits = super().traits_in_order(vocabulary, ids)
        for quote in quotes.STRAIGHT:
            if quote in vocabulary:
                at = np.flatnonzero(ids == vocabulary.id(quote))
                ends_a_speech = len(at) % 2 and at[0] > 0 and at[-1] == len(ids) - 2
                traits[at] = np.where(
                    (np.arange(len(at)) + ends_a_speech) % 2, JOINS_LEFT, JOINS_RIGHT
                )
        return traits

    def fold(self, text: str) -> str:
        if not text.isascii():
            text = _FOLDED.sub(lambda match: _FOLDS[match[0]], normalize("NFC", text))
        return text.lower() if self.lowercase else text


def _punctuation_traits(token: str) -> int:
    if regex.fullmatch(_EMOTICON, token):
        return 0
    first = token[:1]
    traits = JOINS if token and CLASSES[min(ord(first), 0xFFFF)] & UNSPACED else 0
    if first in STOPS:
        return traits | JOINS_LEFT | ENDS_SENTENCE
    if first in _CLOSERS:
        return traits | JOINS_LEFT | CLOSES
    if first in _OPENERS:
        return traits | JOINS_RIGHT
    if first in ",;:%°،؛":
        return JOINS_LEFT
    return JOINS if first == "/" or token.startswith("--") else traits


_QUOTE_FORMS = Vocabulary.of([MARKERS[0], *quotes.OPENING, *"\"'“‘”’"])  # Double, single, in turn.
_WIDE_SPACE = re.compile(rb"\xc2\xa0|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80")
_IS_QUOTE = 128  # Beside a token's traits.
# Beside an id: no space came before this token; a line break did.
_JOINED, _WRAPPED = np.int32(1 << 30), np.int32(1 << 29)
